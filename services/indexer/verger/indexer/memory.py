"""Giving freed memory back to the system."""

import ctypes
import sys

# Only glibc has it, and only glibc holds on to the tens of megabytes that indexing frees.
_trim = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None


def release_memory() -> None:
    if _trim:
        _trim(0)
