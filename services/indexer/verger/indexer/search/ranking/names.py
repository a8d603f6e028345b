"""Finding the notes whose names stand in a text."""

import re
from collections.abc import Iterator
from functools import lru_cache

from verger.indexer.catalog.catalog import Catalog
from verger.indexer.search.words import STOP_WORDS
from verger.shared.notes.name_index import Allowed
from verger.shared.notes.names import key

_WORDS_A_NAME = 8
_SENTENCE_END = re.compile(r"\. (?<=[a-z]{3}\. )")
_CAPITALISED = re.compile(
    r"[A-Z][\w'.-]*+(?: (?:(?:of|the|and|de|in|for) ){0,2}[A-Z0-9][\w'.-]*+){0,7}"
)


def names_in(catalog: Catalog, text: str, allowed: Allowed) -> dict[str, str]:
    """Map each note whose file name, alias or title is in the text to that name, as a key.

    A name counts only where it is not part of a longer one.
    """
    words = key(text).split("-")
    found: dict[str, str] = {}
    covered = 0
    for start in range(len(words)):
        for end in range(min(start + _WORDS_A_NAME, len(words)), max(start, covered), -1):
            name = "-".join(words[start:end])
            if name not in STOP_WORDS and (paths := list(_called(catalog, name, allowed))):
                found |= dict.fromkeys(paths, name)
                covered = end
                break
    return found


def proper_names_in(catalog: Catalog, text: str, allowed: Allowed) -> set[str]:
    """Find the notes that a text names with capitals, which is quicker in a long one."""
    index, names = catalog.name_index, _proper_names(text)
    tables = (index.names, index.aliases, index.titles)
    known = {name for table in tables for name in filter(table.__contains__, names)}
    return {path for name in known for path in _called(catalog, name, allowed)}


@lru_cache(maxsize=256)
def _proper_names(text: str) -> tuple[str, ...]:
    runs = [run.split() for run in set(_CAPITALISED.findall(_SENTENCE_END.sub("\n", text)))]
    # A name may be either end of a run, as in "Mayor Ada Lind" or "Ada Lind and Tom Berg".
    names = {
        " ".join(words)
        for run in runs
        for length in range(min(len(run), 2), len(run) + 1)
        for words in (run[:length], run[-length:])
    }
    return tuple({key(name.removesuffix("'s")) for name in names} - STOP_WORDS)


def _called(catalog: Catalog, name: str, allowed: Allowed) -> Iterator[str]:
    index = catalog.name_index
    for table in (index.names, index.aliases, index.titles):
        if name in table:
            yield from filter(allowed, table[name])
