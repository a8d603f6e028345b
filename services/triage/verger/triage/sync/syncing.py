"""Syncing a vault with its channels. Transfers run outside its queue, and only merges inside."""

import asyncio
import time
from contextlib import AsyncExitStack, suppress
from functools import partial

import structlog
from msgspec.structs import replace

from verger.shared.errors import Code, VergerError
from verger.shared.messages.base import Call
from verger.shared.messages.events import VaultSynced
from verger.shared.messages.sync import Synced, SyncVault
from verger.triage.git.committing import snapshot_pending
from verger.triage.git.objects import ObjectID
from verger.triage.git.trees import Trees, changed
from verger.triage.plans import Operation
from verger.triage.sync.incoming import (
    add_merge,
    apply_incoming,
    commit_all,
    printable_paths,
    repository_of,
)
from verger.triage.sync.remote import BehindError, LocalRepository, Remote, open_remote
from verger.triage.vaults.channels import Channel, load_channels, local_remote
from verger.triage.vaults.lookup import mounted
from verger.triage.vaults.redirects import announce
from verger.triage.writing.state import Triage
from verger.triage.writing.vault import WritableVault
from verger.triage.writing.writer import Writer

_ATTEMPTS = 3
_ROUND_SECONDS = 1

log = structlog.get_logger()


async def sync_vault(triage: Triage, request: SyncVault, call: Call) -> Synced:
    sync = _Sync(triage, request, call)
    done = await sync.run()
    if not request.dry_run:
        await _announce(triage, done)
        if request.direction == "both":
            await _save_failure(triage, sync.vault, None)
    return done


async def keep_synced(triage: Triage) -> None:
    """Run each vault's timer, which counts from the end of its last run."""
    last: dict[str, float] = {}

    async def timed_sync(vault: WritableVault) -> None:
        try:
            done = await _Sync(triage, SyncVault(vault.id, "both"), Call()).run()
            if done.pulled or done.pushed:
                await _announce(triage, done)
            await _save_failure(triage, vault, None)
        except VergerError as error:
            log.warning("a timed sync failed", vault=vault.id, reason=error.message)
            await _save_failure(triage, vault, error.message)
        finally:
            last[vault.uid] = time.monotonic()

    while True:
        now = time.monotonic()
        for uid, vault in triage.vaults.items():
            waited = now - last.setdefault(uid, now)
            if vault.mount.is_synced_on_a_timer and vault.mount.sync_every <= waited:
                last[uid] = float("inf")
                triage.tasks.spawn(timed_sync(vault))
        await asyncio.sleep(_ROUND_SECONDS)


class _Sync:
    def __init__(self, triage: Triage, request: SyncVault, call: Call) -> None:
        if request.id == "all" and not triage.registry.knows("all"):
            raise VergerError(Code.INVALID, "Sync takes one vault at a time. Give its id.")
        self._triage, self._request, self._call = triage, request, call
        self.vault = mounted(triage, request.id)
        self._pulled: list[str] = []
        self._pushed: list[str] = []
        self._conflicts: list[str] = []
        self._held: list[str] = []

    async def run(self) -> Synced:
        request = self._request
        channels, local = await asyncio.to_thread(self._prepare)
        async with AsyncExitStack() as stack:
            remotes = [
                await stack.enter_async_context(open_remote(name, channel, local))
                for name, channel in channels.items()
            ]
            for attempts_left in reversed(range(_ATTEMPTS)):
                try:
                    await self._exchange(remotes)
                    break
                except BehindError:
                    # Someone else pushed between this sync's fetch and its push.
                    if request.direction == "push" or not attempts_left:
                        raise
        lists = map(printable_paths, (self._pulled, self._pushed, self._conflicts, self._held))
        return Synced(True, self.vault.id, request.direction, request.dry_run, *lists)

    def _prepare(self) -> tuple[dict[str, Channel], LocalRepository]:
        channels = load_channels(self._triage, self.vault.uid)
        if not channels:
            raise VergerError(
                Code.INVALID,
                f"Vault '{self.vault.id}' has no sync channel. Enable vaultGit or set a hybrid "
                "remote, with `verger vault update`.",
            )
        for name, channel in channels.items():
            if channel.protocol == "file":
                channels[name] = replace(channel, url=local_remote(self._triage, channel.url))
        with repository_of(self.vault) as repository:
            return channels, LocalRepository.of(repository)

    async def _exchange(self, remotes: list[Remote]) -> None:
        """Fetch from every remote, then merge, then push."""
        for remote in remotes:
            await remote.fetch()
        async with self.vault.writing(self._call):
            head = await Writer(self.vault, self._call).run(partial(self._merge, remotes))
        if self._request.direction == "pull":
            return
        for remote in (remote for remote in remotes if remote.tip != head):
            paths = await asyncio.to_thread(self._outgoing, remote, head)
            if not self._request.dry_run:
                await remote.push(head)
            self._pushed += paths

    def _merge(self, remotes: list[Remote], writer: Writer) -> ObjectID:
        """Merge the remotes' commits, and return the commit to push."""
        request = self._request
        if request.dry_run:
            with repository_of(self.vault) as repository:
                head = snapshot_pending(repository)
        else:
            head = commit_all(self.vault)
        for tip in (remote.tip for remote in remotes if request.direction != "push"):
            if tip is None or tip == head:
                continue
            if request.dry_run:
                with repository_of(self.vault) as repository:
                    checkout = add_merge(writer.view, repository, head, tip, request.prefer)
            else:
                checkout = apply_incoming(writer, tip, request.prefer, Operation.PULL)
            head = checkout.commit
            self._pulled += checkout.pulled
            self._conflicts += checkout.merge.copies
            self._held += checkout.held
        return head

    def _outgoing(self, remote: Remote, head: ObjectID) -> list[str]:
        with repository_of(self.vault) as repository:
            trees = Trees(repository)
            if remote.tip and trees.common_ancestor(head, remote.tip) != remote.tip:
                raise remote.behind()
            return list(changed(trees.files(remote.tip), trees.files(head)))


async def _announce(triage: Triage, done: Synced) -> None:
    counts = map(len, (done.pulled, done.pushed, done.conflicts))
    await triage.outbox.announce(VaultSynced(done.direction, *counts, vault=done.id))


async def _save_failure(triage: Triage, vault: WritableVault, failure: str | None) -> None:
    """Keep a timed sync's failure in the registry, for the vault list and doctor to show."""
    if failure == vault.mount.sync_failure:
        return
    with suppress(VergerError):
        async with triage.editing_registry(Call()) as registry:
            for mount in registry.mounts.values():
                if mount.uid == vault.uid:
                    mount.sync_failure = failure if mount.is_synced_on_a_timer else None
        await announce(triage, vault.id)
