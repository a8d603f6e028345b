"""Iterates over a whole vault in batches, so that other requests are answered meanwhile."""

import asyncio
import heapq
from collections.abc import AsyncIterator, Callable, Iterable
from typing import Any, TypeVar

T = TypeVar("T")

_RUN = 10_000


async def yielding_batches(items: Iterable[T], size: int = 1000) -> AsyncIterator[list[T]]:
    """Yield slices of a copy. The catalog may change between slices, so look paths up again."""
    copy = list(items)
    for start in range(0, len(copy), size):
        if start:
            # A request takes several turns of the loop, and `sleep(0)` would give it only one.
            await asyncio.sleep(0.001)
        yield copy[start : start + size]


def sorted_in_steps(paths: list[str], order: Callable[[str], Any] = str) -> list[str]:
    """Sort, for a thread. One sort of a large vault would hold the GIL for a tenth of a second."""
    runs = [sorted(paths[at : at + _RUN], key=order) for at in range(0, len(paths), _RUN)]
    return list(heapq.merge(*runs, key=order))
