"""The recent events, in one bounded buffer that all streams read."""

import asyncio
from collections import deque
from itertools import islice
from typing import NamedTuple

import msgspec

from verger.shared import limits
from verger.shared.messages.events import Event, Resync

EVERY_VAULT = "all"
BUFFER_BYTES = 2 * limits.MB


class Item(NamedTuple):
    id: str
    vault: str
    kind: type[Event]
    frame: bytes


def frame(event: Event, id: str) -> bytes:
    head = f"id: {id}\nevent: {event.type}\ndata: "
    return head.encode() + msgspec.json.encode(event) + b"\n\n"


class Feed:
    """The newest events. A stream keeps only a position, so a slow one costs no memory."""

    def __init__(self) -> None:
        self.end = 0
        """The position after the newest event."""
        self._items: deque[Item] = deque()
        self._positions: dict[str, int] = {}
        self._bytes = 0
        self._grown = asyncio.Event()
        self.mark_gap()

    @property
    def newest_id(self) -> str:
        return self._items[-1].id

    def add(self, event: Event) -> None:
        if event.id in self._positions:
            return
        item = Item(event.id, event.vault, type(event), frame(event, event.id))
        while self._items and self._bytes + len(item.frame) > BUFFER_BYTES:
            oldest = self._items.popleft()
            self._bytes -= len(oldest.frame)
            del self._positions[oldest.id]
        self._items.append(item)
        self._bytes += len(item.frame)
        self.end = self._positions[item.id] = self.end + 1
        self._grown.set()
        self._grown.clear()

    def mark_gap(self) -> None:
        """Tell every stream that events may have been missed."""
        self.add(Resync(vault=EVERY_VAULT))

    def position_after(self, id: str) -> int | None:
        return self._positions.get(id)

    def since(self, position: int) -> list[Item] | None:
        """The events from a position on, or None if some of them have left the buffer."""
        count = self.end - position
        if count > len(self._items):
            return None
        return list(islice(reversed(self._items), count))[::-1]

    async def wait_past(self, position: int) -> None:
        while self.end <= position:
            await self._grown.wait()
