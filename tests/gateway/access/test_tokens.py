import asyncio
import stat
from base64 import b64encode

import pytest
from structlog.testing import capture_logs

from tests.gateway.callers import bare, holder
from tests.support.client import Client
from tests.support.server import in_process, make_settings
from verger.gateway.access.token_routes import ListTokens, list_tokens
from verger.gateway.route import Route
from verger.shared.errors import VergerError


async def test_the_first_start_makes_a_private_owner_token_that_lasts(tmp_path):
    settings, seen = make_settings(tmp_path, token=""), set()
    for _ in range(2):
        with capture_logs() as logs:
            async with in_process(settings, ["gateway"]) as server:
                server.token = settings.owner_token_file.read_text().strip()
                assert (await server.get("/api/session"))["role"] == "owner"
        assert server.token not in str(logs)
        assert "verger token show" in str(logs)
        seen.add(server.token)
    assert len(seen) == 1
    assert server.token.startswith("vgr_")
    assert stat.S_IMODE(settings.owner_token_file.stat().st_mode) == 0o600


async def test_a_token_file_saved_with_a_bom_and_crlf_works(tmp_path):
    settings = make_settings(tmp_path, token="")
    settings.owner_token_file.parent.mkdir(parents=True)
    settings.owner_token_file.write_bytes(b"\xef\xbb\xbfchosen-by-the-owner\r\n")
    async with in_process(settings, ["gateway"]) as server:
        server.token = "chosen-by-the-owner"
        assert (await server.get("/api/session"))["name"] == "owner"


async def test_tokens_and_revocations_survive_a_restart_and_no_secret_is_stored(tmp_path):
    settings = make_settings(tmp_path)
    async with in_process(settings, ["gateway"]) as server:
        revoked, *kept = await asyncio.gather(*(holder(server, "reader") for _ in range(5)))
        assert (await server.send("DELETE", f"/api/tokens/{revoked.token_id}"))["ok"]
        (await revoked.get("/api/session")).refused(401, "unauthorized")
    async with in_process(settings, ["gateway"]) as server:
        listing = await server.get("/api/tokens")
        assert {token["id"] for token in listing.json} == {client.token_id for client in kept}
        assert set(listing.json[0]) == {"id", "name", "role", "vault", "created"}
        for client in (revoked, *kept):
            reply = await Client(server.http, server.url, client.token).get("/api/session")
            assert reply.status == (401 if client is revoked else 200)
    stored = b"".join(file.read_bytes() for file in settings.state("gateway").iterdir())
    assert kept[0].token_id.encode() in stored
    assert not any(client.token.encode() in stored for client in kept)


async def test_a_token_store_from_a_newer_version_is_refused(tmp_path):
    settings = make_settings(tmp_path)
    settings.state("gateway").mkdir(parents=True)
    (settings.state("gateway") / "tokens.json").write_text('{"version": 2}')
    with pytest.raises(VergerError, match="Upgrade Verger"):
        async with in_process(settings, ["gateway"]):
            pass


async def test_a_name_that_could_forge_a_bullet_or_an_author_is_refused(gateway):
    for name in ("a\n## Facts", "a) (owner", "[[x]]", " ", "a\u202eb", "Owner", "verger", "x" * 65):
        (await gateway.post("/api/tokens", name=name, role="reader")).refused(400, "invalid")
    for name in ("bd-analyst", "Claude on Zoë laptop", "ผู้ช่วย", "ci@build.example"):
        assert (await gateway.post("/api/tokens", name=name, role="reader"))["name"] == name


async def test_a_live_token_s_name_is_refused_in_any_spelling(gateway):
    first = await gateway.post("/api/tokens", name="Zoë", role="owner")
    for name in ("Zoë", " zoË ", "Zoe\u0308"):
        reply = await gateway.post("/api/tokens", name=name, role="reader")
        assert first["id"] in reply.refused(409, "conflict")
    (await gateway.post("/api/tokens", name="owner", role="owner")).refused(409, "conflict")
    await gateway.send("DELETE", f"/api/tokens/{first['id']}")
    both = [gateway.post("/api/tokens", name="Zoë", role="reader") for _ in range(2)]
    assert sorted(reply.status for reply in await asyncio.gather(*both)) == [201, 409]


async def test_a_token_s_vault_must_suit_its_role(server, vault):
    assert "vault" in (await server.post("/api/tokens", name="a", role="agent")).refused(
        400, "invalid"
    )
    (await server.post("/api/tokens", name="a", role="owner", vault="notes")).refused(
        400, "invalid"
    )
    (await server.post("/api/tokens", name="a", role="agent", vault="nowhere")).refused(
        404, "not_found"
    )
    (await server.post("/api/tokens", name="a", role="admin")).refused(400, "invalid")
    (await server.send("DELETE", "/api/tokens/owner")).refused(404, "not_found")
    assert (await server.get("/api/tokens")).json == []


async def test_whoever_lets_an_agent_in_is_told_what_is_hidden(server):
    files = {"Journal/monday.md": "Slept badly.", "people/ada.md": "Runs the ferry."}
    await server.create_vault("notes", files, git=False)
    made = await server.post("/api/tokens", name="scout", role="agent", vault="notes")
    assert "Hidden from agents: Journal" in made["privacy"]
    assert "verger vault privacy" in made["privacy"]
    setup = await server.post("/api/connect", client="chatgpt", vault="notes")
    assert setup["privacy"] == made["privacy"]


async def test_a_token_s_name_signs_its_appends(vault):
    path = await vault.file("ada")
    agent = await vault.as_role("agent", "night-shift")
    assert (await agent.tool("append_log", note="ada", entry="called"))["path"] == path
    assert "night-shift" in vault.read(path).splitlines()[-1]


async def test_basic_credentials_do_not_open_ordinary_routes(gateway):
    basic = {"Authorization": "Basic " + b64encode(f"me:{gateway.token}".encode()).decode()}
    (await bare(gateway, "GET", "/api/tokens", headers=basic)).refused(401, "unauthorized")


async def test_a_route_that_asks_for_basic_challenges_and_takes_the_password(tmp_path, monkeypatch):
    route = Route("GET", "/git", ListTokens, list_tokens, basic=True)
    monkeypatch.setattr("verger.gateway.dispatch.ROUTES", [route])
    async with in_process(make_settings(tmp_path), ["gateway"]) as server:
        for credentials in ("", "not base64", b64encode(b"me:wrong").decode()):
            reply = await bare(
                server, "GET", "/git", None, {"Authorization": f"Basic {credentials}"}
            )
            assert (reply.status, reply.headers["WWW-Authenticate"][:5]) == (401, "Basic")
        basic = {"Authorization": "Basic " + b64encode(f"me:{server.token}".encode()).decode()}
        assert (await bare(server, "GET", "/git", headers=basic)).json == []


async def test_making_or_revoking_a_token_again_under_one_key_gives_the_first_reply(gateway):
    key = {"Idempotency-Key": "make"}
    (await gateway.post("/api/tokens", key, name="Owner", role="reader")).refused(400, "invalid")
    first, second = await asyncio.gather(
        *(gateway.post("/api/tokens", key, name="phone", role="reader") for _ in range(2))
    )
    assert (second.status, second.json) == (201, first.json)
    (await gateway.post("/api/tokens", key, name="phone", role="owner")).refused(409, "conflict")
    assert len((await gateway.get("/api/tokens")).json) == 1
    for _ in range(2):
        route = f"/api/tokens/{first['id']}"
        assert (await gateway.send("DELETE", route, headers={"Idempotency-Key": "end"}))["ok"]


async def test_the_list_names_a_token_s_vault_by_its_present_id(server, vault):
    await server.create_vault("other", git=False)
    await server.post("/api/tokens", name="scout", role="agent", vault="notes")
    await server.post("/api/tokens", name="alice", role="editor", vaults=["notes", "other"])
    await server.post("/api/vaults/rename", **{"from": "notes", "to": "renamed"})
    scout, alice = (await server.get("/api/tokens")).json
    assert (scout["vault"], alice["vaults"]) == ("renamed", ["renamed", "other"])


async def test_an_agents_token_comes_with_a_setup_under_a_name_that_clients_accept(server):
    vault = await server.create_vault("github.com-o-r", git=False)
    made = await server.post("/api/tokens", name="scout", role="agent", vault=vault.id)
    assert made["mcpUrl"] == f"{vault.url}/mcp"
    assert f" verger-github-com-o-r {vault.url}/mcp " in made["claudeCode"]
    assert made["token"] in made["claudeCode"]
