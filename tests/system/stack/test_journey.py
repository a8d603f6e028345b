"""One owner's first day, the same under each way of running Verger."""

import asyncio
import json
from contextlib import AsyncExitStack, asynccontextmanager

import nats
import pytest

from tests.support.nats import nats_server
from tests.support.server import make_env, served
from tests.support.stack import COMPOSE, composed
from tests.support.waiting import eventually


@pytest.fixture(params=["serve", "serve-nats", pytest.param("compose", marks=COMPOSE)])
async def deployment(request, tmp_path):
    """The server, and the URL of its NATS if it has one."""
    async with AsyncExitStack() as stack:
        if request.param == "compose":
            server = await stack.enter_async_context(composed(tmp_path))
            yield server, server.stack.nats_url()
        elif request.param == "serve-nats":
            url = stack.enter_context(nats_server(tmp_path / "nats"))
            yield await stack.enter_async_context(served(make_env(tmp_path, nats_url=url))), url
        else:
            yield await stack.enter_async_context(served(make_env(tmp_path))), None


@asynccontextmanager
async def following(server):
    """A list that fills with the server-sent events."""
    events = []
    headers = {"Authorization": f"Bearer {server.token}"}
    async with server.http.get(f"{server.url}/api/events", headers=headers) as response:

        async def collect():
            async for line in response.content:
                if line.startswith(b"data:"):
                    events.append(json.loads(line[5:]))  # noqa: PERF401 - it never ends

        collecting = asyncio.create_task(collect())
        yield events
        collecting.cancel()


async def stored_events(url):
    """What a subscriber that was away all along finds in NATS."""
    async with await nats.connect(url) as client:
        streams = client.jetstream()
        count = (await streams.stream_info("VERGER_EVENTS")).state.messages
        reader = await streams.pull_subscribe("verger.events.>", "late", "VERGER_EVENTS")
        return [json.loads(message.data) for message in await reader.fetch(count, timeout=60)]


def summary(events):
    facts = {(event["type"], event.get("path") or event.get("message")) for event in events}
    return facts | {(c["change"], c["path"]) for e in events for c in e.get("changes", [])}


async def test_notes_are_filed_triaged_committed_announced_and_found(deployment):
    server, nats_url = deployment
    async with following(server) as events:
        vault = await server.create_vault("notes")
        jane = await vault.file("Jane Smith", content="Runs the ferry.")
        agent = await vault.as_role("agent")
        await agent.tool("append_log", note="jane-smith", entry="Moved to the north pier.")
        wanted, unwanted = await agent.propose("tom-reed"), await agent.propose("nobody")

        accepted = await vault.post("/inbox/accept", file=wanted)
        rejected = await vault.post("/inbox/reject", file=unwanted)
        refiled = await vault.post("/refile", path=accepted["path"], name="Thomas Reed")

        assert await vault.search("north pier") == [jane]
        assert await vault.search("tom-reed") == [refiled["path"]]
        assert (await vault.get("/inbox"))["proposals"] == []

        vault.write(jane, vault.read(jane) + "\nKeeps a quokka.\n")
        vault.write("people/by-hand.md", "A zeppelin pilot.\n")
        assert await eventually(lambda: vault.search("quokka")) == [jane]
        assert await eventually(lambda: vault.search("zeppelin")) == ["people/by-hand.md"]

        *commits, _first = vault.git("log", "--format=%H").splitlines()
        assert commits == [gesture["commit"] for gesture in (refiled, rejected, accepted)]
        assert vault.git("log", "--format=%s", "-2", "HEAD~").splitlines() == [
            "vault: reject nobody",
            "vault: accept tom-reed",
        ]
        assert vault.git("ls-files", "people/*.md", "inbox/*.md") == refiled["path"]
        assert vault.git("status", "--short", refiled["path"]) == ""
        vault.git("fsck", "--strict")

        expected = {
            ("vault.mounted", None),
            ("file.written", jane),
            ("file.written", wanted),
            ("inbox.accepted", accepted["path"]),
            ("inbox.rejected", unwanted),
            ("note.refiled", refiled["path"]),
            ("vault.committed", "vault: accept tom-reed"),
            ("vault.committed", "vault: reject nobody"),
            ("modified", jane),
            ("added", "people/by-hand.md"),
        }
        await eventually(lambda: expected <= summary(events))

    if nats_url:
        assert expected <= summary(await stored_events(nats_url))
