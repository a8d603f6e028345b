"""One request and its reply over NATS, however large either is.

A payload that fits is one plain message. A larger one goes in parts, each sent when the other side
asks for it: pushed all at once, they would hold up other traffic and could overflow the server's
buffer for the receiver, which it answers by closing the connection.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterator

from nats.aio.msg import Msg

Headers = dict[str, str] | None
Post = Callable[[bytes, Headers], Awaitable[None]]

PART_BYTES = 512 * 1024
"""Half of what a NATS message may hold by default, headers included."""

MORE = {"Verger-Signal": "more"}
PROBE = {"Verger-Signal": "probe"}
"""Asks about a slow request. The answer is IN_PROGRESS or LOST."""
IN_PROGRESS = {"Verger-Signal": "in-progress"}
LOST = {"Verger-Signal": "lost"}

_PART = "Verger-Part"
_STALL_SECONDS = 30


class ChunkedRequest:
    """One side of a request. If it breaks off, its calls raise TimeoutError."""

    def __init__(self, subject: str, post: Post) -> None:
        self.subject, self.post = subject, post
        self.silent_beats = 0
        """How many of the caller's heartbeats have passed since the other side last spoke."""
        self.may_have_arrived = False
        """Whether "no responder" could be the answer to something later than the request."""
        self._received: asyncio.Queue[Msg | Exception] = asyncio.Queue()

    def on_message(self, message: Msg | Exception) -> None:
        self.silent_beats, self.may_have_arrived = 0, True
        if isinstance(message, Exception) or message.headers not in (PROBE, IN_PROGRESS):
            self._received.put_nowait(message)

    async def send(self, payload: bytes) -> None:
        for number, (part, headers) in enumerate(split(payload)):
            if number:
                await self._next_unless_stalled()
            await self.post(part, headers)

    async def receive(self) -> bytes:
        message = await self._next()
        if not message.headers:
            return message.data
        parts: list[bytes] = []
        while not add_part(parts, message):
            await self.post(b"", MORE)
            message = await self._next_unless_stalled()
        # A large join of bytes lets go of the GIL.
        return await asyncio.to_thread(b"".join, parts)

    async def _next(self) -> Msg:
        message = await self._received.get()
        if isinstance(message, Exception):
            raise message
        return message

    async def _next_unless_stalled(self) -> Msg:
        async with asyncio.timeout(_STALL_SECONDS):
            return await self._next()


def split(payload: bytes) -> Iterator[tuple[bytes, Headers]]:
    if len(payload) <= PART_BYTES:
        yield payload, None
        return
    for start in range(0, len(payload), PART_BYTES):
        yield payload[start : start + PART_BYTES], {_PART: f"{start}/{len(payload)}"}


def add_part(parts: list[bytes], message: Msg) -> bool:
    """Add a message's part, and tell whether that was the last."""
    start, total = _offset_and_total(message)
    if start != sum(map(len, parts)):
        raise TimeoutError("a part of the payload went missing")
    parts.append(message.data)
    return start + len(message.data) >= total


def is_first_part(message: Msg) -> bool:
    """Whether the message is a whole payload or its first part."""
    return message.headers not in (MORE, PROBE) and _offset_and_total(message)[0] == 0


def _offset_and_total(message: Msg) -> tuple[int, int]:
    start, _, total = (message.headers or {}).get(_PART, "0/0").partition("/")
    return int(start), int(total)
