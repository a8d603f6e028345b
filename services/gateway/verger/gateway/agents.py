"""The `vault` tool, over REST and over MCP."""

from typing import Any

from aiohttp import web

from verger.gateway.access.checks import refuse_other_sites
from verger.gateway.inputs import read_object, read_text
from verger.gateway.replies import json_response
from verger.gateway.route import JSON, Route, V
from verger.gateway.state import RequestContext
from verger.shared.access import Permission
from verger.shared.mcp import McpServer
from verger.shared.messages.agents import GetPrompt, ToolReply
from verger.shared.messages.base import VaultRequest
from verger.shared.messages.vaults import ResolveVault
from verger.shared.tool import INPUT_SCHEMA, tool_request

MCP_MESSAGE = {
    "type": ["object", "array"],
    "required": ["jsonrpc", "method"],
    "properties": {"jsonrpc": {"const": "2.0"}, "method": {"type": "string"}},
}
_MCP_FAULT = {"description": "A JSON-RPC error, or one of Verger's.", "content": {JSON: {}}}
MCP_RESPONSES = {"202": {"description": "A notification."}, "400": _MCP_FAULT, "404": _MCP_FAULT}


class UseTool(VaultRequest[ToolReply]):
    """Use the `vault` tool. The agent rules apply, whoever calls."""

    permission = Permission.RECALL


class SpeakMcp(VaultRequest[Any]):
    """Send one MCP message, over streamable HTTP."""

    permission = Permission.RECALL


async def use_tool(context: RequestContext, request: UseTool) -> bytes:
    command = tool_request(request.vault, await read_object(context.http))
    return await context.ask_json(command)


async def speak_mcp(context: RequestContext, request: SpeakMcp) -> web.Response:
    async def call_tool(arguments: dict[str, Any]) -> str:
        return (await context.ask(tool_request(request.vault, arguments))).text

    async def get_prompt() -> str:
        return (await context.ask(GetPrompt(request.vault))).prompt

    refuse_other_sites(context.http)
    token = context.token
    if token and token.vaults and token.vault != request.vault:
        # The services would refuse too, but inside a JSON-RPC answer rather than with a 403.
        await context.ask(ResolveVault(request.vault))
    server = McpServer(call_tool, get_prompt, context.http.headers)
    answer = await server.answer(await read_text(context.http))
    return json_response(answer.body, answer.status) if answer.body else web.Response(status=202)


ROUTES = (
    Route("POST", f"{V}/mcp", SpeakMcp, speak_mcp, own_body=MCP_MESSAGE, responses=MCP_RESPONSES),
    Route("POST", f"{V}/tool", UseTool, use_tool, own_body=INPUT_SCHEMA),
)
