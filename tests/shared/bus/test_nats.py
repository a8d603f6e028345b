"""What only NATS can get wrong."""

import asyncio
from contextlib import suppress

import pytest
from nats.aio.client import Client

from tests.support.nats import NatsServer, settle
from tests.support.waiting import eventually
from verger.shared.bus.transport import UnreachableError
from verger.shared.errors import VergerError

PREFIX = "verger.owner.triage"
SUBJECT = f"{PREFIX}.notes.Ask"
EVENT = "verger.events.notes.file.written"
FOR_EVER = 3600
"""Past the test's own time limit: a request that waits this out fails the test."""


class Service:
    def __init__(self):
        self.heard = []
        self.release = asyncio.Event()

    async def __call__(self, subject, payload):
        self.heard.append(payload)
        if payload == b"slow":
            await self.release.wait()
        return payload


@pytest.fixture
async def plain(nats):
    async with Client() as client:
        await client.connect(nats.url)
        yield client


async def start_slow_request(caller, service):
    request = asyncio.create_task(caller.request(SUBJECT, b"slow", FOR_EVER))
    await eventually(lambda: b"slow" in service.heard)
    return request


async def test_connecting_waits_for_a_server_that_starts_later(tmp_path, connect):
    server = NatsServer(tmp_path)
    connecting = asyncio.create_task(connect(server.url))
    await asyncio.wait([connecting], timeout=0.3)
    assert not connecting.done()
    with server:
        await (await connecting).publish(EVENT, b"{}", "1")


@pytest.mark.parametrize(("stop", "start"), [("kill", "start"), ("pause", "resume")])
async def test_an_outage_fails_requests_and_none_is_delivered_after_it(nats, connect, stop, start):
    transport, service, gaps, events = await connect(nats.url), Service(), [], []
    await transport.respond(PREFIX, service)
    await transport.subscribe(events.append)
    transport.on_reconnect(lambda: gaps.append(True))
    in_flight = await start_slow_request(transport, service)

    getattr(nats, stop)()
    with pytest.raises(TimeoutError):
        await in_flight
    with pytest.raises(UnreachableError):
        await transport.request(SUBJECT, b"during", FOR_EVER)
    with pytest.raises(UnreachableError):
        await transport.publish(EVENT, b"during", "1")

    getattr(nats, start)()
    await eventually(lambda: gaps)
    assert await transport.request(SUBJECT, b"after", FOR_EVER) == b"after"
    await transport.publish(EVENT, b"after", "2")
    assert service.heard == [b"slow", b"after"]
    assert await eventually(lambda: events) == [b"after"]


@pytest.mark.parametrize("replaced", [False, True])
async def test_a_request_in_hand_fails_when_its_service_dies(nats, connect, replaced):
    caller, dying, service = await connect(nats.url), await connect(nats.url), Service()
    await dying.respond(PREFIX, service)
    in_flight = await start_slow_request(caller, service)
    await dying.close()
    if replaced:
        await (await connect(nats.url)).respond(PREFIX, service)
    with pytest.raises(TimeoutError):
        await in_flight
    assert service.heard == [b"slow"]


async def test_a_slow_service_is_probed_and_still_answers_once(nats, connect, plain):
    transport, service = await connect(nats.url), Service()
    await transport.respond(PREFIX, service)
    traffic = await plain.subscribe(SUBJECT)
    await settle(plain)
    in_flight = await start_slow_request(transport, service)
    await eventually(lambda: traffic.pending_msgs > 1)
    service.release.set()
    assert await in_flight == b"slow"
    assert service.heard == [b"slow"]


async def test_a_frozen_service_is_left_alone_until_it_speaks_and_a_slow_one_is_not(
    nats, connect, plain
):
    transport, service = await connect(nats.url), Service()
    await transport.respond(PREFIX, service)
    slow = await start_slow_request(transport, service)
    frozen = await plain.subscribe("verger.*.indexer.>")
    await settle(plain)

    with pytest.raises(TimeoutError):
        await transport.request("verger.owner.indexer.notes.Ask", b"", FOR_EVER)
    with pytest.raises(UnreachableError):
        await transport.request("verger.agent.indexer.notes.Ask", b"", FOR_EVER)
    service.release.set()
    assert await slow == b"slow"

    await (await frozen.next_msg()).respond(b"late")
    await frozen.unsubscribe()
    await settle(plain)
    await transport.respond("verger.agent.indexer", service)
    assert await transport.request("verger.agent.indexer.notes.Ask", b"ok", FOR_EVER) == b"ok"


async def test_a_huge_subject_leaves_the_connection_open(nats, connect):
    transport = await connect(nats.url)
    await transport.respond(PREFIX, Service())
    with pytest.raises(UnreachableError):
        await transport.request(f"{PREFIX}.{'v' * 5000}.Ask", b"", FOR_EVER)
    assert await transport.request(SUBJECT, b"next", FOR_EVER) == b"next"


async def test_a_service_replies_nowhere_but_to_a_reply_subject(nats, connect, plain):
    transport, service = await connect(nats.url), Service()
    await transport.respond(PREFIX, service)
    await plain.publish(SUBJECT, b"misdirected", reply=EVENT)
    await settle(plain)
    await transport.request(SUBJECT, b"proper", FOR_EVER)
    assert service.heard == [b"proper"]


async def test_the_stream_keeps_each_event_once_for_thirty_days(nats, connect, plain):
    transport = await connect(nats.url)
    for id in ("1", "2", "1"):
        await transport.publish(EVENT, b"{}", id)
    stream = await plain.jetstream().stream_info("VERGER_EVENTS")
    assert (stream.state.messages, stream.config.max_age) == (2, 30 * 86400)


async def test_a_stream_that_its_owner_tuned_stays_so(nats, connect, plain):
    streams = plain.jetstream()
    await streams.add_stream(name="VERGER_EVENTS", subjects=["verger.events.>"], max_age=3600)
    await (await connect(nats.url)).publish(EVENT, b"{}", "1")
    assert (await streams.stream_info("VERGER_EVENTS")).config.max_age == 3600


async def test_a_deleted_stream_is_made_again(nats, connect, plain):
    transport = await connect(nats.url)
    await plain.jetstream().delete_stream("VERGER_EVENTS")
    with suppress(UnreachableError):
        await transport.publish(EVENT, b"{}", "1")
    await transport.publish(EVENT, b"{}", "1")
    assert (await plain.jetstream().stream_info("VERGER_EVENTS")).state.messages == 1


async def test_the_password_comes_from_a_file_and_a_wrong_one_is_refused(tmp_path, connect):
    file = tmp_path / "password"
    with NatsServer(tmp_path, "-js", "--user", "ann", "--pass", "open-sesame") as server:
        url = server.url.replace("//", "//ann@")
        with pytest.raises(VergerError, match="No such file"):
            await connect(url, file)
        file.write_text("wrong")
        with pytest.raises(VergerError, match="Authorization"):
            await connect(url, file)
        file.write_text("open-sesame\n")
        await (await connect(url, file)).publish(EVENT, b"{}", "1")
        await (await connect(url.replace("@", ":open-sesame@"))).publish(EVENT, b"{}", "2")


async def test_a_server_without_jetstream_is_refused(tmp_path, connect):
    with NatsServer(tmp_path, "--name", "bare") as server, pytest.raises(VergerError) as caught:
        await connect(server.url)
    assert "--jetstream" in caught.value.message


@pytest.mark.parametrize("url", ["http://127.0.0.1", "nats://127.0.0.1:port", "nats://["])
async def test_a_malformed_url_is_refused(connect, url):
    with pytest.raises(VergerError, match="VERGER_NATS_URL"):
        await connect(url)
