"""Editors, tokens for several vaults, and tokens that expire."""

import time
from datetime import datetime, timedelta

from tests.gateway.callers import bare, following, sign_in
from tests.support.client import Client, Vault
from tests.support.server import in_process
from tests.support.waiting import eventually


async def editor_of(server, *vaults, name="Zoë"):
    made = await server.post("/api/tokens", name=name, role="editor", vaults=vaults)
    return Client(server.http, server.url, made["token"])


async def test_an_editor_decides_under_their_own_name(server, vault):
    editor = await vault.as_role("editor", "alice")
    proposal = await (await vault.as_role("agent")).propose("ada")
    assert (await editor.post("/inbox/accept", file=proposal)).status == 200
    assert (await editor.get("/activity"))["entries"][0]["actor"] == "alice"
    assert "alice" in vault.git("log", "-1", "--format=%an%n%B")
    accepted = await eventually(lambda: [e for e in server.events if e.type == "inbox.accepted"])
    assert [event.actor for event in accepted] == ["alice"]


async def test_an_editor_sees_only_their_vaults_in_lists_events_and_metrics(server):
    one, two, hidden = [
        await server.create_vault(id, git=False) for id in ("one", "two", "private")
    ]
    editor = await editor_of(server, "one", "two")
    assert [each["id"] for each in (await editor.get("/api/vaults")).json] == ["one", "two"]
    session = (
        await bare(server, "GET", "/api/session", None, await sign_in(server, token=editor.token))
    ).json
    assert (session["role"], session["vault"], session["vaults"]) == (
        "editor",
        None,
        ["one", "two"],
    )
    assert "write" in session["permissions"]
    assert "manage" not in session["permissions"]
    metrics = (await editor.get("/metrics")).body.decode()
    assert [f'vault="{id}"' in metrics for id in ("one", "two", "private")] == [True, True, False]
    (await editor.get("/api/events", vault="private")).refused(403, "forbidden")
    async with following(editor) as stream:
        for vault in (hidden, one, hidden, two):
            await vault.file(f"ada-{len(server.events)}")
        assert [(await stream.next("file.written"))["vault"] for _ in range(2)] == ["one", "two"]
        await server.post("/api/vaults/rename", **{"from": "two", "to": "second"})
        await stream.next("resync")
        second = Vault(server, "second", two.root, editor.token)
        await second.file("bo")
        assert (await stream.next("file.written"))["vault"] == "second"


async def test_no_vault_that_is_named_for_a_token_is_dropped(server, vault):
    await server.create_vault("other", git=False)
    both = {"vault": "notes", "vaults": ["other", "Notes"]}
    assert (await server.post("/api/tokens", name="r", role="reader", **both))["vaults"] == [
        "notes",
        "other",
    ]
    (await server.post("/api/tokens", name="a", role="agent", **both)).refused(400, "invalid")
    (await server.post("/api/tokens", name="e", role="editor")).refused(400, "invalid")
    (await server.post("/api/tokens", name="r2", role="reader", vaults=[])).refused(400, "invalid")
    missing = await server.post("/api/tokens", name="e", role="editor", vaults=["notes", "nowhere"])
    missing.refused(404, "not_found")


async def test_an_expired_token_ends_with_its_session_and_frees_its_name(settings, monkeypatch):
    tomorrow = (datetime.now().astimezone() + timedelta(days=1)).isoformat(timespec="seconds")
    async with in_process(settings, ["gateway"]) as server:
        made = await server.post("/api/tokens", name="guest", role="reader", expires=tomorrow)
        browser = await sign_in(server, token=made["token"])
    async with in_process(settings, ["gateway"]) as server:
        guest = Client(server.http, server.url, made["token"])
        assert (await guest.get("/api/session"))["name"] == "guest"
        later = time.time() + 2 * 24 * 3600
        monkeypatch.setattr(time, "time", lambda: later)
        assert "expired" in (await guest.get("/api/session")).refused(401, "unauthorized")
        assert (await bare(server, "GET", "/api/session", None, browser))["role"] is None
        assert [each["expires"] for each in (await server.get("/api/tokens")).json] == [tomorrow]
        again = await server.post("/api/tokens", name="guest", role="reader")
        assert [each["id"] for each in (await server.get("/api/tokens")).json] == [again["id"]]


async def test_an_expiry_is_any_iso_time_that_is_still_to_come(gateway):
    for expires in ("2099-01-01", "2099-01-01T10:00", "2099-01-01T10:00:00.000Z"):
        made = await gateway.post(
            "/api/tokens", name=expires[-3:].strip(":-"), role="reader", expires=expires
        )
        assert made["expires"].startswith("2099-01-01T")
    for expires in ("2001-01-01", "next week", "0001-01-01", "01/02/2099"):
        reply = await gateway.post("/api/tokens", name="late", role="reader", expires=expires)
        assert "expires" in reply.refused(400, "invalid")
