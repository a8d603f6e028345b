"""The compose stack's NATS configuration, and the example subscriber on it."""

import asyncio
import os
import shutil
import sys
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

import pytest
from nats.aio.client import Client

from tests.support.nats import NatsServer, settle
from tests.support.waiting import eventually, free_port
from verger.shared.bus import Bus
from verger.shared.bus.chunking import PART_BYTES
from verger.shared.messages.events import Change, FsChanged

CHECKOUT = Path(__file__).parents[3]
USERS = ("gateway", "indexer", "triage", "capture", "subscriber")


@pytest.fixture
def url_of(tmp_path):
    shutil.copy(CHECKOUT / "deploy/nats.conf", tmp_path)
    lines = [f'{user.upper()}_PASSWORD: "secret-of-{user}"\n' for user in USERS]
    (tmp_path / "passwords.conf").write_text("".join(lines))
    with NatsServer(tmp_path, "-c", tmp_path / "nats.conf", "-m", str(free_port())) as server:
        yield lambda user: server.url.replace("//", f"//{user}:secret-of-{user}@")


@pytest.fixture
async def denies(url_of):
    """Whether NATS refuses a user's `publish` or `subscribe` on a subject."""
    async with AsyncExitStack() as stack:

        async def denies(user, action, subject):
            errors = []

            async def collect(error):
                errors.append(str(error))

            client = await stack.enter_async_context(Client())
            await client.connect(url_of(user), error_cb=collect)
            await getattr(client, action)(subject)
            await settle(client)
            return any("permissions violation" in error for error in errors)

        yield denies


async def test_capture_can_do_only_what_an_agent_can(denies):
    assert not await denies("capture", "publish", "verger.agent.triage.notes.AppendLog")
    assert not await denies("capture", "publish", "verger.events.notes.capture.finished")
    for subject in (
        "verger.owner.triage.notes.SaveNote",
        "verger.owner.indexer.notes.ReadNote",
        "verger.peer.indexer.notes.SweepNames",
        "verger.events.notes.file.written",
        "verger.reply.triage.a.b",
        "$JS.API.STREAM.CREATE.VERGER_EVENTS",
        "$JS.API.CONSUMER.CREATE.VERGER_EVENTS",
    ):
        assert await denies("capture", "publish", subject), subject
    for subject in (">", "verger.events.>", "verger.owner.triage.>", "verger.agent.indexer.>"):
        assert await denies("capture", "subscribe", subject), subject


async def test_the_subscriber_can_only_read_events(denies):
    assert not await denies("subscriber", "subscribe", "verger.events.>")
    for subject in (
        "verger.events.notes.file.written",
        "verger.agent.indexer.notes.ToolRead",
        "verger.owner.triage.notes.SaveNote",
        *(f"$JS.API.STREAM.{verb}.VERGER_EVENTS" for verb in ("PURGE", "DELETE", "UPDATE")),
        "$JS.API.STREAM.MSG.DELETE.VERGER_EVENTS",
    ):
        assert await denies("subscriber", "publish", subject), subject
    for subject in (">", "verger.owner.>", "verger.agent.>", "verger.peer.>"):
        assert await denies("subscriber", "subscribe", subject), subject


async def test_each_service_alone_can_read_its_replies(denies):
    for user in USERS:
        for service in USERS[:-1]:
            assert await denies(user, "subscribe", f"verger.reply.{service}.>") == (user != service)


async def test_the_indexer_cannot_call_triage(denies):
    assert await denies("indexer", "publish", "verger.owner.triage.notes.SaveNote")


@pytest.mark.parametrize(
    ("caller", "prefix"),
    [
        ("gateway", "verger.owner.capture"),
        ("gateway", "verger.owner.triage"),
        ("triage", "verger.peer.indexer"),
        ("capture", "verger.agent.indexer"),
    ],
)
async def test_a_permitted_request_goes_through_in_parts(url_of, connect, caller, prefix):
    async def echo(subject, payload):
        return payload

    await connect(url_of("indexer"))
    await (await connect(url_of(prefix.rpartition(".")[2]))).respond(prefix, echo)
    payload = bytes(3 * PART_BYTES)
    assert await (await connect(url_of(caller))).request(f"{prefix}.v.X", payload, 60) == payload


@asynccontextmanager
async def example_subscriber(url):
    process = await asyncio.create_subprocess_exec(
        sys.executable,
        CHECKOUT / "examples/subscriber.py",
        env=os.environ | {"NATS_URL": url},
        stdout=asyncio.subprocess.PIPE,
    )
    try:
        yield process.stdout
    finally:
        process.terminate()
        await process.wait()


async def test_the_example_subscriber_reacts_and_catches_up_after_being_away(url_of, connect):
    bus = Bus(await connect(url_of("indexer")))

    async def add(path):
        await bus.publish(FsChanged([Change(path, "added")], vault="v1.2"))

    async with Client() as watcher:
        await watcher.connect(url_of("subscriber"))

        async def is_acknowledged():
            consumer = await watcher.jetstream().consumer_info("VERGER_EVENTS", "example")
            return consumer.num_ack_pending == 0

        async with example_subscriber(url_of("subscriber")) as output:
            for path in ("first.md", "live.md"):
                await add(path)
                assert await output.readline() == f"v1.2 added {path}\n".encode()
            await eventually(is_acknowledged)

    await add("missed.md")
    async with example_subscriber(url_of("subscriber")) as output:
        assert await output.readline() == b"v1.2 added missed.md\n"
