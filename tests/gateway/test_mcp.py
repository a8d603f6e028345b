"""MCP over HTTP, with the official SDK's client."""

import json
from contextlib import asynccontextmanager

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import MCPError
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS, KNOWN_PROTOCOL_VERSIONS

from tests.gateway.callers import bare, sign_in
from tests.support.client import Vault
from verger.shared import tool

PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
VERSION = "io.modelcontextprotocol/protocolVersion"


@asynccontextmanager
async def connected(vault, mode="auto"):
    headers = {"Authorization": f"Bearer {vault.token}"}
    async with (
        httpx2.AsyncClient(headers=headers, trust_env=False) as http,
        Client(streamable_http_client(f"{vault.url}/mcp", http_client=http), mode=mode) as client,
    ):
        yield client


@pytest.mark.parametrize("version", KNOWN_PROTOCOL_VERSIONS)
async def test_an_agent_works_in_each_protocol_version(vault, version, monkeypatch):
    shakes_hands = version in HANDSHAKE_PROTOCOL_VERSIONS
    if shakes_hands:
        monkeypatch.setattr("mcp.client.session.LATEST_HANDSHAKE_VERSION", version)
    path = await vault.file("ada", content="Keeps the ferry running.")
    agent = await vault.as_role("agent", "scribe")
    async with connected(agent, "legacy" if shakes_hands else "auto") as client:
        assert (client.protocol_version, client.server_info.name) == (version, "verger")
        assert client.instructions == (await agent.get("/prompt"))["prompt"]
        tools = (await client.list_tools()).tools
        assert [each.name for each in tools] == ["vault", "recall", "search", "fetch"]
        assert tools[0].input_schema == tool.input_schema("kebab")
        found = await client.call_tool("vault", {"command": "search", "query": "ferry"})
        assert path in found.content[0].text
        entry = {"command": "append_log", "note": "ada", "entry": "rang twice"}
        assert not (await client.call_tool("vault", entry)).is_error
    assert "rang twice" in vault.read(path)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_refusal_is_a_result_and_the_connection_goes_on(vault, mode):
    async with connected(await vault.as_role("agent"), mode) as client:
        with pytest.raises(MCPError, match="only tool"):
            await client.call_tool("shell", {})
        with pytest.raises(MCPError, match="only tools"):
            await client.list_resources()
        for arguments, advice in (
            (None, "command"),
            ({"command": "delete", "note": "ada"}, "cannot be edited"),
            ({"command": "search", "query": ["a"]}, "call again"),
            ({"command": "read", "note": "nobody"}, "search"),
        ):
            result = await client.call_tool("vault", arguments)
            assert result.is_error
            assert advice in result.content[0].text


async def test_a_page_on_another_site_is_refused(gateway):
    origins = {"https://elsewhere.example": 403, gateway.url: 200, "https://claude.ai": 200}
    for origin, status in origins.items():
        reply = await gateway.post("/api/vaults/notes/mcp", {"Origin": origin}, **PING)
        assert reply.status == status
    browser = await sign_in(gateway, token=gateway.token) | {"Origin": "https://claude.ai"}
    (await bare(gateway, "POST", "/api/vaults/notes/mcp", PING, browser)).refused(403, "forbidden")


@pytest.mark.parametrize(
    ("data", "code"),
    [
        ("{", -32700),
        ('{"jsonrpc": "2.0", "x": ' + "[" * 100_000, -32700),
        ("[]", -32600),
        ('{"id": 1, "method": "ping"}', -32600),
        (json.dumps(PING | {"params": {"_meta": {VERSION: "2099-01-01"}}}), -32022),
        (json.dumps(PING | {"params": {"_meta": {VERSION: "2026-07-28"}}}), -32020),
    ],
    ids=["broken", "deep", "empty batch", "no jsonrpc", "future version", "no headers"],
)
async def test_a_bad_message_gets_its_json_rpc_error(gateway, data, code):
    reply = await gateway.send("POST", "/api/vaults/notes/mcp", data=data)
    assert (reply.status, reply.json["error"]["code"]) == (400, code)


async def test_wrong_params_are_refused_under_the_request_s_id(gateway):
    call = PING | {"method": "tools/call", "params": {"name": "vault", "arguments": "search"}}
    answer = (await gateway.post("/api/vaults/notes/mcp", **call)).json
    assert (answer["id"], answer["error"]["code"]) == (1, -32602)


async def test_notifications_get_no_answer_alone_or_in_a_batch(gateway):
    url, notice = "/api/vaults/notes/mcp", {"jsonrpc": "2.0", "method": "notifications/initialized"}
    alone = await gateway.send("POST", url, notice)
    assert (alone.status, alone.body) == (202, b"")
    batch = await gateway.send("POST", url, [notice, PING])
    assert batch.json == [{"jsonrpc": "2.0", "id": 1, "result": {}}]
    (await gateway.get(url)).refused(405, "method_not_allowed")


async def test_a_client_from_the_future_is_offered_the_newest_handshake(vault):
    params = {"protocolVersion": "2099-01-01"}
    reply = await vault.post("/mcp", **PING | {"method": "initialize", "params": params})
    assert reply["result"]["protocolVersion"] == HANDSHAKE_PROTOCOL_VERSIONS[-1]


async def test_each_rule_for_versions_and_headers_is_enforced(gateway):
    meta = {VERSION: "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}}
    modern = {"MCP-Protocol-Version": "2026-07-28"}
    call = {"_meta": meta, "name": "vault"}
    for method, params, headers, outcome in (
        ("tools/list", {"_meta": meta}, modern, (200, None)),
        ("ping", {}, {"MCP-Protocol-Version": "1999-01-01"}, (400, -32022)),
        ("ping", {}, {"Mcp-Method": "tools/list"}, (400, -32020)),
        ("tools/list", {}, modern, (400, -32602)),
        ("tools/list", {"_meta": {VERSION: "2026-07-28"}}, modern, (400, -32602)),
        ("tools/list", {"_meta": meta}, {"MCP-Protocol-Version": "2025-11-25"}, (400, -32020)),
        ("tools/call", call, modern, (400, -32020)),
        ("tools/call", call, modern | {"Mcp-Name": "search"}, (400, -32020)),
        ("tools/call", call, modern | {"Mcp-Name": "=?base64?!?="}, (400, -32020)),
        ("tools/call", call, modern | {"Mcp-Name": "=?base64?dmF1bHQ=?="}, (200, None)),
        ("ping", {"_meta": meta}, modern, (404, -32601)),
        ("initialize", {"_meta": meta}, modern, (404, -32601)),
    ):
        message = PING | {"method": method, "params": params}
        reply = await gateway.post(
            "/api/vaults/notes/mcp", {"Mcp-Method": method} | headers, **message
        )
        assert (reply.status, reply.json.get("error", {}).get("code")) == outcome, (
            message,
            headers,
        )


async def test_a_pasted_address_may_have_a_trailing_slash_or_a_query(gateway):
    for typed in ("mcp/", "mcp?client=chat&client=x", "mcp/?vault=other"):
        assert (await gateway.post(f"/api/vaults/notes/{typed}", **PING))["result"] == {}


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_the_handshake_gives_the_rules_while_the_vault_is_not_ready(gateway, mode):
    async with connected(Vault(gateway, "notes", "unused"), mode) as client:
        assert "Search before proposing" in client.instructions
        assert len((await client.list_tools()).tools) == 4
        assert "Try again" in (await client.call_tool("search", {"query": "ada"})).content[0].text


@pytest.mark.parametrize("name", ["owner", "alice"])
async def test_a_write_with_a_person_s_token_has_its_name_and_waits_for_review(vault, name):
    path = await vault.file("ada")
    async with connected(
        vault if name == "owner" else await vault.as_role("editor", name)
    ) as client:
        await client.call_tool("vault", {"command": "append_log", "note": "ada", "entry": "rang"})
    assert f"rang ({name})" in vault.read(path)
    unseen = (await vault.get("/activity", unseen="true"))["entries"]
    assert [entry["actor"] for entry in unseen] == [name]


@pytest.mark.parametrize("role", ["agent", "editor"])
async def test_only_the_owner_s_own_token_can_sign_as_an_unnamed_client(vault, role):
    path, caller = await vault.file("ada"), await vault.as_role(role, "alice")
    arguments = {"command": "append_log", "note": "ada", "entry": "rang"}
    call = {"method": "tools/call", "params": {"name": "vault", "arguments": arguments}}
    await caller.post("/mcp", {"Verger-Stored-Token": "true"}, jsonrpc="2.0", id=1, **call)
    assert "rang (alice)" in vault.read(path)
