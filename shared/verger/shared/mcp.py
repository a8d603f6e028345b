"""An MCP server, as a function from a JSON-RPC message to its answer.

It keeps no state, so HTTP and stdio share it, and a client may open with either `initialize` or
`server/discover`.
"""

import re
from base64 import b64decode
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from enum import IntEnum
from importlib.metadata import version
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
from msgspec import UNSET, Struct, UnsetType, field

from verger.shared import mcp_tools, tool
from verger.shared.agent_rules import rules_text
from verger.shared.errors import VergerError
from verger.shared.mcp_tools import Json
from verger.shared.messages.agents import Prompt

HANDSHAKE_VERSIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
STATELESS_VERSIONS = ("2026-07-28",)
"""The versions that have no handshake: each message states its own."""

VERSION_HEADER, METHOD_HEADER, NAME_HEADER = "MCP-Protocol-Version", "Mcp-Method", "Mcp-Name"
STORED_TOKEN_HEADER = "Verger-Stored-Token"
"""Says that `verger mcp` was given no token and took the owner's, whose name must not sign."""

_SERVER = {"name": "verger", "version": version("verger")}
_UNCACHED = {"cacheScope": "private", "ttlMs": 0}
_NOT_READY = "The vault was not ready when you connected, so its notes are not listed. Use search."
_BASE64_HEADER = re.compile(r"=\?base64\?(.*)\?=")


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
    failed: bool = False
    """Whether it holds an error, of the protocol or of a tool."""


class _RpcError(Exception):
    def __init__(self, code: Fault, message: str, status: int = 400, **more: Any) -> None:
        self.error, self.status = {"code": code, "message": message, **more}, status

    def answer(self, id: int | str | None) -> Answer:
        body = {"jsonrpc": "2.0", "id": id, "error": self.error}
        return Answer(msgspec.json.encode(body), self.status, failed=True)


class _Meta(Struct, frozen=True):
    version: str | None = field(name="io.modelcontextprotocol/protocolVersion", default=None)
    capabilities: Json | None = field(
        name="io.modelcontextprotocol/clientCapabilities", default=None
    )


class _Params(Struct, rename="camel"):
    meta: _Meta | None = field(name="_meta", default=None)
    protocol_version: str = ""
    name: str = ""
    arguments: Json | None = None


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
    vault: str
    call_tool: Callable[[str, Json], Awaitable[Json]]
    """Takes a tool's name and arguments, and gives MCP's result or raises VergerError."""
    get_prompt: Callable[[], Awaitable[Prompt]]
    headers: Mapping[str, str] | None = None
    """The request's, over HTTP."""

    async def answer(self, data: bytes | str) -> Answer:
        try:
            message = _decode(data)
        except msgspec.ValidationError as error:
            return _RpcError(Fault.INVALID_REQUEST, f"The message is wrong: {error}").answer(None)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            return _RpcError(Fault.PARSE_ERROR, f"The message is not JSON: {error}").answer(None)
        if not isinstance(message, list):
            return await self._answer_one(message)
        if self.headers and self.headers.get(VERSION_HEADER, "") not in ("", *HANDSHAKE_VERSIONS):
            return _RpcError(Fault.INVALID_REQUEST, "This version has no batches.").answer(None)
        answers = [await self._answer_one(part) for part in message]
        if not (bodies := b",".join(answer.body for answer in answers if answer.body)):
            return Answer(b"", 202)
        return Answer(b"[%b]" % bodies, 200, any(answer.failed for answer in answers))

    async def _answer_one(self, message: _Message) -> Answer:
        id = None if message.id is UNSET else message.id
        try:
            _check_version((self.headers or {}).get(VERSION_HEADER))
            if id is None:
                return Answer(b"", 202)
            result = await self._result(message.method, *self._checked(message))
        except _RpcError as error:
            return error.answer(id)
        except VergerError as error:
            return _RpcError(Fault.INTERNAL_ERROR, error.message, 200).answer(id)
        body = msgspec.json.encode({"jsonrpc": "2.0", "id": id, "result": result})
        return Answer(body, 200, result.get("isError", False))

    def _checked(self, message: _Message) -> tuple[_Params, bool]:
        """Check a request's params and headers. Also tell whether its version is stateless."""
        try:
            params = msgspec.convert(message.params or {}, _Params)
        except msgspec.ValidationError as error:
            raise _RpcError(Fault.INVALID_PARAMS, f"The params are wrong: {error}") from error
        meta = params.meta or _Meta()
        _check_version(meta.version)
        stated = meta.version or (self.headers or {}).get(VERSION_HEADER)
        stateless = stated in STATELESS_VERSIONS
        if self.headers is not None:
            name = params.name if message.method == "tools/call" else None
            expected = {VERSION_HEADER: stated, METHOD_HEADER: message.method, NAME_HEADER: name}
            _check_headers(self.headers, expected, required=stateless and bool(meta.version))
        if stateless and (meta.version is None or meta.capabilities is None):
            raise _RpcError(
                Fault.INVALID_PARAMS, "`_meta` needs a protocolVersion and clientCapabilities."
            )
        return params, stateless

    async def _result(self, method: str, params: _Params, stateless: bool) -> Json:
        match method:
            case "tools/call":
                result = await self._call(params.name, params.arguments or {})
            case "tools/list":
                tools = mcp_tools.describe_tools(tool.input_schema((await self._prompt()).naming))
                result = {"tools": tools, **(_UNCACHED if stateless else {})}
            case "server/discover" if stateless:
                result = await self._introduce() | _UNCACHED
                result["supportedVersions"] = STATELESS_VERSIONS
            case "initialize" if not stateless:
                result = await self._introduce() | _handshake(params.protocol_version)
            case "ping" if not stateless:
                result = {}
            case _:
                raise _RpcError(
                    Fault.METHOD_NOT_FOUND,
                    "No such method in this protocol version. Verger offers only tools.",
                    # To a client that shook hands, a 404 would mean that its session is over.
                    status=404 if stateless else 200,
                )
        if stateless:
            result["resultType"] = "complete"
            result["_meta"] = {"io.modelcontextprotocol/serverInfo": _SERVER}
        return result

    async def _introduce(self) -> Json:
        return {"capabilities": {"tools": {}}, "instructions": (await self._prompt()).prompt}

    async def _prompt(self) -> Prompt:
        """Get the prompt, or the rules alone: a client gives up for good if its handshake fails."""
        try:
            return await self.get_prompt()
        except VergerError as error:
            if error.status != 503:
                raise
            return Prompt(f"{rules_text(self.vault)}\n{_NOT_READY}")

    async def _call(self, name: str, arguments: Json) -> Json:
        """Call a tool. A refusal is a result, so that the model reads it and tries another way."""
        if name not in mcp_tools.NAMES:
            names = ", ".join(mcp_tools.NAMES)
            raise _RpcError(Fault.INVALID_PARAMS, f"The only tools are {names}.", 200)
        try:
            return await self.call_tool(name, arguments)
        except VergerError as error:
            return mcp_tools.text_result(error.message, is_error=True)


def _check_version(stated: str | None) -> None:
    if stated is not None and stated not in HANDSHAKE_VERSIONS and stated not in STATELESS_VERSIONS:
        data = {"supported": (*STATELESS_VERSIONS, *HANDSHAKE_VERSIONS[::-1]), "requested": stated}
        raise _RpcError(Fault.UNSUPPORTED_VERSION, "Unknown protocol version.", data=data)


def _check_headers(
    headers: Mapping[str, str], expected: dict[str, str | None], *, required: bool
) -> None:
    """Refuse headers that differ from the body, since a proxy may have judged by them alone."""
    for header, value in expected.items():
        given = headers.get(header)
        if value is None or (given is None and not required):
            continue
        if (_decoded(given) if given and header == NAME_HEADER else given) != value:
            raise _RpcError(Fault.HEADER_MISMATCH, f"The {header} header must match the body.")


def _decoded(header: str) -> str | None:
    encoded = _BASE64_HEADER.fullmatch(header)
    try:
        return b64decode(encoded[1], validate=True).decode() if encoded else header
    except ValueError:
        return None


def _handshake(offered: str) -> Json:
    agreed = offered if offered in HANDSHAKE_VERSIONS else HANDSHAKE_VERSIONS[-1]
    return {"protocolVersion": agreed, "serverInfo": _SERVER}
