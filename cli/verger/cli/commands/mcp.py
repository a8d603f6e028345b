"""MCP on standard input and output. Every call goes on to the server's own tool."""

import asyncio
import sys
from contextlib import closing
from typing import Any

import click

from verger.cli.arguments import vault_option
from verger.cli.binding.file import BindingFile, find_binding
from verger.cli.client import KeptClient
from verger.shared.mcp import McpServer
from verger.shared.messages.agents import GetPrompt
from verger.shared.tool import tool_request


@click.command()
@vault_option
def mcp(vault: str) -> None:
    """Serve the vault tool to an MCP client, on stdio."""
    size = (find_binding() or BindingFile()).max_bytes
    prompt = GetPrompt(vault) if size is None else GetPrompt(vault, size)

    kept = KeptClient.from_env()

    def client() -> KeptClient:
        """A server that has restarted may have another port or token."""
        nonlocal kept
        kept = kept if kept.is_connected else KeptClient.from_env()
        return kept

    async def call_tool(arguments: dict[str, Any]) -> str:
        request = tool_request(vault, arguments)
        route = "POST /api/vaults/{vault}/tool"
        return client().ask(route, request, command=arguments["command"]).text

    async def get_prompt() -> str:
        return client().ask("GET /api/vaults/{vault}/prompt", prompt).prompt

    server = McpServer(call_tool, get_prompt)
    # One call at a time, so a search sees the write before it, and blocking holds nothing up.
    with closing(asyncio.new_event_loop()) as loop:
        for line in filter(bytes.strip, sys.stdin.buffer):
            if body := loop.run_until_complete(server.answer(line)).body:
                click.echo(body)
