"""Erasing deleted vaults for good.

The indexer drops a vault's index, vectors and extracted text when it is unmounted. The gateway has
capture remove its runs.
"""

import asyncio
import shutil
from pathlib import Path

from verger.shared import waiting_edits
from verger.shared.errors import Code, VergerError
from verger.shared.messages.base import Call
from verger.shared.messages.manage import CheckPurge, Purgeable, Purged, PurgeVault
from verger.shared.registry import Deleted, Mount
from verger.triage.vaults import channels, places, trash
from verger.triage.writing.state import Triage


async def check_purge(triage: Triage, request: CheckPurge, call: Call) -> Purgeable:
    vaults = await _vaults_to_purge(triage, request)
    mounts = [each.mount for each in vaults]
    ids = {id for mount in mounts for id in (mount.id, *mount.former_ids)}
    return Purgeable([mount.uid for mount in mounts], sorted(ids), vaults[-1].time)


async def purge_vault(triage: Triage, request: PurgeVault, call: Call) -> Purged:
    async with triage.managing:
        vaults = await _vaults_to_purge(triage, request)
        for deleted in vaults:
            await asyncio.to_thread(_erase, triage, deleted.mount)
            # Last, so that a purge which was interrupted can be asked for again.
            async with triage.editing_registry(call) as registry:
                registry.trash.remove(deleted)
    kept = (each.mount.path for each in reversed(vaults) if not each.mount.managed)
    return Purged(True, request.id, next(kept, None))


async def _vaults_to_purge(triage: Triage, request: CheckPurge | PurgeVault) -> list[Deleted]:
    """The vaults deleted under the id, oldest first. Raises if they cannot all be purged."""
    id, registry = request.id, triage.registry
    if not request.confirm:
        raise VergerError(
            Code.INVALID, "Nothing was purged. This cannot be undone: send `confirm: true`."
        )
    vaults = [deleted for deleted in registry.trash if deleted.mount.id == id]
    if not vaults and id in registry.mounts:
        raise VergerError(
            Code.CONFLICT, f"'{id}' is still mounted. Run `verger vault delete {id}` first."
        )
    if not vaults:
        raise trash.not_in_trash(id)
    for mount in filter(trash.is_in_trash_folder, (each.mount for each in vaults)):
        # The owner may have mounted the trashed folder as another vault.
        await asyncio.to_thread(places.check_folder, triage.settings, registry, Path(mount.path))
    return vaults


def _erase(triage: Triage, mount: Mount) -> None:
    folder = Path(mount.path)
    try:
        if trash.is_in_trash_folder(mount) and folder.exists():
            shutil.rmtree(folder)
        channels.forget_channels(triage, mount.uid)
        waiting_edits.save(triage.settings, mount.uid, [])
    except OSError as error:
        raise VergerError(
            Code.STORAGE_FAILED,
            f"A file of '{mount.id}' cannot be removed ({error}). Fix that, then purge again.",
        ) from error
    triage.ledger.purge(mount.uid)
