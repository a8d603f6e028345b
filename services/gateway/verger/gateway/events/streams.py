"""The open event streams: how many there may be, and how each is ended from outside."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from verger.shared import limits
from verger.shared.errors import Code, VergerError


class Streams:
    def __init__(self) -> None:
        self._open: dict[asyncio.Timeout, Callable[[], bool]] = {}

    def count(self) -> int:
        self.recheck()
        return len(self._open)

    @asynccontextmanager
    async def hold(self, may_go_on: Callable[[], bool]) -> AsyncIterator[None]:
        """Take a place. The block raises TimeoutError, wherever it waits, when it is ended."""
        if self.count() >= limits.EVENT_STREAMS:
            raise VergerError(
                Code.LIMIT_REACHED,
                f"{limits.EVENT_STREAMS} event streams are open. Close one, or subscribe on NATS.",
            )
        async with asyncio.timeout(None) as scope:
            self._open[scope] = may_go_on
            try:
                yield
            finally:
                self._open.pop(scope, None)

    def recheck(self) -> None:
        """End the streams whose client has gone, or is no longer let in."""
        self._end([scope for scope, may_go_on in self._open.items() if not may_go_on()])

    def close(self) -> None:
        self._end(list(self._open))

    def _end(self, scopes: list[asyncio.Timeout]) -> None:
        for scope in scopes:
            del self._open[scope]
            scope.reschedule(0)
