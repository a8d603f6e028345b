"""Forgetting a deleted vault for good. The indexer dropped its cache when it was unmounted."""

import asyncio
import shutil
from pathlib import Path

from verger.shared.errors import Code, VergerError
from verger.shared.messages.base import Call
from verger.shared.messages.manage import Purged, PurgeVault
from verger.shared.registry import Mount
from verger.triage.vaults import channels, places, trash
from verger.triage.writing.state import Triage


async def purge_vault(triage: Triage, request: PurgeVault, call: Call) -> Purged:
    id = request.id
    if not request.confirm:
        raise VergerError(
            Code.INVALID, "Nothing was purged. This cannot be undone: send `confirm: true`."
        )
    async with triage.managing:
        if id in triage.registry.mounts and not _count_deleted(triage, id):
            raise VergerError(
                Code.CONFLICT, f"'{id}' is still mounted. Run `verger vault delete {id}` first."
            )
        deleted = trash.last_deleted(triage.registry, id)
        await asyncio.to_thread(_erase, triage, deleted.mount)
        # Last, so that a purge which was interrupted can be asked for again.
        async with triage.editing_registry(call) as registry:
            registry.trash.remove(deleted)
    kept = None if deleted.mount.managed else deleted.mount.path
    return Purged(True, id, kept, _count_deleted(triage, id))


def _count_deleted(triage: Triage, id: str) -> int:
    return sum(deleted.mount.id == id for deleted in triage.registry.trash)


def _erase(triage: Triage, mount: Mount) -> None:
    folder = Path(mount.path)
    try:
        if trash.is_in_trash_folder(mount) and folder.exists():
            # The owner may have mounted the trashed folder as another vault.
            places.check_folder(triage.settings, triage.registry, folder)
            shutil.rmtree(folder)
        channels.forget_channels(triage, mount.uid)
    except OSError as error:
        raise VergerError(
            Code.STORAGE_FAILED,
            f"A file of '{mount.id}' cannot be removed ({error}). Fix that, then purge again.",
        ) from error
    triage.ledger.purge(mount.uid)
