import asyncio
from contextlib import asynccontextmanager

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from tests.cli.shell import Shell
from tests.support.server import in_process, make_env, make_settings
from tests.support.waiting import eventually
from verger.shared import limits


@asynccontextmanager
async def receiver():
    """A server with three targets: `/ok` keeps what it gets, `/no` refuses, `/dead` hangs."""
    received, released = [], asyncio.Event()

    async def answer(request):
        if request.path == "/ok":
            received.append(await request.json())
        elif request.path == "/dead":
            await released.wait()
        return web.Response(status=401 if request.path == "/no" else 200)

    app = web.Application()
    app.router.add_post("/{target}", answer)
    async with TestServer(app) as server:
        yield f"json://me:s3cret@127.0.0.1:{server.port}", received, released


@pytest.fixture(autouse=True)
def short_batches(monkeypatch):
    monkeypatch.setattr(limits, "NOTIFY_BATCH_SECONDS", 0.5)


async def test_proposals_and_failures_are_sent_with_links_and_no_text(tmp_path):
    async with receiver() as (url, received, released):
        more = {"public_url": "https://notes.example", "model": "m", "model_url": "no-scheme"}
        settings = make_settings(tmp_path, notify=f"{url}/dead  {url}/ok", **more)
        async with in_process(settings) as server:
            vault = await server.create_vault("notes")
            await asyncio.gather(*(vault.propose(f"walrus-{name}") for name in ("ada", "bo", "cy")))
            await eventually(lambda: received)
            (await vault.post("/capture", text="Walrus rang.")).refused(502, "model_failed")
            remote = {"enabled": True, "remoteUrl": str(tmp_path / "walrus.git")}
            await server.post("/api/vaults/update", id="notes", vaultGit=remote, syncEvery=1)
            await eventually(lambda: "timed sync" in received[-1]["message"])
            released.set()
    link = "https://notes.example/?tab={}&vault=notes"
    assert [line for each in received for line in each["message"].splitlines()] == [
        f"notes: 3 new proposals to review. {link.format('inbox')}",
        f"notes: 1 capture failed. {link.format('runs')}",
        f"notes: 1 timed sync failed. {link.format('doctor')}",
    ]
    assert "walrus" not in str(received).lower()


async def test_a_proposed_edit_alone_is_sent(tmp_path):
    edit = {"note": "ada", "old": "Leeds", "new": "York", "reason": "She moved."}
    async with receiver() as (url, received, _):
        settings = make_settings(tmp_path, notify=f"{url}/ok")
        async with in_process(settings) as server:
            vault = await server.create_vault("notes", {"people/ada.md": "Lives in Leeds.\n"})
            await vault.post("/tool", command="propose_edit", **edit)
            await eventually(lambda: received)
    assert [each["title"] for each in received] == ["Verger: 1 new proposal to review"]


async def test_a_batch_that_is_open_when_the_server_stops_is_sent(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "NOTIFY_BATCH_SECONDS", 600)
    async with receiver() as (url, received, _):
        async with in_process(make_settings(tmp_path, notify=f"{url}/ok")) as server:
            await (await server.create_vault("notes")).propose("ada")
            await eventually(lambda: any(e.type == "inbox.proposed" for e in server.events))
        assert [each["title"] for each in received] == ["Verger: 1 new proposal to review"]


async def test_the_test_command_tells_how_each_address_fared_and_shows_none(tmp_path):
    async with receiver() as (url, received, _):
        shell = Shell(make_env(tmp_path, notify=f"{url}/ok nonsense://s3cret {url}/no"))
        async with in_process(shell.settings) as server:
            reply = await server.post("/api/notify/test")
            told = await asyncio.to_thread(shell.run, "notify test")
    assert [each["sent"] for each in reply["deliveries"]] == [True, False, False]
    assert (told.exit_code, "URL 1 (JSON): sent." in told.stdout) == (1, True)
    assert "401" in reply["deliveries"][2]["problem"]
    assert b"s3cret" not in reply.body
    assert [each["title"] for each in received] == ["Verger: a test"] * 2


async def test_with_no_address_the_test_says_how_to_set_one(server):
    assert "VERGER_NOTIFY" in (await server.post("/api/notify/test")).refused(400, "invalid")
