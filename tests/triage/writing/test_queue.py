import asyncio

from verger.shared import limits
from verger.shared.access import Principal, Role
from verger.shared.errors import Code
from verger.shared.messages.base import Call
from verger.triage.writing.queue import WriteQueue


async def test_a_person_waits_for_one_agent_at_most_even_if_agents_fill_the_queue(monkeypatch):
    monkeypatch.setattr(limits, "QUEUED_WRITES", 5)
    queue, order = WriteQueue(), []

    async def write(name, role):
        async with queue.turn("v", Call(principal=Principal(name, name, role))):
            await asyncio.sleep(0)
            order.append(name)

    agents = [write(f"agent {number}", Role.AGENT) for number in range(6)]
    people = [write(name, Role.OWNER) for name in ("ann", "bob")]
    outcomes = await asyncio.gather(*agents, *people, return_exceptions=True)
    assert order == ["agent 0", "ann", "bob", "agent 1", "agent 2", "agent 3", "agent 4"]
    assert outcomes[5].code == Code.LIMIT_REACHED
    assert len(queue) == 0
