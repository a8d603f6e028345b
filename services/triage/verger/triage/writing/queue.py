"""The order in which writes get a vault: one at a time, and people before agents."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from verger.shared import limits
from verger.shared.access import Role
from verger.shared.errors import Code, VergerError
from verger.shared.messages.base import Call


class WriteQueue:
    """Agents first queue among themselves, so at most one of them is ever ahead of a person."""

    def __init__(self) -> None:
        self._write_lock, self._agents_lock = asyncio.Lock(), asyncio.Lock()
        self._queued: Counter[bool] = Counter()
        """By whether the caller is an agent. Each kind has its own limit."""

    def __len__(self) -> int:
        return self._queued.total()

    @asynccontextmanager
    async def turn(self, vault: str, call: Call) -> AsyncIterator[None]:
        """Wait for the write lock, but no longer than the caller waits."""
        is_agent = call.principal.role is Role.AGENT
        if self._queued[is_agent] >= limits.QUEUED_WRITES:
            raise VergerError(
                Code.LIMIT_REACHED,
                f"{limits.QUEUED_WRITES} writes are waiting for vault '{vault}'. Try again soon.",
            )
        self._queued[is_agent] += 1
        try:
            async with AsyncExitStack() as held:
                async with _until_deadline(vault, call):
                    if is_agent:
                        await held.enter_async_context(self._agents_lock)
                    await held.enter_async_context(self._write_lock)
                yield
        finally:
            self._queued[is_agent] -= 1


@asynccontextmanager
async def _until_deadline(vault: str, call: Call) -> AsyncIterator[None]:
    seconds = call.deadline - time.time() if call.deadline else None
    try:
        if seconds is not None and seconds <= 0:
            raise TimeoutError
        async with asyncio.timeout(seconds):
            yield
    except TimeoutError:
        raise VergerError(
            Code.UNAVAILABLE, f"Vault '{vault}' was busy, and nothing was written. Try again."
        ) from None
