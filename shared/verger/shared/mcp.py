"""An MCP server with one tool, as a function from a JSON-RPC message to its answer.

It keeps no state, so HTTP and stdio share it, and a client may open with either `initialize` or
`server/discover`.
"""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from enum import IntEnum
from importlib.metadata import version
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
from msgspec import UNSET, Struct, UnsetType, field

from verger.shared import tool
from verger.shared.errors import VergerError

HANDSHAKE_VERSIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
STATELESS_VERSIONS = ("2026-07-28",)

_SERVER = {"name": "verger", "version": version("verger")}
_CAPABILITIES: dict[str, Any] = {"tools": {}}
_UNCACHED = {"cacheScope": "private", "ttlMs": 0}
_TOOL = {
    "name": tool.NAME,
    "description": tool.DESCRIPTION,
    "inputSchema": tool.INPUT_SCHEMA,
    "annotations": {"destructiveHint": False, "openWorldHint": False},
}


class Fault(IntEnum):
    PARSE_ERROR = -32700
    INVALID_REQUEST = -32600
    METHOD_NOT_FOUND = -32601
    INVALID_PARAMS = -32602
    INTERNAL_ERROR = -32603
    HEADER_MISMATCH = -32020
    UNSUPPORTED_VERSION = -32022


class Answer(NamedTuple):
    body: bytes
    """One line of JSON, or nothing if the message needs no answer."""
    status: int
    """What HTTP sends it with."""


class _Envelope(Struct):
    version: str | None = field(name="io.modelcontextprotocol/protocolVersion", default=None)


class _Params(Struct, rename="camel"):
    envelope: _Envelope | None = field(name="_meta", default=None)
    protocol_version: str = ""
    name: str = ""
    arguments: dict[str, Any] | None = None

    @property
    def stateless(self) -> str | None:
        """The protocol version, if it is one that each message states."""
        return self.envelope.version if self.envelope else None


class _Message(Struct):
    jsonrpc: Literal["2.0"]
    method: str
    id: int | str | UnsetType = UNSET
    params: Any = None
    """Checked apart, so that a refusal can carry the id that the client waits for."""


_BATCH = msgspec.Meta(min_length=1, max_length=20)
"""Only the 2025-03-26 protocol has batches."""
_decode = msgspec.json.Decoder(_Message | Annotated[list[_Message], _BATCH]).decode


@dataclass(slots=True)
class McpServer:
    call_tool: Callable[[dict[str, Any]], Awaitable[str]]
    """Takes the tool's arguments, and gives the text for the model or raises VergerError."""
    get_prompt: Callable[[], Awaitable[str]]
    headers: Mapping[str, str] | None = None
    """The request's, over HTTP."""

    async def answer(self, data: bytes | str) -> Answer:
        try:
            message = _decode(data)
        except msgspec.ValidationError as error:
            return _fault(None, Fault.INVALID_REQUEST, f"The message is wrong: {error}", 400)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            return _fault(None, Fault.PARSE_ERROR, f"The message is not JSON: {error}", 400)
        if not isinstance(message, list):
            return await self._message(message)
        bodies = [body for part in message if (body := (await self._message(part)).body)]
        return Answer(b"[%b]" % b",".join(bodies), 200) if bodies else Answer(b"", 202)

    async def _message(self, message: _Message) -> Answer:
        if message.id is UNSET:
            return Answer(b"", 202)
        try:
            params = msgspec.convert(message.params or {}, _Params)
        except msgspec.ValidationError as error:
            return _fault(message.id, Fault.INVALID_PARAMS, f"The params are wrong: {error}", 400)
        if params.stateless and params.stateless not in STATELESS_VERSIONS:
            data = {"supported": STATELESS_VERSIONS, "requested": params.stateless}
            return _fault(message.id, Fault.UNSUPPORTED_VERSION, "Unknown version.", 400, data=data)
        if params.stateless and not self._headers_agree(message.method, params):
            return _fault(message.id, Fault.HEADER_MISMATCH, "Headers and body disagree.", 400)
        try:
            return await self._request(message.id, message.method, params)
        except VergerError as error:
            return _fault(message.id, Fault.INTERNAL_ERROR, error.message, 200)

    async def _request(self, id: int | str, method: str, params: _Params) -> Answer:
        stateless = params.stateless
        result: dict[str, Any]
        match method:
            case "tools/call" if params.name == tool.NAME:
                result = await self._call(params.arguments or {})
            case "tools/call":
                return _fault(id, Fault.INVALID_PARAMS, f"The only tool is `{tool.NAME}`.", 200)
            case "tools/list":
                result = {"tools": [_TOOL], **(_UNCACHED if stateless else {})}
            case "initialize":
                result = await self._introduce() | _handshake(params.protocol_version)
            case "server/discover" if stateless:
                result = await self._introduce() | _UNCACHED
                result["supportedVersions"] = STATELESS_VERSIONS
            case "ping":
                result = {}
            case _:
                # To a client that shook hands, a 404 would mean that its session is over.
                status = 404 if stateless else 200
                return _fault(id, Fault.METHOD_NOT_FOUND, "Verger offers only tools.", status)
        if stateless:
            result["resultType"] = "complete"
            result["_meta"] = {"io.modelcontextprotocol/serverInfo": _SERVER}
        return Answer(msgspec.json.encode({"jsonrpc": "2.0", "id": id, "result": result}), 200)

    def _headers_agree(self, method: str, params: _Params) -> bool:
        """A proxy may have judged the request by its headers alone."""
        expected = {"MCP-Protocol-Version": params.stateless, "Mcp-Method": method}
        if params.name == tool.NAME:
            expected["Mcp-Name"] = params.name
        headers = self.headers
        return headers is None or all(headers.get(key) == value for key, value in expected.items())

    async def _introduce(self) -> dict[str, Any]:
        return {"capabilities": _CAPABILITIES, "instructions": await self.get_prompt()}

    async def _call(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """A refusal is a result, so that the model reads it and tries something else."""
        try:
            text, refused = await self.call_tool(arguments), False
        except VergerError as error:
            text, refused = error.message, True
        return {"content": [{"type": "text", "text": text}], "isError": refused}


def _handshake(offered: str) -> dict[str, Any]:
    agreed = offered if offered in HANDSHAKE_VERSIONS else HANDSHAKE_VERSIONS[-1]
    return {"protocolVersion": agreed, "serverInfo": _SERVER}


def _fault(id: int | str | None, code: Fault, message: str, status: int, **more: Any) -> Answer:
    error = {"code": code, "message": message, **more}
    return Answer(msgspec.json.encode({"jsonrpc": "2.0", "id": id, "error": error}), status)
