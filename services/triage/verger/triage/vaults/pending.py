"""Creating or moving a vault's folder so that a crash midway can be recovered from.

The operation is saved in `Registry.pending` before the disk changes. The same save that gives the
vault its new path removes it. So an operation that is still pending was never acknowledged: a move
is undone at the next start, and a creation continues when the owner asks for it again.
"""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from verger.shared.errors import Code, VergerError
from verger.shared.messages.base import Call, Message
from verger.shared.registry import Mount, PendingCreation, PendingFolder, PendingMove, Registry
from verger.shared.state_files import load_json
from verger.triage.storage import disk
from verger.triage.storage.errors import vault_disk_errors
from verger.triage.vaults import places
from verger.triage.writing.state import Triage


async def mark_pending(triage: Triage, call: Call, folder: str, operation: PendingFolder) -> None:
    async with triage.editing_registry(call) as registry:
        registry.pending[folder] = operation


async def clear_pending(triage: Triage, call: Call, folder: str) -> None:
    """Forget an operation that left nothing on disk. If that cannot be saved, no harm is done."""
    with suppress(VergerError):
        async with triage.editing_registry(call) as registry:
            del registry.pending[folder]


@asynccontextmanager
async def moving_folder(
    triage: Triage, call: Call, mount: Mount, target: Path
) -> AsyncIterator[tuple[Registry, str]]:
    """Move a managed vault's folder, and yield the registry to edit and the vault's new path.

    A folder that the owner chose stays where it is. Hold `triage.managing` and the vault's lock.
    """
    if not (mount.managed and await asyncio.to_thread(os.path.isdir, mount.path)):
        async with triage.editing_registry(call) as registry:
            yield registry, mount.path
        return
    await asyncio.to_thread(_check_target, triage, target)
    await mark_pending(triage, call, str(target), PendingMove(mount.path))
    try:
        await asyncio.to_thread(_rename, Path(mount.path), target)
        async with triage.editing_registry(call) as registry:
            del registry.pending[str(target)]
            yield registry, str(target)
    except VergerError:
        await _undo_pending_moves(triage, call)
        raise


async def recover_folders(triage: Triage) -> None:
    """Undo the moves that a crash interrupted. Run it at start, before any vault opens."""
    await _import_old_journals(triage)
    await _undo_pending_moves(triage, Call())


async def _undo_pending_moves(triage: Triage, call: Call) -> None:
    for target, operation in triage.registry.pending.items():
        if isinstance(operation, PendingMove):
            await asyncio.to_thread(_move_back, Path(target), Path(operation.source))
            await clear_pending(triage, call, target)


def _check_target(triage: Triage, target: Path) -> None:
    if os.path.lexists(target):
        raise VergerError(Code.CONFLICT, f"{target} is in the way. Move it, or use another id.")
    places.check_folder(triage.settings, triage.registry, target)


def _move_back(target: Path, source: Path) -> None:
    if target.is_dir() and not os.path.lexists(source):
        _rename(target, source)


def _rename(source: Path, target: Path) -> None:
    made: list[Path] = []
    with vault_disk_errors():
        disk.make_folder(target.parent, made)
        source.rename(target)
        disk.fsync_all([path.parent for path in (*made, source, target)])


class _OldJournal(Message):
    """Release 0.1's `creating.json`, which has `folders`, or its `moving.json`."""

    folders: dict[str, PendingCreation] = {}  # noqa: RUF012 - msgspec copies it
    source: str = ""
    target: str = ""


async def _import_old_journals(triage: Triage) -> None:
    """Move what release 0.1 left unfinished into the registry. It also left finished entries."""
    for name in ("creating.json", "moving.json"):
        file = triage.settings.state("triage") / name
        if journal := await asyncio.to_thread(load_json, file, _OldJournal, 1):
            async with triage.editing_registry(Call()) as registry:
                paths = {mount.uid: mount.path for mount in registry.with_deleted()}
                for folder, creation in journal.folders.items():
                    if creation.uid not in paths:
                        registry.pending[folder] = creation
                if journal.source in paths.values():
                    registry.pending[journal.target] = PendingMove(journal.source)
            await asyncio.to_thread(file.unlink)
