"""Reading the `conversations.json` of ChatGPT and of Claude into one shape.

Neither format is published, and both change. So unknown fields are ignored, and a conversation
that has an unexpected shape is left out without stopping the others.
"""

import json
import re
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from verger.shared import limits
from verger.shared.errors import Code, VergerError
from verger.shared.messages.imports import ExportFormat

_SEPARATORS = re.compile(r"[\s,]*")
_LARGEST_ITEM = 64 * limits.MB
# ChatGPT marks citations and names with private-use characters: start, separator, end.
_CHATGPT_MARK = re.compile("\ue200([^\ue200\ue201\ue202]*+)\ue202?([^\ue200\ue201]*+)\ue201")
_CHATGPT_LEFTOVERS = re.compile("[\ue200-\ue206]|【\\d+(?::\\d+)?†[^【】\n]*+】")
_CLAUDE_WRITING_TOOLS = ("artifacts", "create_file", "str_replace")


class Turn(NamedTuple):
    speaker: str
    text: str
    files: tuple[tuple[str, str], ...] = ()
    """The id and name of each file that came with it."""


class Conversation(NamedTuple):
    id: str
    title: str
    started: datetime | None
    updated: datetime | None
    turns: list[Turn]


def read_array(file: Path) -> Iterator[tuple[Any, int]]:
    """Yield each item of a JSON array with its length, without reading the whole file at once."""
    decoder = json.JSONDecoder(strict=False)
    with file.open(encoding="utf-8-sig", errors="replace") as stream:
        buffer, at = stream.read(limits.MB).lstrip(), 1
        if not buffer.startswith("["):
            raise _unreadable(file, "it is not a list")
        while True:
            at = _SEPARATORS.match(buffer, at).end()  # type: ignore[union-attr]
            if buffer.startswith("]", at):
                return
            try:
                item, end = decoder.raw_decode(buffer, at)
            except (ValueError, RecursionError):
                rest = buffer[at:]
                more = stream.read(max(limits.MB, len(rest)))
                if not more or len(rest) > _LARGEST_ITEM:
                    raise _unreadable(file, "it is cut short, or is not JSON") from None
                buffer, at = rest + more, 0
            else:
                yield item, end - at
                at = end


def format_of(item: Any) -> ExportFormat | None:
    """Tell whose export an item of `conversations.json` is from."""
    keys = item if isinstance(item, dict) else ()
    return "chatgpt" if "mapping" in keys else "claude" if "chat_messages" in keys else None


def read_conversation(item: Any) -> Conversation | None:
    """Read one item. Returns None if it has neither format's shape."""
    try:
        return _chatgpt(item) if format_of(item) == "chatgpt" else _claude(item)
    except (AttributeError, LookupError, TypeError, ValueError, OverflowError, OSError):
        return None


def _chatgpt(item: dict[str, Any]) -> Conversation:
    nodes = item["mapping"]
    last = item.get("current_node")
    if last not in nodes:
        parents = {node.get("parent") for node in nodes.values()}
        leaves = [id for id in reversed(nodes) if id not in parents]
        last = max(leaves, key=lambda id: _created(nodes[id]), default=None)
    messages = (node.get("message") for node in _branch(nodes, last, "parent"))
    return _conversation(
        item.get("conversation_id") or item.get("id"),
        item.get("title"),
        item.get("create_time"),
        item.get("update_time"),
        [turn for message in messages if message and (turn := _chatgpt_turn(message))],
    )


def _created(node: dict[str, Any]) -> float:
    return (node.get("message") or {}).get("create_time") or 0


def _chatgpt_turn(message: dict[str, Any]) -> Turn | None:
    """What the app showed of a message: no system prompts, reasoning or tool calls."""
    role, content = message["author"]["role"], message.get("content") or {}
    metadata = message.get("metadata") or {}
    if role == "system" or metadata.get("is_visually_hidden_from_conversation"):
        return None
    if str(message.get("recipient")).startswith("canmore."):
        return Turn("ChatGPT", _canvas_text(content))
    if message.get("recipient") not in (None, "all"):
        return None
    texts = []
    files = {each.get("id", ""): each.get("name", "") for each in metadata.get("attachments") or ()}
    if content.get("content_type") == "code":
        texts.append(fenced(content.get("text") or ""))
    for part in content.get("parts") or ():
        if isinstance(part, str):
            texts.append(_CHATGPT_LEFTOVERS.sub("", _CHATGPT_MARK.sub(_marked_words, part)))
        elif part and part.get("content_type") == "audio_transcription":
            texts.append(part["text"])
        elif part and part.get("content_type") == "image_asset_pointer":
            files.setdefault(part["asset_pointer"].rpartition("/")[2], "picture")
    # Of what a tool returned, only a picture that it drew is shown.
    text = "" if role == "tool" else "\n\n".join(texts)
    attached = tuple((str(id), str(name)) for id, name in files.items())
    return Turn("User" if role == "user" else "ChatGPT", text, attached)


def _canvas_text(content: dict[str, Any]) -> str:
    """What ChatGPT wrote into the document beside the chat. Its call is JSON, or cut short."""
    try:
        call = json.loads(content.get("text") or content["parts"][0], strict=False)
        written = [call.get("content"), *(each["replacement"] for each in call.get("updates", ()))]
    except (AttributeError, LookupError, TypeError, ValueError):
        return ""
    return "\n\n".join(map(fenced, filter(None, written)))


def _marked_words(mark: re.Match[str]) -> str:
    """An entity is shown by its name, the second string in its list. A citation has no words."""
    strings = re.findall(r'"([^"]*+)"', mark[2])
    return strings[1] if mark[1] == "entity" and len(strings) > 1 else ""


def _claude(item: dict[str, Any]) -> Conversation:
    messages = item["chat_messages"]
    if messages and all(message.get("parent_message_uuid") for message in messages[1:]):
        by_id = {message.get("uuid"): message for message in messages}
        last = item.get("current_leaf_message_uuid")
        last = last if last and last in by_id else messages[-1].get("uuid")
        messages = _branch(by_id, last, "parent_message_uuid")
    return _conversation(
        item.get("uuid"),
        item.get("name"),
        item.get("created_at"),
        item.get("updated_at"),
        [_claude_turn(message) for message in messages],
    )


def _claude_turn(message: dict[str, Any]) -> Turn:
    texts = []
    for block in message.get("content") or ():
        if block.get("type") in ("text", "voice_note"):
            texts.append(block.get("text") or "")
        elif block.get("type") == "tool_use" and block.get("name") in _CLAUDE_WRITING_TOOLS:
            given = block.get("input") or {}
            texts += [fenced(given.get(key) or "") for key in ("content", "new_str", "file_text")]
    if not message.get("content"):
        texts.append(message.get("text") or "")
    for each in message.get("attachments") or ():
        name = each.get("file_name") or "pasted text"
        texts += [f"Attached: {name}", fenced(each.get("extracted_content") or "")]
    files = tuple(("", str(each.get("file_name") or "file")) for each in message.get("files") or ())
    speaker = "Claude" if message["sender"] == "assistant" else "User"
    return Turn(speaker, "\n\n".join(filter(None, texts)), files)


def _branch(nodes: Mapping[Any, dict[str, Any]], last: Any, parent: str) -> list[dict[str, Any]]:
    """The messages that led to the last one. Editing a message leaves other branches behind."""
    found = {}
    while last in nodes and last not in found:
        found[last] = nodes[last]
        last = nodes[last].get(parent)
    return list(reversed(found.values()))


def _conversation(
    id: Any, title: Any, started: Any, updated: Any, turns: list[Turn]
) -> Conversation:
    title = " ".join(_storable(str(title or "")).split()) or "Untitled"
    said = [turn._replace(text=_storable(turn.text).strip("\n").rstrip()) for turn in turns]
    said = [turn for turn in said if turn.text or turn.files]
    id = _storable(str(id or f"{started} {title}"))
    return Conversation(id, title, _time(started or updated), _time(updated or started), said)


def fenced(text: str) -> str:
    """Put text in a code block whose fence is longer than any inside it."""
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}\n{text.rstrip()}\n{fence}" if text.strip() else ""


def _storable(text: str) -> str:
    """Drop what JSON can hold and a note cannot: NULs, half characters and bare returns."""
    return re.sub("\r\n?", "\n", text.encode(errors="replace").decode().replace("\0", ""))


def _time(value: Any) -> datetime | None:
    if not value:
        return None
    is_iso = isinstance(value, str)
    return (
        datetime.fromisoformat(value) if is_iso else datetime.fromtimestamp(value, UTC)
    ).astimezone()


def _unreadable(file: Path, reason: str) -> VergerError:
    return VergerError(
        Code.INVALID,
        f"Nothing was imported, since {file.name} cannot be read: {reason}. Export it again.",
    )
