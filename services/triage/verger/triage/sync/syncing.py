"""Syncing a vault with its channels. Transfers run outside its queue, and only merges inside."""

import asyncio
import time
from contextlib import AsyncExitStack, suppress
from functools import partial

import structlog
from msgspec.structs import replace

from verger.shared.errors import Code, VergerError
from verger.shared.messages.base import Call
from verger.shared.messages.events import SyncFailed, VaultSynced
from verger.shared.messages.sync import Synced, SyncVault
from verger.shared.wording import count
from verger.triage.git.committing import snapshot_pending
from verger.triage.git.objects import ObjectID
from verger.triage.git.trees import Trees, changed
from verger.triage.plans import Operation, Plan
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
        if not (done.pulled or done.conflicts):
            await _record_empty_pull(sync.vault, done, call)
        await _announce(triage, done, call.actor)
        if request.direction == "both":
            await _save_failure(triage, sync.vault, None)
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
        done = await _Sync(triage, SyncVault(vault.id, "both"), Call(), timed=True).run()
        if done.pulled or done.pushed or done.conflicts:
            await _announce(triage, done)
        await _save_failure(triage, vault, None)
    except VergerError as error:
        log.warning("a timed sync failed", vault=vault.id, reason=error.message)
        await _save_failure(triage, vault, error.message)


class _Sync:
    """One exchange with each of a vault's remotes. A timed one refuses a rewritten history."""

    def __init__(
        self, triage: Triage, request: SyncVault, call: Call, *, timed: bool = False
    ) -> None:
        if request.id == "all" and not triage.registry.knows("all"):
            raise VergerError(Code.INVALID, "Sync takes one vault at a time. Give its id.")
        self._triage, self._request, self._call = triage, request, call
        self._timed = timed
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
        if self._timed:
            await asyncio.to_thread(self._refuse_rewritten, remotes)
        async with self.vault.writing(self._call):
            head = await Writer(self.vault, self._call).run(partial(self._merge, remotes))
        for remote in remotes:
            if self._request.direction != "pull" and remote.tip != head:
                paths = await asyncio.to_thread(self._outgoing, remote, head)
                if not self._request.dry_run:
                    await remote.push(head)
                self._pushed += paths
        if not self._request.dry_run:
            await asyncio.to_thread(self._remember_tips, remotes)

    def _refuse_rewritten(self, remotes: list[Remote]) -> None:
        """Keep the timer from pushing back commits that someone has purged from a remote."""
        with repository_of(self.vault) as repository:
            trees = Trees(repository)
            for remote in remotes:
                last, ends = repository.bookmark(remote.bookmark), (remote.tip, repository.head)
                if last and remote.tip not in (None, last):
                    there, here = (end and trees.common_ancestor(last, end) == last for end in ends)
                    if here and not there:
                        raise remote.rewritten()

    def _remember_tips(self, remotes: list[Remote]) -> None:
        with repository_of(self.vault) as repository:
            for remote in remotes:
                if remote.tip:
                    repository.set_bookmark(remote.bookmark, remote.tip)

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


async def _record_empty_pull(vault: WritableVault, done: Synced, call: Call) -> None:
    """List a sync in the activity, although it changed no file."""
    said = [] if done.direction == "push" else ["nothing to pull"]
    if done.direction != "pull":
        said.append(f"sent {count(len(done.pushed), 'file')}" if done.pushed else "nothing to send")
    operation = Operation.PUSH if done.direction == "push" else Operation.PULL
    plan = Plan(None, operation, summary=", ".join(said), always_an_entry=True)
    with suppress(VergerError):  # The sync has happened, whether or not this is recorded.
        async with vault.writing(call):
            await Writer(vault, call).run(lambda writer: writer.apply(plan))


async def _announce(triage: Triage, done: Synced, actor: str | None = None) -> None:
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
        await announce(triage, vault.id)
        if vault.mount.sync_failure and not last:
            await triage.outbox.announce(SyncFailed(vault=vault.id))
