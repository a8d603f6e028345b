"""A vault's display name, sync channels and timers."""

import asyncio

from verger.shared.messages.base import Call
from verger.shared.messages.manage import Managed, UpdateVault
from verger.triage.vaults.channels import update_channels
from verger.triage.vaults.creation import tidy_name
from verger.triage.vaults.lookup import mounted
from verger.triage.vaults.redirects import announce_updated
from verger.triage.writing.state import Triage

_DEFAULT_SYNC_SECONDS = 300


async def update_vault(triage: Triage, request: UpdateVault, call: Call) -> Managed:
    async with triage.managing, triage.editing_registry(call) as registry:
        mount = registry.mounts[mounted(triage, request.id).id]
        if request.vault_git or request.hybrid:
            mount.channels = await asyncio.to_thread(
                update_channels, triage, mount.uid, request.vault_git, request.hybrid
            )
        if request.display_name is not None:
            mount.display_name = tidy_name(request.display_name)
        if request.commit_every is not None:
            mount.commit_every = request.commit_every
        if request.sync_every is not None:
            mount.sync_every, mount.sync_every_given = request.sync_every, True
        elif _sets_a_remote(request) and not (mount.sync_every or mount.sync_every_given):
            mount.sync_every = _DEFAULT_SYNC_SECONDS
        if not mount.is_synced_on_a_timer:
            mount.sync_failure = None
    await announce_updated(triage, mount.id, actor=call.actor)
    return Managed(True, mount.id)


def _sets_a_remote(request: UpdateVault) -> bool:
    git, hybrid = request.vault_git, request.hybrid
    return bool((git and git.enabled and git.remote_url) or (hybrid and hybrid.url.strip()))
