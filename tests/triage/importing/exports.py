"""Small exports in the shapes that ChatGPT, Claude and Notion give."""

import io
import json
from zipfile import ZIP_DEFLATED, ZipFile

NOON = 1709640000
"""2024-03-05, at noon UTC."""


def zipped(files):
    data = io.BytesIO()
    with ZipFile(data, "w", ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, json.dumps(content) if isinstance(content, list) else content)
    return data.getvalue()


def said(role, *parts, **more):
    content = {"content_type": "text", "parts": list(parts)}
    return {"author": {"role": role}, "content": content, "recipient": "all", **more}


def chatgpt(id, title, *messages):
    """A conversation with no branches. A text is said by the user and the model in turn."""
    mapping = {"0": {"id": "0", "message": None, "parent": None}}
    for number, each in enumerate(messages, 1):
        message = said(("assistant", "user")[number % 2], each) if isinstance(each, str) else each
        mapping[str(number)] = {"id": str(number), "message": message, "parent": str(number - 1)}
    times = {"create_time": NOON + 0.5, "update_time": NOON + 86400}
    return {
        "id": id,
        "title": title,
        **times,
        "mapping": mapping,
        "current_node": str(len(messages)),
    }


async def send(vault, files, **params):
    data = files if isinstance(files, bytes) else zipped(files)
    return await vault.send("POST", "/import", data=io.BytesIO(data), params=params)
