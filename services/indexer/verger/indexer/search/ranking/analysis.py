"""The passages of parts with their words counted, which is most of a recall's work."""

import asyncio
import re
from array import array
from collections import OrderedDict
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from verger.indexer.search.parts import Part
from verger.indexer.search.passages import URL, Passage, passages
from verger.indexer.search.reader import IndexReader
from verger.indexer.search.words import PREPARED, for_index

Floats = NDArray[np.float64]

TEXT, HEADING, LABEL = range(3)
"""Where in a passage a word stands."""

_CACHED_PARTS = 300
_BYTES_ON_THE_LOOP = 100_000
"""So much text takes 5 ms in English, and 25 ms in a script without spaces."""
_LABEL = re.compile(r"[-*\s\[]*+(\w[\w .'-]{0,30}+)\**+::?[\s*]")


class Analysed(NamedTuple):
    """A part's passages, and their words as arrays."""

    passages: list[Passage]
    dates: list[str | None]
    words: NDArray[np.int64]
    """Three rows: the hash of each word, the place of its passage, and where in that it stands."""
    traits: Floats
    """Four rows: each passage's length in words, and whether it asks, is a title, has a label."""


_cache: OrderedDict[int, Analysed] = OrderedDict()
"""By the part's id, which follows from its content."""


def analysed_parts(reader: IndexReader, ids: list[int]) -> dict[int, Analysed]:
    _cache.update(_analyse_each(_not_cached(reader, ids)))
    found = {id: _cache[id] for id in ids if id in _cache}
    for id in found:
        _cache.move_to_end(id)
    while len(_cache) > _CACHED_PARTS:
        _cache.popitem(last=False)
    return found


async def analyse_ahead(reader: IndexReader, ids: list[int]) -> bool:
    """Analyse the parts in a thread, if they would hold up the loop. Returns whether it waited."""
    parts = _not_cached(reader, ids)
    if sum(len(part.text.encode()) for part in parts.values()) <= _BYTES_ON_THE_LOOP:
        return False
    _cache.update(await asyncio.to_thread(_analyse_each, parts))
    return True


def _not_cached(reader: IndexReader, ids: list[int]) -> dict[int, Part]:
    return reader.parts([id for id in ids if id not in _cache])


def _analyse_each(parts: Mapping[int, Part]) -> dict[int, Analysed]:
    return {id: _analyse(part) for id, part in parts.items()}


def _analyse(part: Part) -> Analysed:
    found = passages(part)
    groups: list[bytes] = []
    for each in found:
        label = _LABEL.match(each.text)
        groups += (
            b"".join(map(_hashed_words, (*each.intro, each.text))),
            _hashed_words(" ".join(each.headings)),
            _hashed_words(label[1]) if label else b"",
        )
    sizes = [len(each) // 8 for each in groups]
    hashes = np.frombuffer(b"".join(groups), np.int64)
    words = np.array([hashes, *np.divmod(np.repeat(np.arange(len(sizes)), sizes), 3)], np.int64)
    asks, is_title = ["?" in p.text for p in found], [p.is_title for p in found]
    traits = [sizes[TEXT::3], asks, is_title, [size > 0 for size in sizes[LABEL::3]]]
    return Analysed(found, [p.date for p in found], words, np.array(traits, np.float64))


@lru_cache(maxsize=1024)
def _hashed_words(text: str) -> bytes:
    """Remembered, as headings, labels and the lines of templates recur from note to note."""
    words = PREPARED.analyze(for_index(URL.sub("", text) if "://" in text else text))
    return array("q", list(map(hash, words))).tobytes()
