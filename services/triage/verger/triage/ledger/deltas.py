"""Compressing a file's bytes, whole or as the difference from an earlier version."""

import struct
from collections.abc import Callable

import zstandard

_LEVEL = 3
_UNCHANGED_ENDS = struct.Struct("<QQ")


def compress(content: bytes) -> bytes:
    return zstandard.compress(content, _LEVEL)


def decompress(data: bytes) -> bytes:
    return zstandard.decompress(data)


def make_delta(base: bytes, content: bytes) -> bytes:
    """Encode the lengths of the unchanged start and end, then the middle with zstd.

    The base's middle is zstd's dictionary. Leaving the ends out keeps an append to a long note
    as cheap as one to a short note.
    """
    view, shorter = memoryview(content), min(len(base), len(content))
    head = _longest(shorter, lambda start, end: base.startswith(view[start:end], start))
    tail = _longest(
        shorter - head,
        lambda start, end: base.startswith(
            view[len(view) - end : len(view) - start], len(base) - end
        ),
    )
    compressor = zstandard.ZstdCompressor(_LEVEL, _dictionary(base, head, tail))
    return _UNCHANGED_ENDS.pack(head, tail) + compressor.compress(view[head : len(view) - tail])


def apply_delta(base: bytes, delta: bytes) -> bytes:
    head, tail = _UNCHANGED_ENDS.unpack_from(delta)
    decompressor = zstandard.ZstdDecompressor(_dictionary(base, head, tail))
    middle = decompressor.decompress(delta[_UNCHANGED_ENDS.size :])
    return b"".join((base[:head], middle, base[len(base) - tail :]))


def _dictionary(base: bytes, head: int, tail: int) -> zstandard.ZstdCompressionDict:
    middle = base[head : len(base) - tail]
    return zstandard.ZstdCompressionDict(middle, zstandard.DICT_TYPE_RAWCONTENT)


def _longest(limit: int, matches: Callable[[int, int], bool]) -> int:
    """The greatest length up to `limit` that matches. No stretch that matched is compared again."""
    known = 0
    while known < limit:
        middle = (known + limit + 1) // 2
        known, limit = (middle, limit) if matches(known, middle) else (known, middle - 1)
    return known
