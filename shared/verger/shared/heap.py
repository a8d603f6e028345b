"""Keeping a process that holds large indexes small, and its pauses short."""

import ctypes
import gc
import sys

_M_ARENA_MAX = -8

# Only glibc has these, and only glibc holds on to the tens of megabytes that indexing frees.
_libc = ctypes.CDLL(None) if sys.platform == "linux" else None
_is_glibc = hasattr(_libc, "malloc_trim")


def share_one_heap() -> None:
    """Call it before any thread starts: each would get a heap, and keep what it had freed."""
    if _libc and _is_glibc:
        _libc.mallopt(_M_ARENA_MAX, 1)


def release_memory() -> None:
    if _libc and _is_glibc:
        _libc.malloc_trim(0)


def freeze_heap() -> None:
    """Hide what is now alive from the cycle collector, which would pause for a second over
    100,000 notes. Objects are still freed when nothing refers to them.
    """
    gc.collect(1)
    gc.freeze()
