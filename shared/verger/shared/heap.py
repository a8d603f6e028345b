"""Reduces the memory use and the collector's pauses of a process that holds large indexes."""

import ctypes
import gc
import sys

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8

# Only glibc has these, and only glibc holds on to the tens of megabytes that indexing frees.
_libc = ctypes.CDLL(None) if sys.platform == "linux" else None
_is_glibc = hasattr(_libc, "malloc_trim")


def share_one_heap() -> None:
    """Make all threads share one malloc arena, to waste less. Call it before any thread starts."""
    if _libc and _is_glibc:
        _libc.mallopt(_M_ARENA_MAX, 1)


def keep_large_blocks_apart() -> None:
    """Give each block of a megabyte or more back to the system as soon as it is freed.

    Otherwise each commit of a search index leaves 20 MB of free heap. It does not suit a process
    that runs the embedding model, which would take three times as long over a long passage.
    """
    if _libc and _is_glibc:
        _libc.mallopt(_M_MMAP_THRESHOLD, 1 << 20)
        _libc.mallopt(_M_TRIM_THRESHOLD, 8 << 20)


def collect_less_often() -> None:
    """Spare a start and a mount most runs of the cycle collector, which find next to nothing."""
    gc.set_threshold(10_000)


def release_memory() -> None:
    """Give freed memory back to the system."""
    if _libc and _is_glibc:
        _libc.malloc_trim(0)


def freeze_heap() -> None:
    """Hide what is now alive from the cycle collector, which would pause for a second over
    100,000 notes. Objects are still freed when nothing refers to them.
    """
    gc.collect(1)
    gc.freeze()
