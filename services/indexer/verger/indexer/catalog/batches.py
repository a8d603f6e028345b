"""Going through a whole vault while other requests are still answered."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from typing import TypeVar

T = TypeVar("T")


async def yielding_batches(items: Iterable[T], size: int = 1000) -> AsyncIterator[list[T]]:
    """Slices of a copy. The catalog may change between two, so look paths up with `get`."""
    copy = list(items)
    for start in range(0, len(copy), size):
        if start:
            await asyncio.sleep(0)
        yield copy[start : start + size]
