"""Finds notes by the values of their properties, for filters such as `status:active`."""

import asyncio
import re
import sys
from collections import Counter
from collections.abc import Mapping, Sequence

from verger.indexer.catalog.dirty_set import DirtySet
from verger.shared.notes.multimap import Multimap
from verger.shared.notes.parse import Parsed
from verger.shared.paths import caseless, folders_above

BUILT_IN = ("type", "status", "tag", "tags", "folder")
_KEY = re.compile(r"(?<!\S)-?([^\s:]++):")
_NOTES_PER_STEP = 500


def fold_value(text: str) -> str:
    """A value as filters compare it: `[[Tidal]]` is `tidal`."""
    text = text.strip()
    if text.startswith("[[") and text.endswith("]]"):
        text = text[2:-2].partition("|")[0]
    return caseless(text)


class Facets:
    """A property's table is built when a filter first names it, and kept up from then on."""

    def __init__(self, notes: Mapping[str, Parsed]) -> None:
        self._notes = notes
        self.uses: Counter[str] = Counter()
        """How many notes have each property, by its name in lower case."""
        self._tables: dict[str, Multimap] = {}
        self._missing: dict[str, DirtySet] = {}
        """For each table, the notes that it does not hold yet."""

    def replace(self, path: str, old: Parsed | None, new: Parsed | None) -> None:
        if old:
            self.uses.subtract(map(str.lower, old.frontmatter))
        if new:
            self.uses.update(map(str.lower, new.frontmatter))
        for name, table in self._tables.items():
            if path not in self._missing[name]:
                table.replace_keys(path, _values(name, path, old), _values(name, path, new))

    def table(self, name: str) -> Mapping[str, Sequence[str]]:
        """The paths that have each folded value of the property with this lower-case name."""
        self._fill(name, sys.maxsize)
        return self._tables.get(name, {})

    async def prepare(self, query: str) -> None:
        """Build the tables for a query's `key:` words in steps, so that `table` need not block."""
        for name in _KEY.findall(query.lower()) if ":" in query else ():
            while self._fill(name, _NOTES_PER_STEP):  # noqa: ASYNC110 - it works between sleeps
                await asyncio.sleep(0)

    def _fill(self, name: str, limit: int) -> bool:
        """Add up to `limit` notes to a table. Returns whether any are still missing."""
        if name not in self._tables:
            if name not in BUILT_IN and not self.uses[name]:
                return False
            self._tables[name], self._missing[name] = Multimap(), DirtySet(self._notes)
        for path in self._missing[name].take(limit):
            self._tables[name].replace_keys(path, (), _values(name, path, self._notes.get(path)))
        return bool(self._missing[name])


def _values(name: str, path: str, note: Parsed | None) -> set[str]:
    if note is None:
        return set()
    values: list[str] = []
    if name in ("type", "status"):
        values = [getattr(note, name) or ""]
    elif name == "folder":
        values = list(folders_above(path)) or [""]
    elif name in ("tag", "tags"):
        values = [each for tag in note.tags for each in (tag, *folders_above(tag))]
    else:
        for written, value in note.frontmatter.items():
            if written.lower() == name:
                values += [value] if isinstance(value, str) else value or [""]
    return set(map(fold_value, values))
