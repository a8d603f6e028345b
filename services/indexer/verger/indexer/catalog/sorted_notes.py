"""Keeps a vault's notes sorted and counted, updating only those that have changed."""

import asyncio
import heapq
from bisect import bisect_left, insort
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import filterfalse, islice, takewhile
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from verger.indexer.catalog.catalog import Catalog
from verger.indexer.disk.entries import Entry
from verger.shared.paths import CONVENTIONS, is_conflict_copy

_DESCENDING = str.maketrans("0123456789", "9876543210")
_Order = Callable[[str], Any]
_RUN = 10_000
_FEW = 300
"""With this many changes, a new sort in a thread blocks the loop less than inserting each."""


class Tally(NamedTuple):
    """How many notes there are. The empty name stands for no type, and for the vault's root."""

    types: Counter[str]
    top_folders: Counter[str]


class SortedNotes:
    def __init__(self, entries: dict[str, Entry]) -> None:
        self._known = entries
        paths = [path for path, entry in entries.items() if entry.note]
        self.by_path = _sorted_in_steps(paths, path_order)
        """Each folder's own notes stand together."""
        self.newest_first = _sorted_in_steps(paths, self._age)
        """By `updated`, then by path, so that the order depends only on what the files say."""
        self.last_changed_first = _sorted_in_steps(paths, self._time_since_change)
        self.newest_by_type: dict[str, list[str]] = {}
        self._counts: Counter[tuple[str, str]] = Counter()
        for path in self.newest_first:
            kind, folder = self._group(path)
            self.newest_by_type.setdefault(kind, []).append(path)
            self._counts[kind, folder] += 1

    def update(self, entries: dict[str, Entry]) -> bool:
        """Apply the changes in `entries`. Returns False, changing nothing, if they are too many."""

        def is_new(item: tuple[str, Entry]) -> bool:
            return self._known.get(item[0]) is not item[1]

        # The catalog moves each file that changes to the end, so only the end can differ.
        changed = list(islice(takewhile(is_new, reversed(entries.items())), _FEW))
        if len(changed) == _FEW or len(self._known) - len(entries) >= _FEW:
            return False
        for path, entry in reversed(changed):
            self._remove(path)
            self._add(path, entry)
        if len(self._known) > len(entries):
            for path in list(filterfalse(entries.__contains__, self._known)):
                self._remove(path)
        return True

    def within(self, folder: str) -> Iterator[str]:
        """The notes that lie directly in a folder."""
        first = f"{folder.casefold()}\0"
        rest = islice(self.by_path, bisect_left(self.by_path, first, key=path_order), None)
        return takewhile(lambda path: path_order(path).startswith(first), rest)

    def merged(self, groups: Iterable[list[str]]) -> Iterator[str]:
        """Several lists of `newest_by_type` as one, newest first."""
        return heapq.merge(*groups, key=self._age)

    def tally(self, left_out: Iterable[str]) -> Tally:
        tally = Tally(Counter(), Counter())
        for (kind, folder), notes in (self._counts - Counter(map(self._group, left_out))).items():
            tally.types[kind] += notes
            tally.top_folders[folder] += notes
        return tally

    def _add(self, path: str, entry: Entry) -> None:
        self._known[path] = entry
        if entry.note:
            for paths, order in self._lists(path):
                insort(paths, path, key=order)
            self._counts[self._group(path)] += 1

    def _remove(self, path: str) -> None:
        if path in self._known and self._known[path].note:
            for paths, order in self._lists(path):
                del paths[bisect_left(paths, order(path), key=order)]
            self._counts[self._group(path)] -= 1
        self._known.pop(path, None)

    def _lists(self, path: str) -> list[tuple[list[str], _Order]]:
        """The lists that a note belongs in, each with its sort key."""
        return [
            (self.by_path, path_order),
            (self.newest_first, self._age),
            (self.last_changed_first, self._time_since_change),
            (self.newest_by_type.setdefault(self._group(path)[0], []), self._age),
        ]

    def _group(self, path: str) -> tuple[str, str]:
        note = self._known[path].note
        return (note and note.type) or "", path.partition("/")[0] if "/" in path else ""

    def _age(self, path: str) -> str:
        note = self._known[path].note
        updated = (note and note.updated) or ""
        is_date = updated[:4].isdigit() and updated.isascii()
        return f"{updated.translate(_DESCENDING) if is_date else ''}~{path}"

    def _time_since_change(self, path: str) -> tuple[float, str]:
        return -self._known[path].modified, path


_sorted: WeakKeyDictionary[Catalog, SortedNotes] = WeakKeyDictionary()
_sorting: WeakKeyDictionary[Catalog, asyncio.Lock] = WeakKeyDictionary()


async def sorted_notes_of(catalog: Catalog) -> SortedNotes:
    """The catalog's notes in order. They match it until the caller next awaits."""
    async with _sorting.setdefault(catalog, asyncio.Lock()):
        while catalog not in _sorted or not _sorted[catalog].update(catalog.entries):
            _sorted[catalog] = await asyncio.to_thread(SortedNotes, catalog.entries.copy())
        return _sorted[catalog]


def unfiled(catalog: Catalog) -> set[str]:
    """The notes that a vault's count leaves out."""
    return catalog.inbox | ({CONVENTIONS} & catalog.notes.keys())


def newest_filed(catalog: Catalog, sorted_notes: SortedNotes) -> Iterator[str]:
    filed = filterfalse(unfiled(catalog).__contains__, sorted_notes.newest_first)
    return filterfalse(is_conflict_copy, filed)


def _sorted_in_steps(paths: list[str], order: _Order) -> list[str]:
    """One sort of a large vault would hold the interpreter's lock for a tenth of a second."""
    runs = [sorted(paths[at : at + _RUN], key=order) for at in range(0, len(paths), _RUN)]
    return list(heapq.merge(*runs, key=order))


def path_order(path: str) -> str:
    folder, _, name = path.casefold().rpartition("/")
    return f"{folder}\0{name[:-3]}\0{path}"
