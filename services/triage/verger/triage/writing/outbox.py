"""Publishing the ledger's events, in order and at least once, off the path of any write."""

import asyncio

import msgspec
import structlog

from verger.shared.bus import Bus
from verger.shared.errors import VergerError
from verger.shared.messages.events import AnyEvent, Event
from verger.triage.ledger.ledger import Ledger, post

_RETRY_SECONDS = 1
# Lets the write that woke the outbox send its reply first, and gathers a burst into one batch.
_GATHER_SECONDS = 0.005
_READY = """
    SELECT outbox.id, event FROM outbox LEFT JOIN entries ON entries.id = entry
    WHERE state IS NOT 'pending' ORDER BY outbox.id LIMIT 500
"""

log = structlog.get_logger()
_decode = msgspec.json.Decoder(AnyEvent).decode


class Outbox:
    def __init__(self, ledger: Ledger, bus: Bus) -> None:
        self._ledger, self._bus = ledger, bus
        self._posted = asyncio.Event()

    async def announce(self, *events: Event) -> None:
        """Publish events that belong to no entry, after all that came before them."""
        await asyncio.to_thread(self._store, events)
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
                await self._posted.wait()
                await asyncio.sleep(_GATHER_SECONDS)

    async def flush(self) -> None:
        while rows := await asyncio.to_thread(self._ledger.query, _READY):
            for row in rows:
                await self._bus.publish(_decode(row["event"]))
            await asyncio.to_thread(self._forget, [row["id"] for row in rows])

    def _store(self, events: tuple[Event, ...]) -> None:
        with self._ledger.transaction() as db:
            post(db, events)

    def _forget(self, ids: list[int]) -> None:
        with self._ledger.transaction(durable=False) as db:
            db.executemany("DELETE FROM outbox WHERE id = ?", [(id,) for id in ids])
