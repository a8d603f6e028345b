"""Keeps a vault's notes sorted and counted, updating only those that have changed."""

import asyncio
from bisect import bisect_left, insort
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import filterfalse, islice, takewhile
from typing import NamedTuple
from weakref import WeakKeyDictionary

from verger.indexer.catalog.catalog import Catalog
from verger.shared.notes.parse import Parsed
from verger.shared.paths import CONVENTIONS, is_conflict_copy

_DESCENDING = str.maketrans("0123456789", "9876543210")
_FEW = 300
"""With this many changes, a new sort in a thread blocks the loop less than inserting each."""


class Tally(NamedTuple):
    """How many notes there are. The empty name stands for no type, and for the vault's root."""

    types: Counter[str]
    top_folders: Counter[str]


class SortedNotes:
    def __init__(self, notes: dict[str, Parsed]) -> None:
        self._known = notes
        self.by_path = sorted(notes, key=_path_order)
        """Each folder's own notes stand together."""
        self.newest_first = sorted(notes, key=self._age)
        """By `updated`, then by path, so that the order depends only on what the files say."""
        self._counts = Counter(map(_group, notes, notes.values()))

    def update(self, notes: dict[str, Parsed]) -> bool:
        """Apply the changes in `notes`. Returns False, changing nothing, if there are too many."""

        def is_new(item: tuple[str, Parsed]) -> bool:
            return self._known.get(item[0]) is not item[1]

        # The catalog moves each note that it takes in to the end, so only the end can differ.
        changed = list(islice(takewhile(is_new, reversed(notes.items())), _FEW))
        if len(changed) == _FEW or len(self._known) - len(notes) >= _FEW:
            return False
        for path, note in reversed(changed):
            self._remove(path)
            self._add(path, note)
        if len(self._known) > len(notes):
            for path in list(filterfalse(notes.__contains__, self._known)):
                self._remove(path)
        return True

    def within(self, folder: str) -> Iterator[str]:
        """The notes that lie directly in a folder."""
        first = f"{folder.casefold()}\0"
        rest = islice(self.by_path, bisect_left(self.by_path, first, key=_path_order), None)
        return takewhile(lambda path: _path_order(path).startswith(first), rest)

    def tally(self, left_out: Iterable[str]) -> Tally:
        tally = Tally(Counter(), Counter())
        less = Counter(_group(path, self._known[path]) for path in left_out)
        for (kind, folder), notes in (self._counts - less).items():
            tally.types[kind] += notes
            tally.top_folders[folder] += notes
        return tally

    def _add(self, path: str, note: Parsed) -> None:
        self._known[path] = note
        insort(self.by_path, path, key=_path_order)
        insort(self.newest_first, path, key=self._age)
        self._counts[_group(path, note)] += 1

    def _remove(self, path: str) -> None:
        if path in self._known:
            del self.by_path[bisect_left(self.by_path, _path_order(path), key=_path_order)]
            del self.newest_first[bisect_left(self.newest_first, self._age(path), key=self._age)]
            self._counts[_group(path, self._known.pop(path))] -= 1

    def _age(self, path: str) -> str:
        updated = self._known[path].updated or ""
        is_date = updated[:4].isdigit() and updated.isascii()
        return f"{updated.translate(_DESCENDING) if is_date else ''}~{path}"


_sorted: WeakKeyDictionary[Catalog, SortedNotes] = WeakKeyDictionary()
_sorting: WeakKeyDictionary[Catalog, asyncio.Lock] = WeakKeyDictionary()


async def sorted_notes_of(catalog: Catalog) -> SortedNotes:
    """The catalog's notes in order. They match it until the caller next awaits."""
    async with _sorting.setdefault(catalog, asyncio.Lock()):
        while catalog not in _sorted or not _sorted[catalog].update(catalog.notes):
            _sorted[catalog] = await asyncio.to_thread(SortedNotes, catalog.notes.copy())
        return _sorted[catalog]


def unfiled(catalog: Catalog) -> set[str]:
    """The notes that a vault's count leaves out."""
    return catalog.inbox | ({CONVENTIONS} & catalog.notes.keys())


def newest_filed(catalog: Catalog, sorted_notes: SortedNotes) -> Iterator[str]:
    filed = filterfalse(unfiled(catalog).__contains__, sorted_notes.newest_first)
    return filterfalse(is_conflict_copy, filed)


def _group(path: str, note: Parsed) -> tuple[str, str]:
    return note.type or "", path.partition("/")[0] if "/" in path else ""


def _path_order(path: str) -> str:
    folder, _, name = path.casefold().rpartition("/")
    return f"{folder}\0{name[:-3]}\0{path}"
