"""The tools that MCP lists: `vault`, and three read-only ones made from its commands.

A client may call a read-only tool without asking, and in a mode that forbids changes. `search` and
`fetch` have the shapes that ChatGPT requires.
"""

import re
from collections.abc import Awaitable, Callable
from typing import Any
from urllib.parse import quote, urlencode

import msgspec

from verger.shared import tool
from verger.shared.errors import Code, VergerError
from verger.shared.messages.agents import ToolRead, ToolReply, ToolSearch
from verger.shared.messages.base import Request

Json = dict[str, Any]

FETCH_CHARS = 80_000
"""As much as clients take in one result."""

_TEXT = {"type": "string"}
_PAGED_ID = re.compile(r"(.+)\?page=([0-9]{1,4})", re.DOTALL)


def _object(**properties: Json) -> Json:
    return {"type": "object", "required": list(properties), "properties": properties}


_RECALL = tool.COMMANDS["recall"]
_NOTE = _object(id=_TEXT, title=_TEXT, url=_TEXT)
_READ_ONLY_TOOLS = {
    "recall": {
        "description": "Get the passages of the vault's notes that answer a question. Start here.",
        "inputSchema": {
            "type": "object",
            "required": _RECALL.required,
            "properties": {name: tool.ARGUMENTS[name] for name in _RECALL.arguments},
        },
    },
    "search": {
        "description": "Find notes in the vault by name, words or meaning, best first.",
        "inputSchema": _object(query=_TEXT),
        "outputSchema": _object(results={"type": "array", "items": _NOTE}),
    },
    "fetch": {
        "description": "Read a note by its id, name or title. Add #Heading for one section, "
        "or ?page=2 for more of a very long note.",
        "inputSchema": _object(id=_TEXT),
        "outputSchema": _object(**_NOTE["properties"], text=_TEXT),
    },
}
NAMES = (tool.NAME, *_READ_ONLY_TOOLS)


def describe_tools(vault_schema: Json) -> list[Json]:
    vault = {"name": tool.NAME, "description": tool.DESCRIPTION, "inputSchema": vault_schema}
    return [
        vault | {"annotations": {"destructiveHint": False, "openWorldHint": False}},
        *(
            {"name": name, **fields, "annotations": {"readOnlyHint": True, "openWorldHint": False}}
            for name, fields in _READ_ONLY_TOOLS.items()
        ),
    ]


def text_result(text: str, *, is_error: bool = False) -> Json:
    return {"content": [{"type": "text", "text": text}], "isError": is_error}


class VaultTools:
    """Runs the tools on one vault. `server` gives the web app's address, for links."""

    def __init__(
        self,
        vault: str,
        ask: Callable[[Request[ToolReply]], Awaitable[ToolReply]],
        server: Callable[[], str],
    ) -> None:
        self._vault, self._ask, self._server = vault, ask, server

    async def call(self, name: str, arguments: Json) -> Json:
        match name:
            case "search":
                return _structured(await self._search(arguments.get("query")))
            case "fetch":
                return _structured(await self._fetch(arguments.get("id")))
            case "recall":
                arguments = arguments | {"command": "recall"}
        return text_result((await self._ask(tool.tool_request(self._vault, arguments))).text)

    async def _search(self, query: object) -> Json:
        request = tool.tool_request(self._vault, {"command": "search", "query": query})
        assert isinstance(request, ToolSearch)
        request.with_titles = True
        return {"results": self._notes(await self._ask(request))}

    async def _fetch(self, id: object) -> Json:
        if not id or not isinstance(id, str):
            raise VergerError(Code.INVALID, "fetch needs `id`: a note's path, name or title.")
        paged = _PAGED_ID.fullmatch(id)
        note, page = paged.groups() if paged else (id, None)
        request = tool.tool_request(self._vault, {"command": "read", "note": note, "page": page})
        assert isinstance(request, ToolRead)
        request.with_titles, request.page_chars = True, FETCH_CHARS
        reply = await self._ask(request)
        return self._notes(reply)[0] | {"text": reply.text}

    def _notes(self, reply: ToolReply) -> list[Json]:
        page = f"{self._server()}/?{urlencode({'vault': self._vault})}&note="
        return [
            {"id": path, "title": title, "url": page + quote(path)}
            for path, title in (reply.titles or {}).items()
        ]


def _structured(content: Json) -> Json:
    return text_result(msgspec.json.encode(content).decode()) | {"structuredContent": content}
