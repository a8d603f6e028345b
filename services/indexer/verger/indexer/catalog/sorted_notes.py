"""A vault's notes in order, kept at the cost of what has changed since they were last listed."""

import asyncio
from bisect import bisect_left, insort
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import count, filterfalse, islice, takewhile
from typing import NamedTuple
from weakref import WeakKeyDictionary

from verger.indexer.catalog.catalog import Catalog
from verger.shared.notes.parse import Parsed
from verger.shared.paths import CONVENTIONS, is_conflict_copy

_FEW = 300
"""Past so many changes, sorting afresh in a thread holds the loop up less than placing each."""


class Tally(NamedTuple):
    """How many notes there are. The empty name stands for no type, and for the vault's root."""

    types: Counter[str]
    top_folders: Counter[str]


class SortedNotes:
    def __init__(self, notes: dict[str, Parsed]) -> None:
        self._serials = count()
        self._known = {path: (note, next(self._serials)) for path, note in notes.items()}
        self.by_path = sorted(notes, key=_place)
        """Each folder's own notes stand together."""
        self.by_age = sorted(notes, key=lambda path: _updated(notes[path]))
        """The last has the latest `updated` and, among its equals, changed last."""
        self._shelves = Counter(map(_shelf, notes, notes.values()))

    def follow(self, notes: dict[str, Parsed]) -> bool:
        """Come to hold exactly these notes, or return False if too many have changed."""

        def is_new(item: tuple[str, Parsed]) -> bool:
            return item[0] not in self._known or self._known[item[0]][0] is not item[1]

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
        rest = islice(self.by_path, bisect_left(self.by_path, first, key=_place), None)
        return takewhile(lambda path: _place(path).startswith(first), rest)

    def tally(self, left_out: Iterable[str]) -> Tally:
        tally = Tally(Counter(), Counter())
        less = Counter(_shelf(path, self._known[path][0]) for path in left_out)
        for (kind, folder), notes in (self._shelves - less).items():
            tally.types[kind] += notes
            tally.top_folders[folder] += notes
        return tally

    def _add(self, path: str, note: Parsed) -> None:
        self._known[path] = note, next(self._serials)
        insort(self.by_path, path, key=_place)
        insort(self.by_age, path, key=self._age)
        self._shelves[_shelf(path, note)] += 1

    def _remove(self, path: str) -> None:
        if path in self._known:
            del self.by_path[bisect_left(self.by_path, _place(path), key=_place)]
            del self.by_age[bisect_left(self.by_age, self._age(path), key=self._age)]
            self._shelves[_shelf(path, self._known.pop(path)[0])] -= 1

    def _age(self, path: str) -> tuple[str, int]:
        note, serial = self._known[path]
        return _updated(note), serial


_rosters: WeakKeyDictionary[Catalog, SortedNotes] = WeakKeyDictionary()
_sorting: WeakKeyDictionary[Catalog, asyncio.Lock] = WeakKeyDictionary()


async def sorted_notes_of(catalog: Catalog) -> SortedNotes:
    """It matches the catalog until the caller next waits."""
    async with _sorting.setdefault(catalog, asyncio.Lock()):
        while catalog not in _rosters or not _rosters[catalog].follow(catalog.notes):
            _rosters[catalog] = await asyncio.to_thread(SortedNotes, catalog.notes.copy())
        return _rosters[catalog]


def unfiled(catalog: Catalog) -> set[str]:
    """The notes that a vault's count leaves out."""
    return catalog.inbox | ({CONVENTIONS} & catalog.notes.keys())


def newest_filed(catalog: Catalog, sorted_notes: SortedNotes) -> Iterator[str]:
    filed = filterfalse(unfiled(catalog).__contains__, reversed(sorted_notes.by_age))
    return filterfalse(is_conflict_copy, filed)


def _shelf(path: str, note: Parsed) -> tuple[str, str]:
    return note.type or "", path.partition("/")[0] if "/" in path else ""


def _updated(note: Parsed) -> str:
    return note.updated if note.updated and note.updated[:4].isdigit() else ""


def _place(path: str) -> str:
    folder, _, name = path.casefold().rpartition("/")
    return f"{folder}\0{name[:-3]}\0{path}"
