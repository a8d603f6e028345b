"""One vault's files in memory: their names, links and properties, without their text."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Self
from uuid import uuid4

from verger.indexer.catalog.facets import Facets
from verger.indexer.catalog.hidden_files import HiddenFiles
from verger.indexer.catalog.links import Links
from verger.indexer.catalog.lookalikes import LookAlikes
from verger.indexer.disk.entries import Entry, read_entries
from verger.indexer.disk.walk import Listing, walk
from verger.shared import limits
from verger.shared.messages.peer import Clash
from verger.shared.messages.reads import LookAlike, Note, Skipped
from verger.shared.notes import validate
from verger.shared.notes.multimap import Multimap
from verger.shared.notes.name_index import Allowed, NameIndex, anything, key
from verger.shared.notes.names import name_of, split_date
from verger.shared.notes.parse import Parsed
from verger.shared.paths import CONVENTIONS, is_conflict_copy
from verger.shared.schema import Rules

_MISNAMED = "Its name is not UTF-8, or holds a control character: rename it."


class Catalog:
    """Tables over a vault's files. It has no lock, so only the event loop may use a mounted one.

    After `put`, links are right once `links.update` has returned False.
    """

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.entries: dict[str, Entry] = {}
        """Every file: notes, skipped files and attachments."""
        self.notes: dict[str, Parsed] = {}
        self.inbox: set[str] = set()
        self.note_bytes = 0
        self.name_index = NameIndex()
        self.dated = Multimap()
        """The notes whose names start with a date, by the key of the rest."""
        self.links = Links(self.name_index, self.notes)
        self.facets = Facets(self.notes)
        self.hidden_files = HiddenFiles(self.entries, rules.guard)
        self.lookalikes = LookAlikes()
        self.version = uuid4().hex
        """Changes whenever the catalog does, for ETags."""
        self._unlisted: list[Skipped] = []
        self._warnings: dict[str, list[str]] = {}

    @classmethod
    def of_folder(cls, root: Path, rules: Rules) -> Self:
        """Read a folder that need not be mounted. Blocks."""
        catalog = cls(rules)
        listing = walk(root)
        catalog.set_listing(listing)
        for path, entry, _ in read_entries(root, listing.stamps, (), limits.NOTES_PER_VAULT):
            catalog.put(path, entry)
        catalog.links.update(len(catalog.entries))
        return catalog

    @property
    def note_count(self) -> int:
        return len(self.notes) - len(self.inbox) - (CONVENTIONS in self.notes)

    def put(self, path: str, entry: Entry | None) -> None:
        """Record a file's new state, or with None its deletion."""
        old = self.entries.pop(path, None)
        before, after = self.notes.pop(path, None), entry.note if entry else None
        self.inbox.discard(path)
        self._warnings.pop(path, None)
        self.note_bytes += (entry.size if entry else 0) - (old.size if old else 0)
        if entry:
            self.entries[path] = entry
        if after:
            self.notes[path] = after
            if self.rules.schema.in_inbox(path):
                self.inbox.add(path)
        self.links.mark_linkers(self.name_index.replace(path, old, entry))
        self.dated.replace_keys(path, _undated_keys(old), _undated_keys(entry))
        self.links.replace(path, before, after)
        self.facets.replace(path, before, after)
        self.hidden_files.replace(path, entry)
        if after and not is_conflict_copy(path):
            self.lookalikes.add(path, _names(path, (*after.aliases, after.title)))
        else:
            self.lookalikes.remove(path)

    def bump_version(self) -> None:
        """Mark a change that clients can see."""
        self.version = uuid4().hex

    def set_rules(self, rules: Rules) -> None:
        if rules != self.rules:
            self.rules = rules
            self.hidden_files.set_guard(rules.guard)
            self.inbox = set(filter(rules.schema.in_inbox, self.notes))
            self._warnings.clear()
            self.bump_version()

    def set_listing(self, listing: Listing) -> None:
        """Record the files and folders that a walk could not list."""
        unlisted = [Skipped(path, _MISNAMED) for path in sorted(listing.misnamed)] + [
            Skipped(folder or "/", f"The folder cannot be listed: {reason}.")
            for folder, reason in sorted(listing.unreadable.items())
        ]
        if unlisted != self._unlisted:
            self._unlisted = unlisted
            self.bump_version()

    def skipped(self) -> list[Skipped]:
        files = [Skipped(each.path, each.skipped) for each in self.entries.values() if each.skipped]
        return sorted(files + self._unlisted, key=lambda skipped: skipped.path)

    def describe(self, path: str) -> Note:
        """The note at a path that is in `notes`, as clients see it."""
        note = self.notes[path]
        return Note(
            path,
            note.name,
            note.title,
            note.type,
            note.status,
            list(note.aliases),
            list(note.tags),
            note.updated,
            note.summary,
            path in self.inbox,
            self.links.outbound.get(path) or [],
            sorted(self.links.inbound.get(path, ())),
            self.links.unresolved.get(path) or [],
            self.warnings(path),
        )

    def warnings(self, path: str) -> list[str]:
        if path not in self._warnings:
            found = validate.warnings(self.rules.schema, self.notes[path], path)
            if is_conflict_copy(path):
                found = ["A sync tool made this conflict copy: merge it into the original."]
            self._warnings[path] = list(map(sys.intern, found))
        namesakes = self.name_index.names.get(key(self.notes[path].name), ())
        if len(namesakes) < 2 or path not in namesakes:
            return self._warnings[path]
        other = min(namesake for namesake in namesakes if namesake != path)
        return [*self._warnings[path], f"Its name clashes with {other}: merge or rename one."]

    def clashes(
        self, path: str, aliases: Iterable[str], allowed: Allowed = anything
    ) -> list[Clash]:
        """The notes whose file name or aliases a note at `path` shares, itself among them."""
        found: dict[str, Clash] = {}
        for name in (name_of(path), *aliases):
            for table in (self.name_index.names, self.name_index.aliases):
                for other in sorted(filter(allowed, table.get(key(name), ()))):
                    if split_date(name)[0] or not _have_different_dates(path, other):
                        found.setdefault(other, Clash(other, name))
        return list(found.values())

    def similar(self, path: str, names: Iterable[str], allowed: Allowed) -> list[LookAlike]:
        """The notes that a note at `path`, with these further names, may be the same thing as."""
        return self.lookalikes.find(
            _names(path, names),
            lambda other: allowed(other) and not _have_different_dates(path, other),
        )


def _names(path: str, more: Iterable[str]) -> list[str]:
    name = name_of(path)
    return [split_date(name)[1], *(other for other in more if other != name)]


def _undated_keys(entry: Entry | None) -> list[str]:
    day, rest = split_date(entry.note.name) if entry and entry.note else (None, "")
    return [key(rest)] if day else []


def _have_different_dates(path: str, other: str) -> bool:
    """Whether both names have a date, and these differ: next week's meeting is another one."""
    day, other_day = split_date(name_of(path))[0], split_date(name_of(other))[0]
    return bool(day and other_day and day != other_day)
