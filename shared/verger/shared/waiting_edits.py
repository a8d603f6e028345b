"""The snapshot of each vault's waiting edits, which triage writes and the indexer reads.

The ledger has the edits themselves. The snapshot lets the indexer tell agents of them without
asking triage. All of this blocks.
"""

from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from verger.shared.errors import VergerError
from verger.shared.settings import Settings
from verger.shared.state_files import load_json, save_json

VERSION = 1
EXCERPT_CHARS = 300


class WaitingEdit(Struct, frozen=True):
    """`old` and `new` are cut at `EXCERPT_CHARS`."""

    id: int
    path: str
    actor: str
    old: str
    new: str


class _Snapshot(Struct):
    version: int
    edits: list[WaitingEdit]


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
