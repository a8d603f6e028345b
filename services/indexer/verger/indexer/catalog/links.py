"""Each note's links and backlinks. A change costs only the note and its neighbours."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from verger.indexer.catalog.dirty_set import DirtySet
from verger.indexer.disk.entries import Entry
from verger.shared.notes.links import is_attachment
from verger.shared.notes.multimap import Multimap
from verger.shared.notes.name_index import NameIndex, is_same_kind, keys_of_target
from verger.shared.paths import is_markdown


class Links:
    """The tables leave out a note that has nothing in them."""

    def __init__(self, name_index: NameIndex, entries: Mapping[str, Entry]) -> None:
        self.outbound: dict[str, Sequence[str]] = {}
        """The notes that each note links to."""
        self.inbound = Multimap()
        """In no order."""
        self.unresolved: dict[str, Sequence[str]] = {}
        self.attachments: dict[str, Sequence[str]] = {}
        """The other files that each note, skipped note or canvas links to."""
        self.attachment_linkers = Multimap()
        self.relinked_attachments = DirtySet()
        """The attachments whose linkers have changed, for `HiddenFiles` to take."""
        self._name_index = name_index
        self._entries = entries
        self._linkers_by_key = Multimap()
        """Leaves out most links: those to the only file of a name, which `inbound` has."""
        self._keys_by_linker: dict[str, Sequence[str]] = {}
        self._dirty = DirtySet()

    def tables(self) -> list[dict[str, Sequence[str]] | set[str]]:
        return [
            *(self.outbound, self.inbound, self.unresolved, self.attachments),
            *(self.attachment_linkers, self.relinked_attachments),
            *(self._linkers_by_key, self._keys_by_linker, self._dirty),
        ]

    def linkers_of(self, path: str) -> Sequence[str]:
        """The notes that link to a note or an attachment, in no order."""
        linkers = self.attachment_linkers.get(path, ())
        entries = filter(None, map(self._entries.get, linkers))
        return self.inbound.get(path) or [each.path for each in entries if each.note]

    def targets_meaning(self, path: str, source: str) -> list[str]:
        """The link targets, as the note at `source` writes them, that mean this file."""
        links = _targets(self._entries.get(source))
        return [target for target in links if self._name_index.resolve(target, source) == path]

    def replace(self, path: str, old: Entry | None, new: Entry | None) -> None:
        if not is_same_kind(old, new):
            self._dirty.update((path,), self.inbound.get(path, ()))
        elif _targets(old) != _targets(new):
            self._dirty.add(path)

    def mark_linkers(self, keys: Iterable[str]) -> None:
        """Queue the notes that link to these name keys, which may now mean another file."""
        for key in keys:
            self._dirty.update(self._linkers_by_key.get(key, ()))
            # Until a second file of the name came, the first was the only one.
            for only in self._name_index.names.get(key, ())[:1]:
                self._dirty.update(self.inbound.get(only, ()))

    def update(self, limit: int) -> bool:
        """Resolve about `limit` links of the affected notes. Returns whether any are left."""
        for path in self._dirty.take(limit):
            if (limit := limit - self._resolve(path)) <= 0:
                break
        return bool(self._dirty)

    def _resolve(self, path: str) -> int:
        """Returns how many links the note has."""
        notes: dict[str, None] = {}
        files: dict[str, None] = {}
        keys: dict[str, None] = {}
        missing = []
        entry, names = self._entries.get(path), self._name_index.names
        targets, is_note = _targets(entry), bool(entry and entry.note)
        for target in targets:
            meant = self._name_index.resolve(target, path)
            if meant is None:
                if not is_attachment(target):
                    missing.append(target)
            elif meant != path and not is_markdown(meant):
                files[meant] = None
            elif meant != path and is_note:
                notes[meant] = None
            for key in keys_of_target(target):
                if meant not in notes or names.get(key) != (meant,):
                    keys[key] = None
        self.inbound.replace_keys(path, _swap(self.outbound, path, notes), notes)
        self._linkers_by_key.replace_keys(path, _swap(self._keys_by_linker, path, keys), keys)
        _swap(self.unresolved, path, missing)
        old_files = _swap(self.attachments, path, files)
        if files or old_files:
            self.attachment_linkers.replace_keys(path, old_files, files)
            self.relinked_attachments.update(old_files, files)
        return len(targets)


def _targets(entry: Entry | None) -> tuple[str, ...]:
    parsed = entry and (entry.note or entry.partial)
    return parsed.links if parsed else ()


def _swap(table: dict[str, Sequence[str]], path: str, values: Collection[str]) -> Sequence[str]:
    """Set a note's values in a table, and return those that it had."""
    old = table.pop(path, ())
    if values:
        table[path] = tuple(values)
    return old
