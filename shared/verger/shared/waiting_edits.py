"""The snapshot of each vault's waiting edits, which triage writes and the indexer reads.

The ledger has the edits themselves. The snapshot lets the indexer tell agents of them without
asking triage. Loading and saving block.
"""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

from msgspec import Struct
from rapidfuzz.distance import Prefix

from verger.shared.errors import VergerError
from verger.shared.settings import Settings
from verger.shared.state_files import load_json, save_json
from verger.shared.wording import excerpt

VERSION = 1
_EXCERPT_CHARS = 160
_CONTEXT_CHARS = 40
_WHOLE_CHARS = 4000
_SHOWN_PER_NOTE = 2


class WaitingEdit(Struct, frozen=True):
    """An edit, with `old` and `new` cut down to the part around the first change."""

    id: int
    path: str
    actor: str
    old: str
    new: str
    replaces: str
    """The whole of `old`, by which a stale edit is known. Empty if that is very long."""

    @classmethod
    def of(cls, id: int, path: str, actor: str, old: str, new: str) -> Self:
        start = max(Prefix.similarity(old, new) - _CONTEXT_CHARS, 0)
        old_part, new_part = (
            excerpt(f"…{each[start:]}" if start else each, _EXCERPT_CHARS) for each in (old, new)
        )
        return cls(id, path, actor, old_part, new_part, old if len(old) <= _WHOLE_CHARS else "")

    def __str__(self) -> str:
        change = f"replace “{self.old}” with “{self.new}”" if self.old else f"add “{self.new}”"
        return f"unreviewed edit by {self.actor}: {change}"


class _Snapshot(Struct):
    version: int
    edits: list[WaitingEdit]


def edit_marks(edits: Sequence[WaitingEdit]) -> list[str]:
    """Tell an agent of a note's newest waiting edits, and count the rest."""
    more = len(edits) - _SHOWN_PER_NOTE
    return [*map(str, edits[-_SHOWN_PER_NOTE:]), *([f"{more} more unreviewed"] if more > 0 else [])]


def load_all(settings: Settings) -> dict[str, dict[str, list[WaitingEdit]]]:
    """Load every vault's edits, by its uid and then by the note's path."""
    vaults: dict[str, dict[str, list[WaitingEdit]]] = {}
    for file in settings.registry_file.parent.glob(_file(settings, "*").name):
        uid = file.stem.removeprefix("edits-")
        for edit in load(settings, uid):
            vaults.setdefault(uid, {}).setdefault(edit.path, []).append(edit)
    return vaults


def load(settings: Settings, uid: str) -> list[WaitingEdit]:
    """An unreadable snapshot counts as empty: triage writes it again."""
    with suppress(VergerError, OSError):
        if snapshot := load_json(_file(settings, uid), _Snapshot, VERSION):
            return snapshot.edits
    return []


def save(settings: Settings, uid: str, edits: list[WaitingEdit]) -> None:
    if edits:
        save_json(_file(settings, uid), _Snapshot(VERSION, edits))
    else:
        _file(settings, uid).unlink(missing_ok=True)


def _file(settings: Settings, uid: str) -> Path:
    return settings.registry_file.with_name(f"edits-{uid}.json")
