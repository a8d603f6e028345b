"""Deleting a vault to the trash, and restoring it. No file is ever removed."""

import asyncio
import os
from pathlib import Path

from msgspec.structs import replace

from verger.shared import clock
from verger.shared.errors import Code, VergerError
from verger.shared.ids import unknown_vault
from verger.shared.messages.base import Call
from verger.shared.messages.manage import DeleteVault, ListTrash, Managed, RestoreVault, Trashed
from verger.shared.registry import Deleted, Mount, Registry
from verger.triage.vaults import places
from verger.triage.vaults.lookup import await_ready, mounted
from verger.triage.vaults.pending import moving_folder
from verger.triage.vaults.redirects import announce_updated
from verger.triage.writing.state import Triage
from verger.triage.writing.vault import WritableVault

_TRASH = ".trash"


async def delete_vault(triage: Triage, request: DeleteVault, call: Call) -> Managed:
    id = request.id
    if not request.confirm:
        raise VergerError(Code.INVALID, "Nothing was deleted. Send `confirm: true` to delete it.")
    async with triage.managing:
        if not triage.registry.knows(id):
            raise unknown_vault(id)
        if not request.force:
            _refuse_redirected(triage.registry, id)
        if id in triage.registry.mounts:
            vault = mounted(triage, id)
            async with vault.writing(call):
                await move_to_trash(triage, vault, call, merged=False)
        else:
            async with triage.editing_registry(call) as registry:
                _prune_redirects(registry, id)
            await announce_updated(triage, id, actor=call.actor)
    return Managed(True, id)


async def move_to_trash(triage: Triage, vault: WritableVault, call: Call, *, merged: bool) -> None:
    """Unmount a vault, and move a managed folder to the trash. Hold `managing` and its lock."""
    # Beside the folder, so that the move is a rename within one file system.
    folder = vault.root.with_name(_TRASH) / f"{vault.root.name}-{vault.uid}"
    async with moving_folder(triage, call, vault.mount, folder) as (registry, path):
        mount = replace(registry.mounts.pop(vault.id), path=path)
        redirects = [] if merged else _prune_redirects(registry, vault.id)
        registry.trash.append(Deleted(mount, clock.timestamp(), redirects, merged))


async def list_trash(triage: Triage, request: ListTrash, call: Call) -> list[Trashed]:
    trash = reversed(triage.registry.trash)
    return [Trashed(deleted.mount.id, deleted.mount.path, deleted.time) for deleted in trash]


async def restore_vault(triage: Triage, request: RestoreVault, call: Call) -> Managed:
    id = request.id
    async with triage.managing:
        deleted = _last_deleted(triage.registry, id)
        _refuse_taken_id(triage.registry, deleted)
        await asyncio.to_thread(_check_restorable, triage, deleted.mount)
        folder = _former_folder(deleted)
        async with moving_folder(triage, call, deleted.mount, folder) as (registry, path):
            registry.trash.remove(deleted)
            registry.mounts[id] = replace(deleted.mount, path=path)
            registry.redirects.pop(id, None)
            unclaimed = [old for old in deleted.redirects if not registry.knows(old)]
            registry.redirects |= dict.fromkeys(unclaimed, id)
        vault = mounted(triage, id)
    await await_ready(vault, call)
    return Managed(True, id)


def _last_deleted(registry: Registry, id: str) -> Deleted:
    """The vault that was most recently deleted under this id. Raises NOT_FOUND."""
    for deleted in reversed(registry.trash):
        if deleted.mount.id == id:
            return deleted
    raise not_in_trash(id)


def not_in_trash(id: str) -> VergerError:
    return VergerError(
        Code.NOT_FOUND, f"No deleted vault is called '{id}'. `verger vault restore` lists them."
    )


def is_in_trash_folder(mount: Mount) -> bool:
    """Whether a deleted vault's folder is one that Verger itself moved to a trash folder."""
    folder = Path(mount.path)
    return mount.managed and folder.parent.name == _TRASH and folder.name.endswith(mount.uid)


def _refuse_redirected(registry: Registry, id: str) -> None:
    """Refuse to break a redirect that the owner made. Those left by a rename do not count."""
    former_ids = registry.mounts[id].former_ids if id in registry.mounts else ()
    if sources := [source for source in registry.leading_to(id) if source not in former_ids]:
        raise VergerError(
            Code.CONFLICT,
            f"These ids redirect to '{id}': {', '.join(sources)}. "
            "Remove those redirects, or delete with `force`.",
            sources=sources,
        )
    if id in registry.redirects:
        raise VergerError(
            Code.CONFLICT,
            f"'{id}' redirects to '{registry.redirects[id]}'. "
            "Remove that redirect, or delete with `force`.",
        )


def _prune_redirects(registry: Registry, id: str) -> list[str]:
    """Remove the redirects from and to an id that is gone. Returns the ids that end with it."""
    registry.redirects.pop(id, None)
    gone = []
    for source in registry.leading_to(id):
        del registry.redirects[source]
        if source not in registry.mounts:
            gone += [source, *_prune_redirects(registry, source)]
    return gone


def _refuse_taken_id(registry: Registry, deleted: Deleted) -> None:
    id = deleted.mount.id
    if id in registry.mounts:
        raise VergerError(
            Code.CONFLICT,
            f"Another vault is now called '{id}'. "
            f"Rename it, run `verger vault unalias {id}`, then restore again.",
        )
    if id in registry.redirects and not deleted.merged:
        raise VergerError(
            Code.CONFLICT,
            f"'{id}' now redirects to '{registry.redirects[id]}'. "
            f"Run `verger vault unalias {id}` first.",
        )


def _check_restorable(triage: Triage, mount: Mount) -> None:
    folder = Path(mount.path)
    if not os.path.isdir(folder):
        raise VergerError(Code.NOT_FOUND, f"The folder {folder} is gone. Put it back first.")
    # VERGER_ROOTS limits only the folders that people choose.
    real = folder if mount.managed else places.chosen_folder(triage.settings, str(folder))
    places.check_folder(triage.settings, triage.registry, real)


def _former_folder(deleted: Deleted) -> Path:
    folder = Path(deleted.mount.path)
    parent = folder.parent.parent if is_in_trash_folder(deleted.mount) else folder.parent
    return parent / places.folder_name(deleted.mount.id)
