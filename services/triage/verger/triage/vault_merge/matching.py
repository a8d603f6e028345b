"""Which of the target's notes a source's note is another version of."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from functools import cache

from verger.shared.notes import frontmatter, log
from verger.shared.notes.duplicates import TRAP
from verger.shared.notes.names import key, read_date, split_date
from verger.shared.notes.parse import Parsed
from verger.shared.paths import is_conflict_copy
from verger.triage.vault_merge.snapshot import File, VaultSnapshot

_WORD = re.compile(r"\w+")
_TRAP_OVERLAP = 0.7


class Matcher:
    """Knows the notes that the target had filed before this source came.

    So two notes that the source keeps apart are never matched with each other.
    """

    def __init__(self, target: VaultSnapshot, source: VaultSnapshot) -> None:
        self._target, self._source = target, source
        self._marked: defaultdict[Hashable, list[File]] = defaultdict(list)
        self._words = cache(_body_words)
        for path, file in target.files.items():
            if file.note and not (target.schema.in_inbox(path) or is_conflict_copy(path)):
                for mark in (_id(file.note), *self._marks(file.note), self._patterns(file)):
                    if mark:
                        self._marked[mark].append(file)

    def same_id(self, note: Parsed) -> list[File]:
        return self._marked.get(_id(note), [])

    def matches(self, file: File, note: Parsed, home: str) -> list[File]:
        """Those that match equally well: by name, else by title, else as traps on the same ground.

        A note that agents may not see matches only its like.
        """
        is_excluded = self._source.hides(file.path)
        for tier in self._tiers(file, note, home):
            if found := [each for each in tier if not is_excluded or self._target.hides(each.path)]:
                return found
        return []

    def _tiers(self, file: File, note: Parsed, home: str) -> Iterator[list[File]]:
        named, titled = (self._marked.get(mark, []) for mark in self._marks(note))
        yield [each for each in named if each.path == home]
        for tier in (named, titled):
            # A note that the source has too is spoken for. Traps repeat within one vault.
            yield [e for e in tier if note.type == TRAP or e.path not in self._source.files]
        peers = self._marked.get(self._patterns(file), [])
        overlaps = [self._overlap(file, each) for each in peers]
        if overlaps and max(overlaps) >= _TRAP_OVERLAP:
            yield [peers[overlaps.index(max(overlaps))]]

    def _marks(self, note: Parsed) -> tuple[Hashable, Hashable]:
        kind = self._kind(note)
        return ("name", kind, key(note.name)), ("title", kind, " ".join(note.title.lower().split()))

    def _kind(self, note: Parsed) -> Hashable:
        types = (shelf.schema.types.get(note.type or "") for shelf in (self._target, self._source))
        if not any(kind and kind.date_prefixed for kind in types):
            return note.type
        return note.type, read_date(str(note.frontmatter.get("date"))) or split_date(note.name)[0]

    def _patterns(self, file: File) -> Hashable:
        if not (file.note and file.note.type == TRAP):
            return None
        patterns = frontmatter.read(file.text or "").items("pathpatterns")
        return "patterns", self._kind(file.note), *sorted(patterns)

    def _overlap(self, theirs: File, ours: File) -> float:
        one = self._words(theirs.text, self._source.schema.append_section)
        other = self._words(ours.text, self._target.schema.append_section)
        return len(one & other) / (min(len(one), len(other)) or 1)


def _id(note: Parsed) -> Hashable:
    id = note.frontmatter.get("id")
    return ("id", id) if id and isinstance(id, str) else None


def _body_words(text: str, section: str) -> set[str]:
    body = log.without_log(text, section)[frontmatter.read(text).body :]
    return set(_WORD.findall(body.casefold()))
