"""Iterates over a whole vault in batches, so that other requests are answered meanwhile."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from typing import TypeVar

T = TypeVar("T")


async def yielding_batches(items: Iterable[T], size: int = 1000) -> AsyncIterator[list[T]]:
    """Yield slices of a copy. The catalog may change between slices, so look paths up again."""
    copy = list(items)
    for start in range(0, len(copy), size):
        if start:
            await asyncio.sleep(0)
        yield copy[start : start + size]
