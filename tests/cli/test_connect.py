"""Each printed setup is parsed as its client would parse it, and then used."""

import json
import shlex
import tomllib

import pytest

PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}


def from_command(code):
    *add, name, url, _, header = shlex.split(code)
    assert " ".join(add) == "claude mcp add --scope user --transport http"
    return {name: {"url": url, "headers": dict([header.split(": ")])}}


PARSERS = {
    "claude-code": from_command,
    "cursor": lambda code: json.loads(code)["mcpServers"],
    "vscode": lambda code: json.loads(code)["servers"],
    "codex": lambda code: tomllib.loads(code.replace("http_headers", "headers"))["mcp_servers"],
}


def test_each_client_that_takes_a_token_gets_its_own_that_works(bound):
    for client, parse in PARSERS.items():
        setup = bound.json("connect", client)
        (entry,) = parse(setup["steps"][0]["code"]).values()
        assert entry["url"] == f"{bound.settings.url}/api/vaults/{bound.vault}/mcp"
        agent = bound.with_env(
            VERGER_TOKEN=entry["headers"]["Authorization"].removeprefix("Bearer ")
        )
        assert agent.call("POST /api/vaults/{vault}/mcp", vault=bound.vault, **PING)["result"] == {}
        assert setup["name"].startswith(client)
        agent.fails(5, "inbox list")
    assert bound.json("connect", "VS Code")["name"].startswith("vscode-")


def test_claude_desktop_gets_a_stdio_command_that_signs_with_its_token(bound):
    bound.ok("note create ada -t person")
    setup = bound.json("connect claude-desktop")
    (entry,) = json.loads(setup["steps"][0]["code"])["mcpServers"].values()
    arguments = {"command": "append_log", "note": "ada", "entry": "rang"}
    call = PING | {"method": "tools/call", "params": {"name": "vault", "arguments": arguments}}
    bound.with_env(**entry["env"]).ok(" ".join(entry["args"]), input=json.dumps(call))
    assert f"rang ({setup['name']})" in (bound.root / "people/ada.md").read_text()


@pytest.mark.parametrize("client", ["claude.ai", "chatgpt"])
def test_a_hosted_client_gets_the_address_and_no_token(bound, client):
    before = bound.json("token list")
    assert "cannot use http://127.0.0.1" in bound.ok("connect", client)
    printed = bound.with_env(VERGER_PUBLIC_URL="https://notes.example.com").ok("connect", client)
    assert f"https://notes.example.com/api/vaults/{bound.vault}/mcp" in printed
    assert "cannot use" not in printed
    assert bound.json("token list") == before


def test_an_unknown_client_is_told_the_known_ones(bound):
    assert "claude-code" in bound.fails(2, "connect emacs")
