"""Each note's links and backlinks. A change costs only the note and its neighbours."""

from collections.abc import Iterable, Mapping

from verger.indexer.catalog.dirty_set import DirtySet
from verger.shared.notes.links import is_attachment
from verger.shared.notes.multimap import Multimap
from verger.shared.notes.name_index import NameIndex, keys_of_target
from verger.shared.notes.parse import Parsed
from verger.shared.paths import is_markdown


class Links:
    """The tables leave out a note that has nothing in them."""

    def __init__(self, name_index: NameIndex, notes: Mapping[str, Parsed]) -> None:
        self.outbound: dict[str, list[str]] = {}
        self.unresolved: dict[str, list[str]] = {}
        self.inbound = Multimap()
        """In no order."""
        self._name_index = name_index
        self._notes = notes
        self._linkers_by_key = Multimap()
        self._dirty = DirtySet()

    def replace(self, path: str, old: Parsed | None, new: Parsed | None) -> None:
        before, after = old.links if old else (), new.links if new else ()
        if before != after:
            self._linkers_by_key.replace_keys(path, _keys(before), _keys(after))
            self._dirty.add(path)

    def mark_linkers(self, keys: Iterable[str]) -> None:
        """Queue the notes that link to these name keys, which may now mean another file."""
        for key in keys:
            self._dirty.update(self._linkers_by_key.get(key, ()))

    def update(self, limit: int) -> bool:
        """Resolve the links of up to `limit` affected notes. Returns whether any are left."""
        for path in self._dirty.take(limit):
            self._resolve(path)
        return bool(self._dirty)

    def _resolve(self, path: str) -> None:
        found: dict[str, None] = {}
        missing = []
        note = self._notes.get(path)
        for target in note.links if note else ():
            meant = self._name_index.resolve(target, path)
            if meant is None:
                if not is_attachment(target):
                    missing.append(target)
            elif meant != path and is_markdown(meant):
                found[meant] = None
        self.inbound.replace_keys(path, self.outbound.pop(path, ()), found)
        self.unresolved.pop(path, None)
        if found:
            self.outbound[path] = list(found)
        if missing:
            self.unresolved[path] = missing


def _keys(targets: Iterable[str]) -> set[str]:
    return {key for target in targets for key in keys_of_target(target)}
