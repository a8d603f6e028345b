"""When a vault syncs, on request or on its timer, and how the outcome is made known."""

import asyncio
import time
from contextlib import suppress

import structlog

from verger.shared.errors import VergerError
from verger.shared.messages.base import Call
from verger.shared.messages.events import SyncFailed, VaultSynced
from verger.shared.messages.sync import Synced, SyncVault
from verger.shared.wording import count
from verger.triage.plans import Operation, Plan
from verger.triage.sync.exchange import Exchange
from verger.triage.vaults.redirects import announce_updated
from verger.triage.writing.state import Triage
from verger.triage.writing.vault import WritableVault
from verger.triage.writing.writer import run_locked

_ROUND_SECONDS = 1

log = structlog.get_logger()


async def sync_vault(triage: Triage, request: SyncVault, call: Call) -> Synced:
    exchange = Exchange(triage, request, call)
    done = await exchange.run()
    if not request.dry_run:
        if not (done.pulled or done.conflicts):
            await _record_empty_pull(exchange.vault, done, call)
        await _announce_synced(triage, done, call.actor)
        if request.direction == "both":
            await _save_failure(triage, exchange.vault, None)
    return done


async def keep_synced(triage: Triage) -> None:
    """Run each vault's timer, counting from when it was set or from the end of its last run."""
    last: dict[str, float] = {}

    async def run(vault: WritableVault) -> None:
        try:
            await _timed_sync(triage, vault)
        finally:
            last[vault.uid] = time.monotonic()

    while True:
        now = time.monotonic()
        for uid, vault in triage.vaults.items():
            if not vault.mount.is_synced_on_a_timer:
                last.pop(uid, None)
            elif vault.mount.sync_every <= now - last.setdefault(uid, now):
                last[uid] = float("inf")
                triage.tasks.spawn(run(vault))
        await asyncio.sleep(_ROUND_SECONDS)


async def _timed_sync(triage: Triage, vault: WritableVault) -> None:
    try:
        done = await Exchange(triage, SyncVault(vault.id, "both"), Call(), timed=True).run()
        if done.pulled or done.pushed or done.conflicts:
            await _announce_synced(triage, done)
        await _save_failure(triage, vault, None)
    except VergerError as error:
        log.warning("a timed sync failed", vault=vault.id, reason=error.message)
        await _save_failure(triage, vault, error.message)


async def _record_empty_pull(vault: WritableVault, done: Synced, call: Call) -> None:
    """List a sync in the activity, although it changed no file."""
    said = [] if done.direction == "push" else ["nothing to pull"]
    if done.direction != "pull":
        said.append(f"sent {count(len(done.pushed), 'file')}" if done.pushed else "nothing to send")
    operation = Operation.PUSH if done.direction == "push" else Operation.PULL
    plan = Plan(None, operation, summary=", ".join(said), always_an_entry=True)
    with suppress(VergerError):  # The sync has happened, whether or not this is recorded.
        await run_locked(vault, call, lambda writer: writer.apply(plan))


async def _announce_synced(triage: Triage, done: Synced, actor: str | None = None) -> None:
    counts = map(len, (done.pulled, done.pushed, done.conflicts))
    await triage.outbox.announce(VaultSynced(done.direction, *counts, vault=done.id, actor=actor))


async def _save_failure(triage: Triage, vault: WritableVault, failure: str | None) -> None:
    """Keep a timed sync's failure in the registry, for the vault list and doctor to show."""
    last = vault.mount.sync_failure
    if failure == last:
        return
    with suppress(VergerError):
        async with triage.editing_registry(Call()) as registry:
            for mount in registry.mounts.values():
                if mount.uid == vault.uid:
                    mount.sync_failure = failure if mount.is_synced_on_a_timer else None
        await announce_updated(triage, vault.id)
        if vault.mount.sync_failure and not last:
            await triage.outbox.announce(SyncFailed(vault=vault.id))
