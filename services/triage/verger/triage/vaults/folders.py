"""Moving a managed folder in step with the registry.

The move is noted, then made, then saved in the registry. A noted move that the registry does not
show was never acknowledged, and is taken back.
"""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from verger.shared.errors import Code, VergerError
from verger.shared.messages.base import Message
from verger.shared.registry import Mount, Registry
from verger.shared.state_files import load_json, save_json
from verger.triage.storage import disk
from verger.triage.vaults import places
from verger.triage.writing.state import Triage
from verger.triage.writing.writer import storage_errors

VERSION = 1


class _Move(Message):
    version: int
    source: str
    target: str


@asynccontextmanager
async def moving(triage: Triage, mount: Mount, target: Path) -> AsyncIterator[str]:
    """Move the folder, if it is Verger's to move, and give its path for the registry.

    Hold `triage.managing` and the vault's turn, and save the registry inside.
    """
    if not (mount.managed and await asyncio.to_thread(os.path.isdir, mount.path)):
        yield mount.path
        return
    try:
        await asyncio.to_thread(_move, triage, Path(mount.path), target)
        yield str(target)
    except VergerError:
        await take_back_unsaved_move(triage)
        raise
    await asyncio.to_thread(_note_file(triage).unlink)


async def take_back_unsaved_move(triage: Triage) -> None:
    await asyncio.to_thread(_take_back, _note_file(triage), triage.registry)


def _move(triage: Triage, source: Path, target: Path) -> None:
    if os.path.lexists(target):
        raise VergerError(Code.CONFLICT, f"{target} is in the way. Move it, or use another id.")
    places.refuse_unfit_folder(triage.settings, triage.registry, target)
    with storage_errors():
        save_json(_note_file(triage), _Move(VERSION, str(source), str(target)))
        _rename(source, target)


def _take_back(note_file: Path, registry: Registry) -> None:
    move = load_json(note_file, _Move, VERSION)
    if move is None:
        return
    unsaved = any(mount.path == move.source for mount in registry.with_deleted())
    with storage_errors():
        if unsaved and os.path.isdir(move.target) and not os.path.lexists(move.source):
            _rename(Path(move.target), Path(move.source))
        note_file.unlink()


def _rename(source: Path, target: Path) -> None:
    made: list[Path] = []
    disk.make_folder(target.parent, made)
    source.rename(target)
    disk.fsync_all([path.parent for path in (*made, source, target)])


def _note_file(triage: Triage) -> Path:
    return triage.settings.state("triage") / "moving.json"
