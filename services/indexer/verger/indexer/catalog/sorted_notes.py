"""Keeps a vault's notes sorted and counted, updating only those that have changed."""

import asyncio
import sys
from bisect import bisect_left, insort
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import filterfalse, islice, takewhile
from typing import Any, NamedTuple, Self
from weakref import WeakKeyDictionary

from verger.indexer.catalog.batches import sorted_in_steps
from verger.indexer.catalog.catalog import Catalog
from verger.indexer.catalog.dirty_set import DirtySet
from verger.indexer.disk.entries import Entry
from verger.shared.paths import CONVENTIONS, is_conflict_copy

_DESCENDING = str.maketrans("0123456789", "9876543210")
_Order = Callable[[str], Any]
_CHANGES_PER_STEP = 100


class Tally(NamedTuple):
    """How many notes there are. The empty name stands for no type, and for the vault's root."""

    types: Counter[str]
    top_folders: Counter[str]


class _Facts(NamedTuple):
    """All that a note's places depend on, but for its path."""

    age: str
    """Sorts the latest `updated` first."""
    modified: float
    type: str
    top_folder: str

    @classmethod
    def of(cls, entry: Entry | None) -> Self | None:
        if not (entry and entry.note):
            return None
        updated = entry.note.updated or ""
        age = updated.translate(_DESCENDING) if updated[:4].isdigit() and updated.isascii() else ""
        folder, slash, _ = entry.path.partition("/")
        kind, folder = entry.note.type or "", folder if slash else ""
        return cls(sys.intern(age), entry.modified, sys.intern(kind), sys.intern(folder))

    @property
    def group(self) -> tuple[str, str]:
        return self.type, self.top_folder

    @property
    def kind(self) -> tuple[str, str]:
        return (self.type, "") if self.type else self.group


class SortedNotes:
    def __init__(self, entries: Mapping[str, Entry]) -> None:
        self._facts = {path: facts for path in entries if (facts := _Facts.of(entries[path]))}
        paths = list(self._facts)
        self.by_path = sorted_in_steps(paths, path_order)
        """Each folder's own notes stand together."""
        self.newest_first = sorted_in_steps(paths, self._by_age)
        """By `updated`, then by path, so that the order depends only on what the files say."""
        self.last_changed_first = sorted_in_steps(paths, self._by_change)
        self.newest_by_kind: dict[tuple[str, str], list[str]] = {}
        """By type or, for notes with none, by top folder."""
        self._counts = Counter(facts.group for facts in self._facts.values())
        for path in self.newest_first:
            self.newest_by_kind.setdefault(self._facts[path].kind, []).append(path)

    def replace(self, path: str, entry: Entry | None) -> None:
        """Move a file that has changed to its places, or with None remove it."""
        old, new = self._facts.get(path), _Facts.of(entry)
        # Most changes leave all but the time as it was.
        has_moved = not (old and new and (old.age, old.group) == (new.age, new.group))
        if old:
            for paths, order in self._lists(old, has_moved):
                del paths[bisect_left(paths, order(path), key=order)]
            self._counts[old.group] -= 1
            del self._facts[path]
        if new:
            self._facts[path] = new
            self._counts[new.group] += 1
            for paths, order in self._lists(new, has_moved):
                insort(paths, path, key=order)

    def within(self, folder: str) -> Iterator[str]:
        """The notes that lie directly in a folder."""
        first = f"{folder.casefold()}\0"
        rest = islice(self.by_path, bisect_left(self.by_path, first, key=path_order), None)
        return takewhile(lambda path: path_order(path).startswith(first), rest)

    def tally(self, left_out: Iterable[str]) -> Tally:
        tally = Tally(Counter(), Counter())
        less = Counter(self._facts[path].group for path in left_out)
        for (kind, folder), notes in (self._counts - less).items():
            tally.types[kind] += notes
            tally.top_folders[folder] += notes
        return tally

    def _lists(self, facts: _Facts, all_of_them: bool) -> Iterator[tuple[list[str], _Order]]:
        """The lists that a note belongs in, each with its sort key, or only that by its time."""
        yield self.last_changed_first, self._by_change
        if all_of_them:
            yield self.by_path, path_order
            yield self.newest_first, self._by_age
            yield self.newest_by_kind.setdefault(facts.kind, []), self._by_age

    def _by_age(self, path: str) -> str:
        return f"{self._facts[path].age}~{path}"

    def _by_change(self, path: str) -> tuple[float, str]:
        return -self._facts[path].modified, path


_sorted: WeakKeyDictionary[Catalog, SortedNotes] = WeakKeyDictionary()
_sorting: WeakKeyDictionary[Catalog, asyncio.Lock] = WeakKeyDictionary()


async def sorted_notes_of(catalog: Catalog) -> SortedNotes:
    """The catalog's notes in order. They match it until the caller next awaits."""
    async with _sorting.setdefault(catalog, asyncio.Lock()):
        if catalog not in _sorted:
            catalog.unsorted = DirtySet()
            _sorted[catalog] = await asyncio.to_thread(SortedNotes, catalog.entries.copy())
        while catalog.unsorted:
            for path in catalog.unsorted.take(_CHANGES_PER_STEP):
                _sorted[catalog].replace(path, catalog.entries.get(path))
            if catalog.unsorted:
                await asyncio.sleep(0)
        return _sorted[catalog]


def unfiled(catalog: Catalog) -> set[str]:
    """The notes that a vault's count leaves out."""
    return catalog.inbox | ({CONVENTIONS} & catalog.notes.keys())


def newest_filed(catalog: Catalog, sorted_notes: SortedNotes) -> Iterator[str]:
    filed = filterfalse(unfiled(catalog).__contains__, sorted_notes.newest_first)
    return filterfalse(is_conflict_copy, filed)


def path_order(path: str) -> str:
    folder, _, name = path.casefold().rpartition("/")
    return f"{folder}\0{name[:-3]}\0{path}"
