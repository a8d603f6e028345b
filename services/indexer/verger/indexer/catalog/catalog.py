"""One vault's files in memory: their names, links and properties, without their text."""

import asyncio
import sys
from collections.abc import Iterable
from itertools import filterfalse
from pathlib import Path
from posixpath import dirname
from typing import Any, NamedTuple, Self
from uuid import uuid4

from verger.indexer.catalog.dirty_set import DirtySet
from verger.indexer.catalog.edit_marks import EditMarks
from verger.indexer.catalog.entry_table import EntryTable, NoteTable
from verger.indexer.catalog.facets import Facets
from verger.indexer.catalog.hidden_files import HiddenFiles
from verger.indexer.catalog.links import Links
from verger.indexer.catalog.lookalikes import LookAlikes
from verger.indexer.catalog.retired import Successors
from verger.indexer.disk.entries import Entry, ReadSettings, read_entries
from verger.indexer.disk.walk import Listing, walk
from verger.shared import limits
from verger.shared.messages.peer import Clash
from verger.shared.messages.reads import LookAlike, Note, Skipped
from verger.shared.notes import validate
from verger.shared.notes.multimap import Multimap
from verger.shared.notes.name_index import Allowed, NameIndex, anything, key, keys_of_note
from verger.shared.notes.names import folder_note_name, name_of, split_date
from verger.shared.notes.parse import Parsed
from verger.shared.notes.standing import has_retired_status, is_pinned
from verger.shared.paths import CONVENTIONS, is_conflict_copy
from verger.shared.private_names import is_instruction_file
from verger.shared.rules import Rules
from verger.shared.wording import first_few

Table = dict[Any, Any] | set[str]

_LOOKALIKES_PER_STEP = 50
_NEARLY_FULL_BYTES = limits.NOTE_BYTES * 4 // 5
_NEARLY_FULL = (
    f"The note is nearing {limits.NOTE_BYTES // limits.KB} KB, past which it is neither indexed "
    "nor appended to. Move some of it, such as its older Log, to another note."
)
_CONFLICT_COPY = "A sync tool made this conflict copy: merge it into the original."


class Retirement(NamedTuple):
    status: str
    """The note's own retired status, or else `superseded`."""
    successors: list[str]

    def __str__(self) -> str:
        if not self.successors:
            return f"retired: {self.status}"
        return f"retired: superseded by {first_few(self.successors)}"


class Catalog:
    """Tables over a vault's files. It has no lock, so only the event loop may use a mounted one.

    After `put`, links are right once `links.update` has returned False.
    """

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.read_settings = ReadSettings.of(rules)
        """The settings that all the entries were read with."""
        self.entries = EntryTable()
        """Every file: notes, skipped files and attachments."""
        self.notes = NoteTable(self.entries)
        self.extracts = self.entries.extracts
        self.readable = NoteTable(self.entries, also=self.extracts)
        """The notes, and the PDFs and canvases whose text has been read."""
        self.name_index = NameIndex()
        self.inbox = self.name_index.proposals
        self.edit_marks = EditMarks()
        self.templates: set[str] = set()
        self.pinned: set[str] = set()
        """Every note that says so, whether or not it is filed."""
        self.nearly_full: set[str] = set()
        """The notes that are close to the largest size."""
        self.dated = Multimap()
        """The notes whose names start with a date, by the key of the rest."""
        self.links = Links(self.name_index, self.entries)
        self.successors = Successors(self.name_index)
        self.facets = Facets(self.readable)
        self.hidden_files = HiddenFiles(self.entries, self.links, self.inbox, rules.guard)
        self.unsorted: DirtySet | None = None
        """The files that have changed since the notes were sorted, once they have been."""
        self.lookalikes_due = DirtySet()
        """The notes that `similar` has yet to index."""
        self.version = uuid4().hex
        """Changes whenever the catalog does, for ETags."""
        self._lookalikes = LookAlikes()
        self._unlisted: list[Skipped] = []
        self._warnings: dict[str, list[str]] = {}

    @classmethod
    def of_folder(cls, root: Path, rules: Rules) -> Self:
        """Read a folder that need not be mounted. Blocks."""
        catalog = cls(rules)
        listing = walk(root)
        catalog.set_listing(listing)
        room, settings = limits.NOTES_PER_VAULT, catalog.read_settings
        for path, entry, _ in read_entries(root, listing.stamps, (), room, settings):
            catalog.put(path, entry)
        catalog.links.update(sys.maxsize)
        return catalog

    @property
    def note_count(self) -> int:
        return len(self.notes) - len(self.inbox) - (CONVENTIONS in self.notes)

    def tables(self) -> list[Table]:
        """All that the cache must hold to restore the catalog."""
        names, successors = self.name_index, self.successors
        return [
            *self.entries.tables(),
            *(self.inbox, self.templates, self.pinned, self.nearly_full, self.dated),
            *(names.names, names.aliases, names.titles, names.attachments),
            *(successors.targets, successors.by_key, self.facets.uses),
            *self.links.tables(),
            *self.hidden_files.tables(),
        ]

    def put(self, path: str, entry: Entry | None) -> None:
        """Record a file's new state, or with None its deletion."""
        old = self.entries.get(path)
        after = entry.note if entry else None
        self.entries.put(path, entry)
        self._warnings.pop(path, None)
        _set_member(self.inbox, path, after and self.rules.schema.in_inbox(path))
        _set_member(self.templates, path, after and self.rules.obsidian.is_template(path))
        _set_member(self.nearly_full, path, after and entry and entry.size > _NEARLY_FULL_BYTES)
        _set_member(self.pinned, path, after and is_pinned(after))
        self.links.mark_linkers(self.name_index.replace(path, old, entry))
        self.dated.replace_keys(path, _undated_keys(old), _undated_keys(entry))
        self.links.replace(path, old, entry)
        self.successors.replace(path, after)
        self.facets.replace(path, _readable(old), _readable(entry))
        self.hidden_files.replace(path, entry)
        self.lookalikes_due.add(path)
        if self.unsorted is not None:
            self.unsorted.add(path)

    def bump_version(self) -> None:
        """Mark a change that clients can see."""
        self.version = uuid4().hex

    def set_rules(self, rules: Rules) -> None:
        old, self.rules = self.rules, rules
        if rules == old:
            return
        self.hidden_files.set_guard(rules.guard)
        if rules.schema.inbox_dir != old.schema.inbox_dir:
            moved = self.inbox ^ set(filter(rules.schema.in_inbox, self.notes))
            self.inbox ^= moved
            for path in moved:
                self.links.mark_linkers(keys_of_note(path, self.notes[path]))
        if rules.obsidian != old.obsidian:
            self.templates = set(filter(rules.obsidian.is_template, self.notes))
        self._warnings.clear()
        self.bump_version()

    def set_listing(self, listing: Listing) -> None:
        """Record the files and folders that a walk could not list."""
        unlisted = [Skipped(*each) for each in sorted(listing.unnameable.items())] + [
            Skipped(folder or "/", f"The folder cannot be listed: {reason}.")
            for folder, reason in sorted(listing.unreadable.items())
        ]
        if unlisted != self._unlisted:
            self._unlisted = unlisted
            self.bump_version()

    def skipped(self) -> list[Skipped]:
        others = map(self.entries.__getitem__, self.entries.others)
        files = [Skipped(each.path, each.skipped) for each in others if each.skipped]
        return sorted(files + self._unlisted, key=lambda skipped: skipped.path)

    def is_template(self, path: str) -> bool:
        return path in self.templates

    def is_excluded(self, path: str) -> bool:
        """Whether Obsidian's "Excluded files" names it. Such a file ranks last."""
        return self.rules.obsidian.is_excluded(path)

    def retirement(self, path: str, allowed: Allowed = anything) -> Retirement | None:
        """How a note is retired, if it is. Only a filed note that is allowed can supersede it."""
        if (note := self.notes.get(path)) is None:
            return None
        if not (self.successors.targets or has_retired_status(note)):
            return None

        def is_filed(other: str) -> bool:
            is_draft = other in self.inbox or other in self.templates
            return not is_draft and not is_conflict_copy(other) and allowed(other)

        successors = self.successors.of(path, note, is_filed)
        if note.status and has_retired_status(note):
            return Retirement(note.status.lower(), successors)
        return Retirement("superseded", successors) if successors else None

    def marks(self, path: str, allowed: Allowed = anything) -> list[str]:
        """What must be said of a note wherever an agent sees it."""
        marks = ["unreviewed"] if path in self.inbox else []
        if path in self.templates:
            marks.append("template")
        if retirement := self.retirement(path, allowed):
            marks.append(str(retirement))
        return marks + self.edit_marks.of(path)

    def backlinks_for_agent(self, path: str) -> set[str]:
        """The notes that would link here if no hidden note existed.

        That includes a link which, for people, leads to a hidden note of the same name.
        """
        sees, names = self.hidden_files.sees, self.name_index
        sources = set(filter(sees, self.links.inbound.get(path, ())))
        keys = keys_of_note(path, self.notes[path]) if path in self.notes else []
        tables = (names.names, names.aliases, names.titles)
        namesakes = {other for each in keys for table in tables for other in table.get(each, ())}
        for hidden in filterfalse(sees, namesakes):
            for source in filter(sees, self.links.inbound.get(hidden, ())):
                targets = self.links.targets_meaning(hidden, source)
                if any(names.resolve(target, source, sees) == path for target in targets):
                    sources.add(source)
        return sources - {path}

    def describe(self, path: str) -> Note:
        """The note at a path that is in `notes`, as people see it."""
        note, entry, retirement = self.notes[path], self.entries[path], self.retirement(path)
        hiding = None if self.hidden_files.sees(path) else self.hidden_files.hiding(path)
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
            list(self.links.outbound.get(path, ())),
            sorted(self.links.inbound.get(path, ())),
            list(self.links.unresolved.get(path, ())),
            self.warnings(path),
            hidden=hiding is not None,
            retired=retirement is not None,
            modified=int(entry.modified),
            hidden_because=hiding.sentence if hiding else None,
            superseded_by=retirement.successors if retirement else [],
            pinned=path in self.pinned,
            template=path in self.templates,
            last_log=entry.last_log,
        )

    def is_checked(self, path: str) -> bool:
        """Whether a note is held to the schema. A template or an excluded file is not."""
        return not (path in self.templates or self.is_excluded(path) or is_instruction_file(path))

    def is_left_unfitted(self, path: str) -> bool:
        """Whether a note is hidden in a vault whose schema was fitted, and so leaves it out."""
        return not (self.rules.schema.check_paths or self.hidden_files.sees(path))

    def warnings(self, path: str) -> list[str]:
        if path not in self._warnings:
            found = []
            if is_conflict_copy(path):
                found = [_CONFLICT_COPY]
            elif self.is_checked(path):
                note = self.notes[path]
                found = (
                    list(note.problems)
                    if self.is_left_unfitted(path)
                    else validate.warnings(self.rules.schema, note, path)
                )
            if path in self.nearly_full:
                found.append(_NEARLY_FULL)
            self._warnings[path] = list(map(sys.intern, found))
        if other := self._clashing_namesake(path):
            return [*self._warnings[path], f"Its name clashes with {other}: merge or rename one."]
        return self._warnings[path]

    def _clashing_namesake(self, path: str) -> str | None:
        """In Obsidian or with free naming, and for a folder's note, only its own folder counts."""
        namesakes = self.name_index.names.get(key(self.notes[path].name), ())
        if len(namesakes) < 2 or path not in namesakes or not self.is_checked(path):
            return None
        is_local = self.rules.schema.naming == "free" or self.rules.obsidian.present
        is_local = is_local or folder_note_name(path) is not None
        others = (
            other
            for other in namesakes
            if other != path
            and self.is_checked(other)
            and (not is_local or path in self.inbox or dirname(other) == dirname(path))
        )
        return min(others, default=None)

    def update_lookalikes(self, limit: int = _LOOKALIKES_PER_STEP) -> bool:
        """Index up to `limit` notes for `similar`. Returns whether any are left."""
        for path in self.lookalikes_due.take(limit):
            note = self.notes.get(path)
            if note and not is_conflict_copy(path) and path not in self.templates:
                names = _names(path, (*note.aliases, note.title))
                self._lookalikes.add(path, names, note.fingerprint)
            else:
                self._lookalikes.remove(path)
        return bool(self.lookalikes_due)

    async def prepare_lookalikes(self) -> None:
        """Index every changed note in steps, so that `similar` need not block."""
        while self.update_lookalikes():  # noqa: ASYNC110 - it works in between
            await asyncio.sleep(0)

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

    def similar(
        self, path: str, names: Iterable[str], allowed: Allowed, fingerprint: int = 0
    ) -> list[LookAlike]:
        """The notes that a note at `path`, with these names and this text, may duplicate."""
        self.update_lookalikes(sys.maxsize)
        return self._lookalikes.find(
            _names(path, names),
            lambda other: allowed(other) and not _have_different_dates(path, other),
            fingerprint=fingerprint,
        )


def _names(path: str, more: Iterable[str]) -> list[str]:
    name = name_of(path)
    return [split_date(name)[1], *(other for other in more if other != name)]


def _readable(entry: Entry | None) -> Parsed | None:
    return (entry.note or entry.extract) if entry else None


def _set_member(members: set[str], path: str, is_member: object) -> None:
    (members.add if is_member else members.discard)(path)


def _undated_keys(entry: Entry | None) -> list[str]:
    day, rest = split_date(entry.note.name) if entry and entry.note else (None, "")
    return [key(rest)] if day else []


def _have_different_dates(path: str, other: str) -> bool:
    """Whether both names have a date, and these differ: next week's meeting is another one."""
    day, other_day = split_date(name_of(path))[0], split_date(name_of(other))[0]
    return bool(day and other_day and day != other_day)
