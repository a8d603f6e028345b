"""A vault's notes in order, kept at the cost of what has changed since they were last listed."""

import asyncio
from bisect import bisect_left, insort
from collections import Counter
from collections.abc import Iterator
from itertools import count, filterfalse, takewhile
from weakref import WeakKeyDictionary

from verger.indexer.catalog.catalog import Catalog
from verger.indexer.views.turns import in_turns
from verger.shared.notes.parse import Parsed
from verger.shared.paths import CONVENTIONS, is_conflict_copy


class Roster:
    def __init__(self) -> None:
        self.by_path: list[str] = []
        """Each folder's own notes stand together."""
        self.by_age: list[str] = []
        """The last has the latest `updated` and, among its equals, changed last."""
        self.types: Counter[str] = Counter()
        self._known: dict[str, tuple[Parsed, int]] = {}
        self._serials = count()
        self._turn = asyncio.Lock()

    async def follow(self, notes: dict[str, Parsed]) -> None:
        """Returns with exactly these notes, however they changed meanwhile."""
        async with self._turn:
            while changed := self._changed(notes):
                async for batch in in_turns(changed, 200):
                    for path, note in batch:
                        self._remove(path)
                        self._add(path, note)
            if len(self._known) > len(notes):
                for path in self._known.keys() - notes.keys():
                    self._remove(path)

    def _changed(self, notes: dict[str, Parsed]) -> list[tuple[str, Parsed]]:
        """The catalog moves each note that it takes in to the end, so only the end can differ."""

        def is_new(item: tuple[str, Parsed]) -> bool:
            return item[0] not in self._known or self._known[item[0]][0] is not item[1]

        return list(takewhile(is_new, reversed(notes.items())))[::-1]

    def _add(self, path: str, note: Parsed) -> None:
        self._known[path] = note, next(self._serials)
        insort(self.by_path, path, key=_place)
        insort(self.by_age, path, key=self._age)
        self.types[note.type or ""] += 1

    def _remove(self, path: str) -> None:
        if path in self._known:
            del self.by_path[bisect_left(self.by_path, _place(path), key=_place)]
            del self.by_age[bisect_left(self.by_age, self._age(path), key=self._age)]
            self.types[self._known.pop(path)[0].type or ""] -= 1

    def _age(self, path: str) -> tuple[str, int]:
        note, serial = self._known[path]
        return note.updated if note.updated and note.updated[:4].isdigit() else "", serial


_rosters: WeakKeyDictionary[Catalog, Roster] = WeakKeyDictionary()


async def roster_of(catalog: Catalog) -> Roster:
    """It matches the catalog until the caller next waits."""
    roster = _rosters.get(catalog) or _rosters.setdefault(catalog, Roster())
    await roster.follow(catalog.notes)
    return roster


def unfiled(catalog: Catalog) -> set[str]:
    """The notes that a vault's count leaves out."""
    return catalog.inbox | ({CONVENTIONS} & catalog.notes.keys())


def filed_types(catalog: Catalog, roster: Roster) -> dict[str, int]:
    """How many filed notes have each type, commonest first. The empty name stands for none."""
    left_out = Counter(catalog.notes[path].type or "" for path in unfiled(catalog))
    return dict((roster.types - left_out).most_common())


def newest_filed(catalog: Catalog, roster: Roster) -> Iterator[str]:
    filed = filterfalse(unfiled(catalog).__contains__, reversed(roster.by_age))
    return filterfalse(is_conflict_copy, filed)


def _place(path: str) -> tuple[str, str, str]:
    folder, _, name = path.casefold().rpartition("/")
    return folder, name[:-3], path
