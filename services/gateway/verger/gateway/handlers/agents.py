"""The agents' tools, over REST and over MCP."""

from typing import Any

from aiohttp import web
from msgspec.structs import replace

from verger.gateway.access.checks import refuse_other_sites
from verger.gateway.access.token_names import MCP_CLIENT, OWNER
from verger.gateway.inputs import read_object, read_text
from verger.gateway.replies import json_response
from verger.gateway.route import JSON, Route, V
from verger.gateway.state import RequestContext
from verger.shared.access import Permission, Principal, Role
from verger.shared.errors import Code, VergerError
from verger.shared.mcp import (
    METHOD_HEADER,
    NAME_HEADER,
    STORED_TOKEN_HEADER,
    VERSION_HEADER,
    McpServer,
)
from verger.shared.mcp_tools import VaultTools
from verger.shared.messages.agents import GetPrompt, Prompt, ToolReply
from verger.shared.messages.base import VaultRequest
from verger.shared.messages.vaults import ResolveVault
from verger.shared.tool import INPUT_SCHEMA, tool_request

_MCP_MESSAGE = {
    "type": ["object", "array"],
    "required": ["jsonrpc", "method"],
    "properties": {"jsonrpc": {"const": "2.0"}, "method": {"type": "string"}},
}
_MCP_FAULT = {"description": "A JSON-RPC error, or one of Verger's.", "content": {JSON: {}}}
_MCP_RESPONSES = {"202": {"description": "A notification."}, "400": _MCP_FAULT, "404": _MCP_FAULT}

_HOSTED_CLIENTS = ("https://claude.ai", "https://claude.com", "https://chatgpt.com")
"""The other origins that MCP takes requests from. They still need a bearer token."""
_READ_ONLY = "This connection is read-only: you can search and read, but not propose or append.\n"


class UseTool(VaultRequest[ToolReply]):
    """Use the `vault` tool. The agent rules apply, whoever calls."""

    permission = Permission.RECALL


class SpeakMcp(VaultRequest[Any]):
    """Send one MCP message, over streamable HTTP."""

    permission = Permission.RECALL


async def use_tool(context: RequestContext, request: UseTool) -> bytes:
    return await context.ask_json(tool_request(request.vault, await read_object(context.http)))


async def speak_mcp(context: RequestContext, request: SpeakMcp) -> web.Response:
    http, vault, caller = context.http, request.vault, context.caller.principal

    async def get_prompt() -> Prompt:
        reply = await context.ask(GetPrompt(vault))
        if caller.read_only:
            reply.prompt = _READ_ONLY + reply.prompt
        return reply

    if http.headers.get("Origin") not in _HOSTED_CLIENTS:
        refuse_other_sites(http)
    # The usual call names its token's vault, and is spared this check unless it fails.
    if not (is_own := vault == context.caller.vault):
        await _refuse_other_vault(context, vault)
    context.call.principal = _as_agent(caller, http)
    # A header that is sent twice is joined, and so matches nothing.
    names = (VERSION_HEADER, METHOD_HEADER, NAME_HEADER)
    headers = {name: ",".join(http.headers.getall(name)) for name in names if name in http.headers}
    tools = VaultTools(vault, context.ask, lambda: context.server_url)
    answer = await McpServer(vault, tools.call, get_prompt, headers).answer(await read_text(http))
    if is_own and answer.failed:
        await _refuse_other_vault(context, vault)
    return json_response(answer.body, answer.status) if answer.body else web.Response(status=202)


def _as_agent(caller: Principal, http: web.Request) -> Principal:
    """Tell who writes over MCP. It is a model, whatever its token, so people review its appends."""
    if caller.id == OWNER and STORED_TOKEN_HEADER in http.headers:
        return Principal(MCP_CLIENT, MCP_CLIENT, Role.AGENT)
    return caller if caller.role is Role.AGENT else replace(caller, role=Role.AGENT)


async def _refuse_other_vault(context: RequestContext, vault: str) -> None:
    """Refuse a token for another vault with an HTTP status.

    The services refuse too, but inside a JSON-RPC answer.
    """
    token = context.caller
    if token.vaults is None:
        return
    try:
        await context.ask(ResolveVault(vault))
    except VergerError as error:
        if token.grant and error.code is Code.FORBIDDEN:
            # To OAuth, a token for another audience is no token, and the client asks for one.
            raise VergerError(Code.UNAUTHORIZED, error.message) from error
        if error.code is not Code.UNAVAILABLE:
            raise


ROUTES = (
    Route(
        "POST",
        f"{V}/mcp",
        SpeakMcp,
        speak_mcp,
        own_body=_MCP_MESSAGE,
        responses=_MCP_RESPONSES,
        loose_url=True,
    ),
    Route("POST", f"{V}/tool", UseTool, use_tool, own_body=INPUT_SCHEMA),
)
