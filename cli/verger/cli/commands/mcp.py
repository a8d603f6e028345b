"""MCP on standard input and output. Every tool call goes on to the server's own MCP route."""

import asyncio
import sys
from contextlib import closing

import click
import msgspec

from verger.cli.arguments import vault_option
from verger.cli.binding.file import find_binding
from verger.cli.client import KeptClient
from verger.cli.output import StrictCommand
from verger.shared.mcp import STORED_TOKEN_HEADER, McpServer
from verger.shared.mcp_tools import Json
from verger.shared.messages.agents import GetPrompt, Prompt
from verger.shared.messages.base import Write
from verger.shared.settings import Settings


class _Reply(msgspec.Struct):
    result: Json


@click.command(cls=StrictCommand)
@vault_option
def mcp(vault: str) -> None:
    """Serve the vault's tools to an MCP client, on stdio.

    Writes are signed with the name of the token in VERGER_TOKEN, or with none as `mcp-client`.
    """
    size = find_binding().max_bytes
    prompt = GetPrompt(vault) if size is None else GetPrompt(vault, size)
    headers = {} if Settings.from_env().token else {STORED_TOKEN_HEADER: "true"}
    kept = KeptClient.from_env()

    def client() -> KeptClient:
        """Reuse the connection or start afresh: a restarted server may have another port."""
        nonlocal kept
        kept = kept if kept.is_connected else KeptClient.from_env()
        return kept

    async def call_tool(name: str, arguments: Json) -> Json:
        params = {"name": name, "arguments": arguments}
        fields = {
            "vault": vault,
            "jsonrpc": "2.0",
            "id": 1,
            "method": "tools/call",
            "params": params,
        }
        route = "POST /api/vaults/{vault}/mcp"
        return client().write(route, _Reply, fields, Write.timeout, **headers).result

    async def get_prompt() -> Prompt:
        return client().ask("GET /api/vaults/{vault}/prompt", prompt)

    server = McpServer(vault, call_tool, get_prompt)
    # One call at a time, so a search sees the write before it, and blocking holds nothing up.
    with closing(asyncio.new_event_loop()) as loop:
        for line in filter(bytes.strip, sys.stdin.buffer):
            if body := loop.run_until_complete(server.answer(line)).body:
                click.echo(body)
