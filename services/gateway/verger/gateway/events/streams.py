"""The open event streams: counting them, and ending those whose token or client has gone."""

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
    async def hold(self, is_allowed: Callable[[], bool]) -> AsyncIterator[None]:
        """Count a stream as open. If it is ended from outside, the block raises TimeoutError."""
        if self.count() >= limits.EVENT_STREAMS:
            raise VergerError(
                Code.LIMIT_REACHED,
                f"{limits.EVENT_STREAMS} event streams are open. Close one, or subscribe on NATS.",
            )
        async with asyncio.timeout(None) as scope:
            self._open[scope] = is_allowed
            try:
                yield
            finally:
                self._open.pop(scope, None)

    def recheck(self) -> None:
        """End the streams whose client has gone, or whose token is no longer valid."""
        self._end([scope for scope, is_allowed in self._open.items() if not is_allowed()])

    def close(self) -> None:
        self._end(list(self._open))

    def _end(self, scopes: list[asyncio.Timeout]) -> None:
        for scope in scopes:
            del self._open[scope]
            scope.reschedule(0)
