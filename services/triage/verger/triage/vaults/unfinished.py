"""The vaults whose making has begun, and that the registry does not show yet. Everything blocks.

Without this note, a folder that a crash left half made would pass for one of the owner's: it would
be adopted as it is, with no first commit.
"""

from pathlib import Path

from verger.shared.messages.base import Message
from verger.shared.state_files import load_json, save_json
from verger.triage.writing.state import Triage

VERSION = 1


class Begun(Message):
    uid: str
    managed: bool
    starts_repository: bool


class _Note(Message):
    version: int
    folders: dict[str, Begun]


def find(triage: Triage, folder: str) -> Begun | None:
    return _load(triage).get(folder)


def remember(triage: Triage, folder: str, begun: Begun) -> None:
    save_json(_file(triage), _Note(VERSION, _load(triage) | {folder: begun}))


def forget(triage: Triage, folder: str) -> None:
    others = {path: begun for path, begun in _load(triage).items() if path != folder}
    if others:
        save_json(_file(triage), _Note(VERSION, others))
    else:
        _file(triage).unlink(missing_ok=True)


def _load(triage: Triage) -> dict[str, Begun]:
    """A crash may also come just after the registry was saved, and leave a note that is stale."""
    note = load_json(_file(triage), _Note, VERSION)
    finished = {mount.uid for mount in triage.registry.with_deleted()}
    folders = note.folders if note else {}
    return {path: begun for path, begun in folders.items() if begun.uid not in finished}


def _file(triage: Triage) -> Path:
    return triage.settings.state("triage") / "creating.json"
