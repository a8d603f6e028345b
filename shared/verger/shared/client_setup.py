"""What each MCP client needs in order to reach a vault. The CLI and the web app both show this."""

import json
import re
import shlex
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from verger.shared.messages.tokens import Step

_NAME_CHARS = 40
"""Clients put the server's name in front of each tool's, and allow 64 characters in all."""


@dataclass(frozen=True)
class Connection:
    server: str
    vault: str
    token: str = ""
    command: str = "verger"
    """How to start Verger's command on the client's machine."""

    @property
    def name(self) -> str:
        """What the client calls this vault."""
        return re.sub(r"[^a-z0-9_]+", "-", f"verger-{self.vault}")[:_NAME_CHARS]

    @property
    def url(self) -> str:
        return f"{self.server}/api/vaults/{self.vault}/mcp"

    @property
    def http(self) -> dict[str, Any]:
        return {"url": self.url, "headers": {"Authorization": f"Bearer {self.token}"}}

    @property
    def claude_code_command(self) -> str:
        add = ["claude", "mcp", "add", "--scope", "user", "--transport", "http"]
        header = f"Authorization: Bearer {self.token}"
        return shlex.join([*add, self.name, self.url, "--header", header])


def _claude_code(to: Connection) -> list[Step]:
    return [Step("Run this, and start Claude Code again.", to.claude_code_command)]


def _claude_desktop(to: Connection) -> list[Step]:
    env = {"VERGER_URL": to.server, "VERGER_TOKEN": to.token}
    entry = {"command": to.command, "args": ["mcp", "--vault", to.vault], "env": env}
    return [
        Step(
            "In Claude Desktop, open Settings > Developer > Edit Config, and add this to "
            "`claude_desktop_config.json`.",
            _json({"mcpServers": {to.name: entry}}),
        ),
        Step(
            "Verger must be installed on that machine, and `command` must be the full path that "
            "`which verger` prints there. Quit Claude Desktop, and start it again."
        ),
    ]


def _cursor(to: Connection) -> list[Step]:
    config = _json({"mcpServers": {to.name: to.http}})
    return [Step("Add this to `~/.cursor/mcp.json`, and start Cursor again.", config)]


def _codex(to: Connection) -> list[Step]:
    config = (
        f"[mcp_servers.{to.name}]\n"
        f"url = {json.dumps(to.url)}\n"
        f'http_headers = {{ Authorization = "Bearer {to.token}" }}'
    )
    return [Step("Add this to `~/.codex/config.toml`, and start Codex again.", config)]


def _vscode(to: Connection) -> list[Step]:
    config = _json({"servers": {to.name: {"type": "http", **to.http}}})
    text = "In the Command Palette, run MCP: Open User Configuration, and add this to `mcp.json`."
    return [Step(text, config)]


def _hosted(where: str) -> Callable[[Connection], list[Step]]:
    return lambda to: [
        Step(f"{where} Give it this address, and no client id or secret.", to.url),
        Step("Connect, sign in to Verger, and choose what the client may do."),
    ]


def _json(config: object) -> str:
    return json.dumps(config, indent=2)


class McpClient(NamedTuple):
    name: str
    steps: Callable[[Connection], list[Step]]
    oauth: bool = False
    """Whether it connects from its maker's servers, and gets its token through OAuth."""


CLIENTS = {
    "claude-code": McpClient("Claude Code", _claude_code),
    "claude-desktop": McpClient("Claude Desktop", _claude_desktop),
    "cursor": McpClient("Cursor", _cursor),
    "codex": McpClient("Codex", _codex),
    "vscode": McpClient("VS Code", _vscode),
    "claude-ai": McpClient(
        "claude.ai",
        _hosted("On claude.ai, open Customize > Connectors, and choose Add custom connector."),
        oauth=True,
    ),
    "chatgpt": McpClient(
        "ChatGPT",
        _hosted("At chatgpt.com/plugins, choose +, then Add custom MCP server, with OAuth."),
        oauth=True,
    ),
}


def client_id(spelled: str) -> str | None:
    """Find a client by id or name, in any case and punctuation: `VS Code`, `claude.ai`."""
    letters = re.sub(r"[^a-z]", "", spelled.lower())
    return next((id for id in CLIENTS if id.replace("-", "") == letters), None)
