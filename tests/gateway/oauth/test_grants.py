import asyncio
import time

from tests.gateway.oauth.flow import Flow, oauth_error
from tests.support.client import Vault
from tests.support.server import in_process
from verger.gateway.oauth import grants

PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}


async def test_a_grant_is_a_named_agent_of_one_vault(server, flow):
    path, other = await flow.vault.file("ada"), await server.create_vault("other", git=False)
    first, second = await flow.tokens(), await flow.tokens("read")
    assert (first["token_type"], first["scope"], second["scope"]) == (
        "Bearer",
        "read propose",
        "read",
    )
    assert first.headers["Cache-Control"] == "no-store"
    await flow.agent(first).tool("append_log", note="ada", entry="rang")
    assert "rang (harbour-chat)" in flow.vault.read(path)
    assert (await flow.vault.get("/activity"))["entries"][0]["actor"] == "harbour-chat"
    fields = ("name", "role", "vault", "client", "scope", "grantedBy")
    assert [[each[key] for key in fields] for each in (await server.get("/api/tokens")).json] == [
        ["harbour-chat", "agent", "notes", "Harbour Chat", "read propose", "owner"],
        ["harbour-chat-2", "agent", "notes", "Harbour Chat", "read", "owner"],
    ]
    (await flow.agent(first).get("/note", path=path)).refused(403, "forbidden")
    (await flow.agent(first, other).tool("search", query="ada")).refused(403, "forbidden")
    (await flow.agent(first, other).post("/mcp", **PING)).refused(401, "unauthorized")


async def test_a_read_only_grant_cannot_write_or_widen_itself(flow):
    await flow.vault.file("ada")
    before = flow.vault.snapshot()
    widened = await flow.refresh(await flow.tokens("read"), scope="read propose")
    for tokens in (widened, await flow.tokens("propose", scope="read offline_access")):
        agent = flow.agent(tokens)
        assert (tokens["scope"], (await agent.tool("read", note="ada")).status) == ("read", 200)
        refusal = await agent.tool("append_log", note="ada", entry="rang")
        assert "read-only" in refusal.refused(403, "forbidden")
        arguments = {"command": "propose", "name": "bo", "type": "person", "content": "New."}
        call = PING | {"method": "tools/call", "params": {"name": "vault", "arguments": arguments}}
        assert (await agent.post("/mcp", **call))["result"]["isError"]
    assert flow.vault.snapshot() == before


async def test_a_code_needs_its_own_verifier_redirect_audience_and_client(server, flow):
    await server.create_vault("other", git=False)
    code, stranger = await flow.code(), await Flow.start(flow.vault)
    for change, error in (
        ({"code_verifier": "w" * 43}, "invalid_grant"),
        ({"code_verifier": ""}, "invalid_request"),
        ({"redirect_uri": "https://chat.example/elsewhere"}, "invalid_grant"),
        ({"resource": f"{server.url}/api/vaults/other/mcp"}, "invalid_target"),
        ({"resource": "https://elsewhere.example/api/vaults/notes/mcp"}, "invalid_target"),
        ({"client_id": stranger.client_id}, "invalid_grant"),
        ({"client_id": "unknown"}, "invalid_client"),
    ):
        assert oauth_error(await flow.redeem(code, **change)) == error, change
    assert oauth_error(await flow.redeem("guessed")) == "invalid_grant"
    for kind in ("password", "client_credentials", "渡し船"):
        assert (
            oauth_error(await flow.post("/oauth/token", grant_type=kind))
            == "unsupported_grant_type"
        )
    assert (await server.get("/api/tokens")).json == []
    assert await flow.works(await flow.redeem(code, resource=f"{flow.vault.url}/mcp/"))


async def test_a_reused_code_is_refused_and_ends_its_grant(flow):
    code = await flow.code()
    replies = await asyncio.gather(flow.redeem(code), flow.redeem(code))
    first, second = sorted(replies, key=lambda reply: reply.status)
    assert oauth_error(second) == "invalid_grant"
    assert not await flow.works(first)


async def test_a_code_expires(flow, monkeypatch):
    monkeypatch.setattr(grants, "CODE_SECONDS", 0)
    assert oauth_error(await flow.tokens()) == "invalid_grant"


async def test_a_reused_refresh_token_is_refused_and_ends_its_grant(server, flow):
    first, stranger = await flow.tokens(), await Flow.start(flow.vault)
    assert oauth_error(await stranger.refresh(first)) == "invalid_grant"
    elsewhere = f"{server.url}/api/vaults/other/mcp"
    assert oauth_error(await flow.refresh(first, resource=elsewhere)) == "invalid_target"
    assert not await flow.works({"access_token": first["refresh_token"]})
    third = await flow.refresh(await flow.refresh(first))
    assert [await flow.works(first), await flow.works(third)] == [False, True]
    assert oauth_error(await flow.refresh(first)) == "invalid_grant"
    assert not await flow.works(third)
    assert oauth_error(await flow.refresh(third)) == "invalid_grant"


async def test_a_grant_outlives_its_access_token_a_restart_and_a_rename(settings, monkeypatch):
    async with in_process(settings) as server:
        flow = await Flow.start(await server.create_vault("notes", git=False))
        tokens, (listed,) = await flow.tokens(), (await server.get("/api/tokens")).json
        await server.post("/api/vaults/rename", **{"from": "notes", "to": "renamed"})
    stored = b"".join(file.read_bytes() for file in settings.state("gateway").iterdir())
    for secret in (tokens["access_token"], *tokens["refresh_token"].split(".")):
        assert secret.encode() not in stored
    async with in_process(settings) as server:
        flow, now = Flow(Vault(server, "notes", flow.vault.root), flow.client_id), time.time
        assert await flow.works(tokens)
        monkeypatch.setattr(time, "time", lambda: now() + 3 * 24 * 3600)
        assert not await flow.works(tokens)
        tokens = await flow.refresh(tokens, resource=f"{flow.vault.url}/mcp")
        assert await flow.works(tokens)
        assert [each["id"] for each in (await server.get("/api/tokens")).json] == [listed["id"]]
        monkeypatch.setattr(time, "time", lambda: now() + (grants.IDLE_DAYS + 4) * 24 * 3600)
        assert (await flow.refresh(tokens)).status == 400
        assert (await server.get("/api/tokens")).json == []


async def test_neither_a_grant_nor_a_token_follows_a_merge(server, flow):
    target = await server.create_vault("target", git=False)
    grant, agent = flow.agent(await flow.tokens()), await flow.vault.as_role("agent")
    assert (await server.post("/api/vaults/merge", sources=["notes"], target="target"))["ok"]
    search = {"method": "tools/call", "params": {"name": "search", "arguments": {"query": "ada"}}}
    for id in ("notes", "target"):
        for message in (PING | search, PING | {"method": "initialize"}):
            granted, made = (Vault(server, id, target.root, it.token) for it in (grant, agent))
            (await granted.post("/mcp", **message)).refused(401, "unauthorized")
            (await made.post("/mcp", **message)).refused(403, "forbidden")


async def test_a_grant_is_not_refreshed_while_its_vault_is_merged_away_or_deleted(server, flow):
    tokens = await flow.tokens()
    await server.post("/api/vaults/merge", sources=["notes"], target="target")
    assert oauth_error(await flow.refresh(tokens)) == "invalid_grant"
    await server.post("/api/vaults/delete", id="notes", confirm=True, force=True)
    assert oauth_error(await flow.refresh(tokens)) == "invalid_grant"
    await server.post("/api/vaults/restore", id="notes")
    assert await flow.works(await flow.refresh(tokens))


async def test_the_owner_or_the_client_can_revoke_a_grant(server, flow):
    for way in ("owner", "access_token", "refresh_token"):
        tokens, (listed,) = await flow.tokens(), (await server.get("/api/tokens")).json
        if way == "owner":
            assert (await server.send("DELETE", f"/api/tokens/{listed['id']}"))["ok"]
        else:
            assert (await flow.post("/oauth/revoke", token=tokens[way])).status == 200
        assert not await flow.works(tokens)
        assert oauth_error(await flow.refresh(tokens)) == "invalid_grant"


async def test_a_grant_and_a_code_end_with_the_token_of_whoever_gave_them(server, flow):
    editor = await server.post("/api/tokens", name="alice", role="editor", vault="notes")
    theirs, owners = await flow.tokens("read", editor["token"]), await flow.tokens()
    code = await flow.code("read", editor["token"])
    await server.send("DELETE", f"/api/tokens/{editor['id']}")
    assert [await flow.works(theirs), await flow.works(owners)] == [False, True]
    assert oauth_error(await flow.refresh(theirs)) == "invalid_grant"
    assert oauth_error(await flow.redeem(code)) == "invalid_grant"
    assert [each["grantedBy"] for each in (await server.get("/api/tokens")).json] == ["owner"]


async def test_a_client_cannot_sign_as_a_person_or_in_markup(server, flow):
    for name in ("Owner", "verger", "Capture", "a) (owner\n## Log", "\u202e[[]]"):
        await (await Flow.start(flow.vault, client_name=name)).tokens()
    names = [each["name"] for each in (await server.get("/api/tokens")).json]
    assert names == ["owner-2", "verger-2", "capture-2", "a-owner-log", "client"]
