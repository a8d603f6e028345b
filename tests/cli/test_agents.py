"""Connecting agents and browsers."""

import json
import shlex
import sys
from pathlib import Path
from subprocess import PIPE

import pytest
from mcp import Client, StdioServerParameters

from tests.cli.shell import Shell, serving
from tests.support.server import make_env, verger


def test_a_new_token_comes_with_the_lines_that_connect_an_agent(bound):
    printed = bound.ok("token create", f"{bound.vault} scout")
    line = next(line for line in printed.splitlines() if "claude mcp add" in line)
    *_, url, _, header = shlex.split(line)
    config = json.loads(printed[printed.index("{") :])["mcpServers"]["verger"]
    assert url == config["url"] == f"{bound.settings.url}/api/vaults/{bound.vault}/mcp"
    assert header == f"Authorization: {config['headers']['Authorization']}"

    agent = bound.with_env(VERGER_TOKEN=header.split()[-1])
    assert agent.json("status")["vault"] == bound.vault
    assert agent.call("GET /api/vaults/{vault}/prompt", vault=bound.vault)["prompt"]
    agent.fails(5, "inbox list")
    assert agent.settings.token not in bound.ok("token list")
    bound.ok("token revoke", f"{bound.vault} scout")
    assert "needs a valid token" in agent.fails(5, "inbox list")
    bound.fails(3, "token revoke", f"{bound.vault} scout")


def test_an_agents_token_outside_a_bound_repository_is_asked_for_its_vault(bound, monkeypatch):
    agent = bound.with_env(VERGER_TOKEN=bound.json("token create scout")["token"])
    monkeypatch.chdir("..")
    assert "--vault" in agent.fails(5, "mcp")


def test_a_reader_has_no_vault_unless_given_one(bound):
    assert bound.json("token create dashboard --role reader")["vault"] is None


def test_open_prints_a_link_that_signs_the_owner_in(shell):
    url, _, code = shell.ok("open").strip().partition("/#code=")
    assert url == shell.settings.url
    assert shell.call("POST /api/session", code=code)["role"] == "owner"


def test_printed_addresses_are_the_public_one_or_say_that_they_are_local(bound, monkeypatch):
    assert "in place of 127.0.0.1" in bound.run("token create near").stderr
    monkeypatch.setitem(bound.env, "VERGER_PUBLIC_URL", "https://notes.example.com/")
    assert bound.ok("open").startswith("https://notes.example.com/#code=")
    said = bound.run("token create far").output
    assert said.count("https://notes.example.com/api/vaults/") == 2
    assert "127.0.0.1" not in said
    monkeypatch.setitem(bound.env, "VERGER_PUBLIC_URL", "notes.example.com")
    assert "VERGER_PUBLIC_URL" in bound.fails(2, "open")


def stdio(shell, **env):
    command = ["-m", "verger.cli", "mcp"]
    return StdioServerParameters(command=sys.executable, args=command, env=shell.env | env)


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_an_mcp_client_reaches_the_bound_vault_over_stdio(bound, mode):
    bound.ok("note create ada -t person")
    bound.ok("note append ada", "runs the ferry")
    token = bound.json("token create", f"scout-{mode}")["token"]
    async with Client(stdio(bound, VERGER_TOKEN=token), mode=mode) as client:
        assert "ada" in client.instructions
        assert [tool.name for tool in (await client.list_tools()).tools] == [
            "vault",
            "recall",
            "search",
            "fetch",
        ]
        append = {"command": "append_log", "note": "ada", "entry": "took the 渡し船"}
        assert not (await client.call_tool("vault", append | {"vault": "other"})).is_error
        twin = {"command": "propose", "name": "ada", "type": "person", "content": "Again."}
        refused = await client.call_tool("vault", twin)
        assert refused.is_error
        assert "append_log" in refused.content[0].text
    assert f"took the 渡し船 (scout-{mode})" in (bound.root / "people/ada.md").read_text()


@pytest.mark.parametrize("author", ["owner", "mcp-client"])
def test_the_stdio_bridge_signs_as_the_owner_only_if_it_was_given_that_token(bound, author):
    bound.settings.owner_token_file.write_text(bound.settings.token)
    bridge = bound.with_env(VERGER_TOKEN=bound.settings.token if author == "owner" else "")
    bound.ok("note create ada -t person")
    arguments = {"command": "append_log", "note": "ada", "entry": "rang"}
    call = {"method": "tools/call", "params": {"name": "vault", "arguments": arguments}}
    bridge.ok("mcp", input=json.dumps({"jsonrpc": "2.0", "id": 1} | call))
    assert f"rang ({author})" in (bound.root / "people/ada.md").read_text()


def test_the_stdio_bridge_shakes_hands_before_the_server_is_up(offline):
    answer = offline.ok("mcp -v notes", input='{"jsonrpc": "2.0", "id": 1, "method": "initialize"}')
    assert "Search before proposing" in json.loads(answer)["result"]["instructions"]


def test_no_vault_on_the_command_line_is_dropped(bound):
    other = f"{bound.vault}-too"
    bound.ok("vault create", other)
    both = f"--vault {bound.vault} -v {other}"
    made = bound.json(f"token create {other} --role editor --expires 30d {both}")
    assert made["vaults"] == [bound.vault, other]
    assert made["expires"] > made["created"]
    assert f"{bound.vault}, {other}" in bound.ok("token list")
    assert "exactly one vault" in bound.fails(2, f"token create twice {both}")
    for command in ("connect cursor", "mcp", "events", "search ada"):
        assert "--vault takes one value" in bound.run(f"{command} {both}").stderr


def test_the_stdio_bridge_follows_a_server_that_restarts_on_another_port(tmp_path):
    def reads():
        arguments = {"command": "read", "note": "ada"}
        call = {"method": "tools/call", "params": {"name": "vault", "arguments": arguments}}
        print(json.dumps({"jsonrpc": "2.0", "id": 1} | call), file=bridge.stdin, flush=True)
        return not json.loads(bridge.stdout.readline())["result"]["isError"]

    env = make_env(tmp_path, url="")
    with verger(env, "mcp", "-v", "notes", stdin=PIPE, stdout=PIPE, text=True) as bridge:
        with serving(env):
            Shell(env).ok("vault create notes")
            Shell(env).ok("note create ada -t person")
            assert [reads(), reads()] == [True, True]
        with serving(make_env(tmp_path, url="")):
            assert reads()


def test_the_binding_sets_the_size_of_an_agents_index(bound):
    def instructions():
        hello = {"jsonrpc": "2.0", "id": 1, "method": "initialize"}
        fault, answer = bound.ok("mcp", input=f"{{\n\n{json.dumps(hello)}\n").splitlines()
        assert json.loads(fault)["error"]["code"] == -32700
        return json.loads(answer)["result"]["instructions"]

    bound.ok("note create ada-marsh -t person")
    bound.ok("note append ada-marsh", "runs the ferry")
    assert "ada-marsh" in instructions()
    binding = {"projectId": bound.vault, "bootstrap": {"maxBytes": 0}}
    Path(".verger.json").write_text(json.dumps(binding))
    assert "ada-marsh" not in instructions()
