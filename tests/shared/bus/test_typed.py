"""Requests and events as structs, over both transports."""

import asyncio
import time

import pytest

from tests.support.waiting import eventually
from verger.shared.access import Principal, Role
from verger.shared.bus import Bus
from verger.shared.errors import Code, VergerError
from verger.shared.messages.base import Audience, Call, Message, Ok, Read, Write
from verger.shared.messages.events import FileWritten


class Echoed(Message):
    text: str
    vault: str
    call: Call


class Echo(Read[Echoed]):
    text: str


class Fail(Read[Ok]):
    on_purpose: bool


class SlowRead(Read[Ok]):
    timeout = 0.05


class SlowWrite(Write[Ok]):
    timeout = 0.05


class AgentRead(Read[Ok]):
    audience = Audience.AGENT


async def echo(state, request: Echo, call) -> Echoed:
    return Echoed(request.text, request.vault, call)


async def fail(state, request: Fail, call) -> Ok:
    if request.on_purpose:
        raise VergerError(Code.DUPLICATE, "See https://me:hunter2@host/x.", path="a.md")
    raise KeyError("private detail")


async def slow_read(state, request: SlowRead, call) -> Ok:
    await asyncio.Event().wait()


async def slow_write(state, request: SlowWrite, call) -> Ok:
    await asyncio.Event().wait()


async def agent_read(state, request: AgentRead, call) -> Ok:
    return Ok(True)


@pytest.fixture
async def bus(ends):
    await Bus(ends[1]).serve(None, [echo, fail, slow_read, slow_write, agent_read])
    return Bus(ends[0])


async def refusal(bus, request):
    with pytest.raises(VergerError) as caught:
        await bus.ask(request, Call())
    return caught.value


async def test_the_handler_gets_the_request_the_caller_and_a_deadline(bus):
    asked = time.time()
    reply = await bus.ask(
        Echo("v1.2", "two\nlines 港"), Call(id="r1", principal=Principal("a1", "ann", Role.OWNER))
    )
    assert (reply.text, reply.vault) == ("two\nlines 港", "v1.2")
    assert (reply.call.id, reply.call.actor) == ("r1", "ann")
    assert reply.call.deadline >= asked + Echo.timeout


async def test_a_refusal_keeps_its_code_and_details_and_loses_its_secrets(bus):
    error = await refusal(bus, Fail("notes", on_purpose=True))
    assert (error.code, error.details) == (Code.DUPLICATE, {"path": "a.md"})
    assert error.message == "See https://[redacted]@host/x."


async def test_a_fault_in_a_handler_tells_the_caller_nothing_of_it(bus):
    error = await refusal(bus, Fail("notes", on_purpose=False))
    assert error.code == Code.INTERNAL
    assert "private" not in error.message


async def test_silence_leaves_only_a_writes_outcome_unknown(bus):
    assert (await refusal(bus, SlowRead("notes"))).code == Code.UNAVAILABLE
    assert (await refusal(bus, SlowWrite("notes"))).code == Code.OUTCOME_UNKNOWN


async def test_a_write_that_no_one_received_is_known_not_to_have_happened(ends):
    class Patient(Write[Ok]):
        pass

    assert (await refusal(Bus(ends[0]), Patient("notes"))).code == Code.UNAVAILABLE


@pytest.mark.parametrize("vault", ["a b", "*", ">", "x\r\nPUB y 0", "", "v" * 5000])
async def test_a_vault_id_cannot_alter_the_subject(bus, vault):
    assert (await refusal(bus, Echo(vault, ""))).code == Code.NOT_FOUND
    assert (await bus.ask(Echo("notes", "still here"), Call())).text == "still here"


async def test_an_owners_request_is_not_answered_on_the_agents_subject(bus, ends):
    payload = b'{}\n{"vault": "notes", "text": ""}'
    assert b'"forbidden"' in await ends[0].request("verger.agent.indexer.notes.Echo", payload, 60)


async def test_a_failing_listener_keeps_no_event_from_the_others(ends):
    heard = []
    await Bus(ends[0]).subscribe(lambda event: 1 / 0)
    await Bus(ends[0]).subscribe(heard.append)
    events = [FileWritten(path, "save", actor="ann", vault="v1.2") for path in ("a.md", "b.md")]
    for event in events:
        await Bus(ends[1]).publish(event)
    await eventually(lambda: heard == events)
