"""Publishes one vault's file changes in order, retrying while the bus is down."""

import asyncio
from collections import deque

from verger.shared.bus import Bus
from verger.shared.errors import VergerError
from verger.shared.messages.events import Change, Event, FsChanged, Resync

_CHANGES_PER_EVENT = 250
_WAITING_EVENTS = 200
_RETRY_SECONDS = 0.5


class ChangeEvents:
    """A bounded queue. When it overflows, one `resync` replaces all that waited."""

    def __init__(self, bus: Bus) -> None:
        self._bus = bus
        self._waiting: deque[Event] = deque()
        self._filled = asyncio.Event()

    def changed(self, vault: str, changes: list[Change]) -> None:
        for start in range(0, len(changes), _CHANGES_PER_EVENT):
            self._add(FsChanged(changes[start : start + _CHANGES_PER_EVENT], vault=vault))

    def resync(self, vault: str) -> None:
        self._add(Resync(vault=vault))

    async def keep_publishing(self) -> None:
        while await self._filled.wait():
            event = self._waiting.popleft()
            if not self._waiting:
                self._filled.clear()
            while True:
                try:
                    await self._bus.publish(event)
                    break
                except VergerError:
                    await asyncio.sleep(_RETRY_SECONDS)

    def _add(self, event: Event) -> None:
        if len(self._waiting) >= _WAITING_EVENTS:
            self._waiting.clear()
            event = Resync(vault=event.vault)
        self._waiting.append(event)
        self._filled.set()
