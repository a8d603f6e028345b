import asyncio

from tests.support.waiting import eventually
from verger.indexer.change_events import ChangeEvents
from verger.shared.bus import Bus
from verger.shared.bus.memory import MemoryTransport
from verger.shared.bus.transport import UnreachableError
from verger.shared.messages.events import Change


class Flaky(MemoryTransport):
    is_down = True
    refusals = 0

    async def publish(self, subject, payload, id):
        if self.is_down:
            self.refusals += 1
            raise UnreachableError(subject)
        await super().publish(subject, payload, id)


async def heard_after_an_outage(batches):
    transport, heard = Flaky(), []
    await Bus(transport).subscribe(heard.append)
    events = ChangeEvents(Bus(transport))
    publishing = asyncio.create_task(events.keep_publishing())
    for paths in [*batches, ["last"]]:
        events.changed("notes", [Change(path, "added") for path in paths])
    await eventually(lambda: transport.refusals)
    transport.is_down = False
    await eventually(lambda: heard and "last" in repr(heard[-1]))
    publishing.cancel()
    return heard


async def test_changes_outlast_a_bus_outage_in_order_and_in_bounded_events():
    paths = [f"{number}.md" for number in range(1000)]
    heard = await heard_after_an_outage([paths])
    assert [change.path for event in heard for change in event.changes] == [*paths, "last"]
    assert max(len(event.changes) for event in heard) <= 400


async def test_too_long_a_backlog_becomes_a_resync():
    heard = await heard_after_an_outage([[f"{number}.md"] for number in range(950)])
    assert heard[0].type == "resync"
    assert len(heard) <= 200
