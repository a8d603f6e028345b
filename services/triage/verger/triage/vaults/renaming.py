"""Giving a vault a new id. It keeps its uid, and so its tokens and its history."""

from verger.shared.errors import Code, VergerError
from verger.shared.ids import vault_id
from verger.shared.messages.base import Call
from verger.shared.messages.manage import Moved, RenameVault
from verger.shared.registry import Registry
from verger.triage.vaults import places
from verger.triage.vaults.lookup import await_ready, mounted
from verger.triage.vaults.pending import moving_folder
from verger.triage.writing.state import Triage


async def rename_vault(triage: Triage, request: RenameVault, call: Call) -> Moved:
    old, new = vault_id(request.from_), vault_id(request.to)
    if old == new:
        raise VergerError(Code.INVALID, f"The vault is already called '{new}'. Name another id.")
    async with triage.managing:
        vault = mounted(triage, old)
        is_renamed_back = triage.registry.redirects.get(new) == old
        if new in triage.registry.mounts or not is_renamed_back:
            places.refuse_used_id(triage.registry, new)
        folder = vault.root.with_name(places.folder_name(new))
        async with (
            vault.writing(call),
            moving_folder(triage, call, vault.mount, folder) as (registry, path),
        ):
            _rename(registry, old, new, path)
    await await_ready(vault, call)
    return Moved(True, old, new)


def _rename(registry: Registry, old: str, new: str, path: str) -> None:
    """Put the new id in the old one's place in every redirect, which can make no cycle."""
    mount = registry.mounts[new] = registry.mounts.pop(old)
    mount.id, mount.path = new, path
    mount.former_ids = (*(id for id in mount.former_ids if id != new), old)
    registry.redirects.pop(new, None)
    if old in registry.redirects:
        registry.redirects[new] = registry.redirects[old]
    registry.redirects |= dict.fromkeys([*registry.leading_to(old), old], new)
