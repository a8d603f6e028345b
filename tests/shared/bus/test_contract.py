"""What both transports promise."""

import asyncio
import random

import pytest

from tests.support.waiting import eventually
from verger.shared.bus.chunking import PART_BYTES
from verger.shared.bus.transport import UnreachableError

PREFIX = "verger.owner.triage"
SUBJECT = f"{PREFIX}.notes.Ask"
EVENT = "verger.events.notes.file.written"


async def reverse(subject, payload):
    return payload[::-1]


@pytest.mark.parametrize(
    "size", [0, 1, PART_BYTES, PART_BYTES + 1, 2 * PART_BYTES, 1024**2 + 1, 70 * 1024**2]
)
async def test_a_payload_of_any_size_goes_there_and_back(ends, size):
    caller, service = ends
    await service.respond(PREFIX, reverse)
    payload = random.Random(size).randbytes(size)
    assert await caller.request(SUBJECT, payload, 60) == payload[::-1]


async def test_requests_in_flight_together_each_get_their_own_reply(ends):
    caller, service = ends
    await service.respond(PREFIX, reverse)
    payloads = [
        random.Random(n).randbytes(3 * PART_BYTES if n % 20 == 0 else n) for n in range(200)
    ]
    replies = await asyncio.gather(*(caller.request(SUBJECT, each, 60) for each in payloads))
    assert replies == [each[::-1] for each in payloads]


async def test_the_responder_is_told_the_subject(ends):
    caller, service = ends

    async def tell(subject, payload):
        return subject.encode()

    await service.respond(PREFIX, tell)
    assert await caller.request(SUBJECT, b"", 60) == SUBJECT.encode()


async def test_a_subject_that_no_one_answers_is_unreachable(ends):
    caller, service = ends
    await service.respond("verger.agent.triage", reverse)
    for payload in (b"", bytes(2 * PART_BYTES)):
        with pytest.raises(UnreachableError):
            await caller.request(SUBJECT, payload, 600)


async def test_a_closed_service_is_unreachable(ends):
    caller, service = ends
    await service.respond(PREFIX, reverse)
    await service.close()

    async def is_unreachable():
        try:
            await caller.request(SUBJECT, b"", 600)
        except (TimeoutError, UnreachableError) as error:
            return isinstance(error, UnreachableError)

    assert await eventually(is_unreachable)


async def test_a_slow_request_holds_up_no_other_and_goes_on_after_its_timeout(ends):
    caller, service = ends
    release, finished = asyncio.Event(), []

    async def answer(subject, payload):
        if payload == b"slow":
            await release.wait()
        finished.append(payload)
        return payload

    await service.respond(PREFIX, answer)
    with pytest.raises(TimeoutError):
        await caller.request(SUBJECT, b"slow", 0.05)
    assert await caller.request(SUBJECT, b"quick", 60) == b"quick"
    release.set()
    await eventually(lambda: finished == [b"quick", b"slow"])


async def test_every_listener_hears_later_events_whole_and_in_order(ends):
    listener, publisher = ends
    await publisher.publish(EVENT, b"earlier", "earlier")
    first, second = [], []
    await listener.subscribe(first.append)
    await publisher.subscribe(second.append)
    events = [b"%d" % n for n in range(50)]
    events.insert(25, random.Random(0).randbytes(3 * 1024**2))
    for number, event in enumerate(events):
        await publisher.publish(EVENT, event, str(number))
    await eventually(lambda: len(first) == len(second) == len(events))
    assert first == second == events
