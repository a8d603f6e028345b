"""The interface that the NATS and the in-memory transports both implement."""

from collections.abc import Awaitable, Callable
from typing import Protocol

EVENTS = "verger.events"

Responder = Callable[[str, bytes], Awaitable[bytes]]
"""Takes a subject and a payload, and never raises."""


class UnreachableError(Exception):
    """No one received the message, so nothing can have come of it."""


class Transport(Protocol):
    """Payloads may be of any size."""

    async def request(self, subject: str, payload: bytes, timeout: float) -> bytes:
        """Raises UnreachableError, or TimeoutError if no reply came; the responder then goes on."""

    async def respond(self, prefix: str, responder: Responder) -> None:
        """Answer every subject under a prefix of three tokens, each request in its own task."""

    async def publish(self, subject: str, payload: bytes, id: str) -> None:
        """Returns once the event is stored. Raises UnreachableError if it may not have been."""

    async def subscribe(self, listener: Callable[[bytes], None]) -> None:
        """Receive every event from now on, in order."""

    def on_reconnect(self, callback: Callable[[], None]) -> None:
        """Be told after each gap in which requests or events may have been missed."""

    async def close(self) -> None: ...
