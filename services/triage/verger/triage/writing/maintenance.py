"""Background work: recovery, blocked commits, the commit timer, repacking and expiring keys."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

from verger.shared.errors import VergerError
from verger.shared.messages.base import Call
from verger.shared.messages.events import AnyEvent, FsChanged, Resync
from verger.shared.paths import VAULT_JSON
from verger.triage.git.packs import repack
from verger.triage.writing.commits import commit_pending, flush_pending_commits
from verger.triage.writing.idempotency import expire_keys
from verger.triage.writing.state import Triage
from verger.triage.writing.vault import WritableVault
from verger.triage.writing.writer import run_locked

_ROUND_SECONDS = 1
_REPACK_SECONDS = _EXPIRY_SECONDS = 3600


class Maintenance:
    def __init__(self, triage: Triage) -> None:
        self._triage = triage
        self._running: dict[str, asyncio.Task[None]] = {}
        self._last_commit: dict[str, float] = {}

    async def run(self) -> None:
        self._triage.tasks.spawn(self._keep_expiring())
        while True:
            self._running = {uid: task for uid, task in self._running.items() if not task.done()}
            for uid, vault in self._triage.vaults.items():
                if uid not in self._running and (chore := self._chore(vault)):
                    self._running[uid] = self._triage.tasks.spawn(maintain(vault, chore))
            await self._triage.uploads.discard_abandoned()
            await asyncio.sleep(_ROUND_SECONDS)

    async def keep_packed(self) -> None:
        while True:
            await asyncio.sleep(_REPACK_SECONDS)
            for vault in list(self._triage.vaults.values()):
                if not vault.unavailable_reason:
                    await asyncio.to_thread(repack, vault.root)

    def on_event(self, event: AnyEvent) -> None:
        """Read vault.json whenever it may have changed, to keep its last good guard."""
        edited = isinstance(event, FsChanged) and any(c.path == VAULT_JSON for c in event.changes)
        mount = self._triage.registry.mounts.get(event.vault)
        if mount and (edited or isinstance(event, Resync)):
            self._triage.tasks.spawn(maintain(self._triage.vaults[mount.uid]))

    async def _keep_expiring(self) -> None:
        while True:
            with suppress(VergerError):
                await asyncio.to_thread(expire_keys, self._triage.ledger)
            await asyncio.sleep(_EXPIRY_SECONDS)

    def _chore(self, vault: WritableVault) -> Callable[[WritableVault], object] | None:
        now = time.monotonic()
        if 0 < vault.mount.commit_every <= now - self._last_commit.setdefault(vault.uid, now):
            self._last_commit[vault.uid] = now
            return commit_pending
        return (
            flush_pending_commits
            if vault.unavailable_reason or vault.uncommitted or not vault.recovered
            else None
        )


async def maintain(
    vault: WritableVault, chore: Callable[[WritableVault], object] = flush_pending_commits
) -> None:
    """Open and recover a vault, then do a chore. After a failure, the next round tries again."""
    with suppress(VergerError):
        await run_locked(vault, Call(), lambda _: chore(vault))
