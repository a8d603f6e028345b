"""MCP on standard input and output. Every call goes on to the server's own tool."""

import asyncio
import sys
from typing import Any

import click

from verger.cli.arguments import vault_option
from verger.cli.binding.file import BindingFile, find_binding
from verger.cli.client import ask
from verger.shared.mcp import McpServer
from verger.shared.messages.agents import GetPrompt
from verger.shared.tool import tool_request


@click.command()
@vault_option
def mcp(vault: str) -> None:
    """Serve the vault tool to an MCP client, on stdio."""
    size = (find_binding() or BindingFile()).max_bytes
    prompt = GetPrompt(vault) if size is None else GetPrompt(vault, size)

    async def call_tool(arguments: dict[str, Any]) -> str:
        request = tool_request(vault, arguments)
        route = "POST /api/vaults/{vault}/tool"
        return (await asyncio.to_thread(ask, route, request, command=arguments["command"])).text

    async def get_prompt() -> str:
        return (await asyncio.to_thread(ask, "GET /api/vaults/{vault}/prompt", prompt)).prompt

    server = McpServer(call_tool, get_prompt)
    # Calls are answered in the order sent, so a search sees the write before it.
    with asyncio.Runner() as runner:
        for line in filter(bytes.strip, sys.stdin.buffer):
            if body := runner.run(server.answer(line)).body:
                click.echo(body)
