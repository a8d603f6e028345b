"""Publishing the ledger's events, in order and at least once, off the path of any write."""

import asyncio

import structlog

from verger.shared.bus import Bus
from verger.shared.errors import VergerError
from verger.shared.messages.events import Event
from verger.triage.ledger.ledger import Ledger

_RETRY_SECONDS = 1
_REPLY_SECONDS = 0.005
"""The time that the write which woke the outbox gets to send its reply first."""
_REST_SECONDS = 0.025
"""The pause after a batch, which gathers a burst of writes into few batches."""

log = structlog.get_logger()


class Outbox:
    def __init__(self, ledger: Ledger, bus: Bus) -> None:
        self._ledger, self._bus = ledger, bus
        self._posted = asyncio.Event()

    async def announce(self, *events: Event) -> None:
        """Publish events that belong to no entry, after all that came before them."""
        await asyncio.to_thread(self._ledger.enqueue_events, events)
        self.wake()

    def wake(self) -> None:
        self._posted.set()

    async def deliver(self) -> None:
        while True:
            self._posted.clear()
            try:
                await self.flush()
            except VergerError as error:
                log.warning("events are waiting", reason=error.message)
                await asyncio.sleep(_RETRY_SECONDS)
            else:
                await asyncio.sleep(_REST_SECONDS)
                await self._posted.wait()
                await asyncio.sleep(_REPLY_SECONDS)

    async def flush(self) -> None:
        while ready := await asyncio.to_thread(self._ledger.events.ready):
            for event in ready.values():
                await self._bus.publish(event)
            await asyncio.to_thread(self._ledger.events.remove, ready)
