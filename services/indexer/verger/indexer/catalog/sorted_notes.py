"""Keeps a vault's notes sorted and counted, updating only those that have changed."""

import asyncio
import sys
from bisect import bisect_left, insort
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import filterfalse, islice, takewhile
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from verger.indexer.catalog.batches import sorted_in_steps
from verger.indexer.catalog.catalog import Catalog
from verger.indexer.catalog.entry_table import Stored, unpack
from verger.indexer.disk.entries import Entry
from verger.shared.paths import CONVENTIONS, is_conflict_copy

_DESCENDING = str.maketrans("0123456789", "9876543210")
_Order = Callable[[str], Any]
_FEW = 300
"""With this many changes, a new sort in a thread blocks the loop less than inserting each."""


class Tally(NamedTuple):
    """How many notes there are. The empty name stands for no type, and for the vault's root."""

    types: Counter[str]
    top_folders: Counter[str]


class SortedNotes:
    def __init__(self, entries: dict[str, Stored]) -> None:
        self._known = entries
        files = ((path, unpack(stored)) for path, stored in entries.items())
        keys = {
            path: (_age(each), _change(each), _group(each)) for path, each in files if each.note
        }
        self.by_path = sorted_in_steps(list(keys), path_order)
        """Each folder's own notes stand together."""
        self.newest_first = sorted_in_steps(list(keys), lambda path: keys[path][0])
        """By `updated`, then by path, so that the order depends only on what the files say."""
        self.last_changed_first = sorted_in_steps(list(keys), lambda path: keys[path][1])
        self.newest_by_kind: dict[tuple[str, str], list[str]] = {}
        """By type or, for notes with none, by top folder."""
        self._counts = Counter(group for _, _, group in keys.values())
        for path in self.newest_first:
            self.newest_by_kind.setdefault(_kind(keys[path][2]), []).append(path)

    def update(self, entries: dict[str, Stored]) -> bool:
        """Apply the changes in `entries`. Returns False, changing nothing, if they are too many."""

        def is_new(item: tuple[str, Stored]) -> bool:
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

    def tally(self, left_out: Iterable[str]) -> Tally:
        tally = Tally(Counter(), Counter())
        less = Counter(map(self._by(_group), left_out))
        for (kind, folder), notes in (self._counts - less).items():
            tally.types[kind] += notes
            tally.top_folders[folder] += notes
        return tally

    def _add(self, path: str, entry: Stored) -> None:
        self._known[path] = entry
        if self._entry(path).note:
            for paths, order in self._lists(path):
                insort(paths, path, key=order)
            self._counts[_group(self._entry(path))] += 1

    def _remove(self, path: str) -> None:
        if path in self._known and self._entry(path).note:
            for paths, order in self._lists(path):
                del paths[bisect_left(paths, order(path), key=order)]
            self._counts[_group(self._entry(path))] -= 1
        self._known.pop(path, None)

    def _lists(self, path: str) -> list[tuple[list[str], _Order]]:
        """The lists that a note belongs in, each with its sort key."""
        return [
            (self.by_path, path_order),
            (self.newest_first, self._by(_age)),
            (self.last_changed_first, self._by(_change)),
            (self.newest_by_kind.setdefault(_kind(_group(self._entry(path))), []), self._by(_age)),
        ]

    def _entry(self, path: str) -> Entry:
        return unpack(self._known[path])

    def _by(self, key: Callable[[Entry], Any]) -> _Order:
        return lambda path: key(self._entry(path))


_sorted: WeakKeyDictionary[Catalog, SortedNotes] = WeakKeyDictionary()
_sorting: WeakKeyDictionary[Catalog, asyncio.Lock] = WeakKeyDictionary()


async def sorted_notes_of(catalog: Catalog) -> SortedNotes:
    """The catalog's notes in order. They match it until the caller next awaits."""
    async with _sorting.setdefault(catalog, asyncio.Lock()):
        while catalog not in _sorted or not _sorted[catalog].update(catalog.entries.stored):
            _sorted[catalog] = await asyncio.to_thread(SortedNotes, catalog.entries.stored.copy())
        return _sorted[catalog]


def unfiled(catalog: Catalog) -> set[str]:
    """The notes that a vault's count leaves out."""
    return catalog.inbox | ({CONVENTIONS} & catalog.notes.keys())


def newest_filed(catalog: Catalog, sorted_notes: SortedNotes) -> Iterator[str]:
    filed = filterfalse(unfiled(catalog).__contains__, sorted_notes.newest_first)
    return filterfalse(is_conflict_copy, filed)


def _group(entry: Entry) -> tuple[str, str]:
    """The note's type and its top folder."""
    folder, slash, _ = entry.path.partition("/")
    return sys.intern((entry.note and entry.note.type) or ""), sys.intern(folder if slash else "")


def _kind(group: tuple[str, str]) -> tuple[str, str]:
    return (group[0], "") if group[0] else group


def _age(entry: Entry) -> str:
    updated = (entry.note and entry.note.updated) or ""
    is_date = updated[:4].isdigit() and updated.isascii()
    return f"{updated.translate(_DESCENDING) if is_date else ''}~{entry.path}"


def _change(entry: Entry) -> tuple[float, str]:
    return -entry.modified, entry.path


def path_order(path: str) -> str:
    folder, _, name = path.casefold().rpartition("/")
    return f"{folder}\0{name[:-3]}\0{path}"
