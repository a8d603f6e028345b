"""Finding the target's note that duplicates a source's note."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from functools import cache

from verger.shared.notes import frontmatter, log
from verger.shared.notes.duplicates import TRAP
from verger.shared.notes.names import key, read_date, split_date
from verger.shared.notes.parse import Parsed
from verger.shared.notes.standing import has_retired_status, superseded_targets
from verger.shared.paths import is_conflict_copy
from verger.triage.vault_merge.snapshot import SnapshotFile, VaultSnapshot

_WORD = re.compile(r"\w+")
_TRAP_OVERLAP = 0.7


class Matcher:
    """An index of the notes that the target had filed before this source was added.

    It does not grow, so two notes of one source are never matched with each other.
    """

    def __init__(self, target: VaultSnapshot, source: VaultSnapshot) -> None:
        self._target, self._source = target, source
        self._by_key: defaultdict[Hashable, list[SnapshotFile]] = defaultdict(list)
        self._words = cache(_body_words)
        self._retired_in_target, self._retired_in_source = _retired(target), _retired(source)
        for path, file in target.files.items():
            if file.note and not (target.schema.in_inbox(path) or is_conflict_copy(path)):
                keys = (_id(file.note), *self._name_keys(file.note), self._patterns(file))
                for match_key in filter(None, keys):
                    self._by_key[match_key].append(file)

    def same_id(self, note: Parsed) -> list[SnapshotFile]:
        return self._by_key.get(_id(note), [])

    def matches(self, file: SnapshotFile, note: Parsed, default_path: str) -> list[SnapshotFile]:
        """The best matches: by name, else by title, else traps with the same paths and words.

        A note that is hidden from agents matches only another hidden note.
        """
        tiers = (self._eligible(file, tier) for tier in self._tiers(file, note, default_path))
        return next(filter(None, tiers), [])

    def doubtful_match(self, file: SnapshotFile) -> SnapshotFile | None:
        """A trap that shares this one's words, where neither says which paths it is about."""
        return None if _path_patterns(file) else self._closest_trap(file)

    def _tiers(
        self, file: SnapshotFile, note: Parsed, default_path: str
    ) -> Iterator[list[SnapshotFile]]:
        named, titled = (self._by_key.get(match_key, []) for match_key in self._name_keys(note))
        yield [each for each in named if each.path == default_path]
        for tier in (named, titled):
            # A path that the source also has matches that note. Only traps repeat in a vault.
            yield [e for e in tier if note.type == TRAP or e.path not in self._source.files]
        if _path_patterns(file) and (trap := self._closest_trap(file)):
            yield [trap]

    def _eligible(self, file: SnapshotFile, others: list[SnapshotFile]) -> list[SnapshotFile]:
        """Those that are as live or as retired as the file, and hidden if it is."""
        is_retired = file.path in self._retired_in_source
        alike = [each for each in others if (each.path in self._retired_in_target) == is_retired]
        if alike and self._source.is_hidden(file):
            return list(filter(self._target.is_hidden, alike))
        return alike

    def _closest_trap(self, file: SnapshotFile) -> SnapshotFile | None:
        peers = self._eligible(file, self._by_key.get(self._patterns(file), []))
        overlaps = [self._overlap(file, each) for each in peers]
        is_close = overlaps and max(overlaps) >= _TRAP_OVERLAP
        return peers[overlaps.index(max(overlaps))] if is_close else None

    def _name_keys(self, note: Parsed) -> tuple[Hashable, Hashable]:
        kind = self._kind(note)
        return ("name", kind, key(note.name)), ("title", kind, " ".join(note.title.lower().split()))

    def _kind(self, note: Parsed) -> Hashable:
        types = (
            snapshot.schema.types.get(note.type or "") for snapshot in (self._target, self._source)
        )
        if not any(kind and kind.date_prefixed for kind in types):
            return note.type
        return note.type, read_date(str(note.frontmatter.get("date"))) or split_date(note.name)[0]

    def _patterns(self, file: SnapshotFile) -> Hashable:
        if not (file.note and file.note.type == TRAP):
            return None
        return "patterns", self._kind(file.note), *sorted(_path_patterns(file))

    def _overlap(self, theirs: SnapshotFile, ours: SnapshotFile) -> float:
        one = self._words(theirs.text, self._source.schema.append_section)
        other = self._words(ours.text, self._target.schema.append_section)
        return len(one & other) / (min(len(one), len(other)) or 1)


def _retired(vault: VaultSnapshot) -> set[str]:
    """The notes that have a retired status, or that a filed note supersedes."""
    notes = {path: file.note for path, file in vault.files.items() if file.note}
    name_index = cache(vault.name_index)
    superseded = (
        name_index().resolve(target, path)
        for path, note in notes.items()
        if not vault.schema.in_inbox(path)
        for target in superseded_targets(note)
    )
    by_status = (path for path, note in notes.items() if has_retired_status(note))
    return {*by_status, *filter(None, superseded)}


def _path_patterns(file: SnapshotFile) -> list[str]:
    return frontmatter.Frontmatter(file.note.frontmatter).items("pathpatterns") if file.note else []


def _id(note: Parsed) -> Hashable:
    id = note.frontmatter.get("id")
    return ("id", id) if id and isinstance(id, str) else None


def _body_words(text: str, section: str) -> set[str]:
    body = log.without_log(text, section)[frontmatter.read(text).body :]
    return set(_WORD.findall(body.casefold()))
