"""One sync of a vault with its remotes. Transfers run outside its queue, and only merges inside."""

import asyncio
from contextlib import AsyncExitStack
from functools import partial

from msgspec.structs import replace

from verger.shared.errors import Code, VergerError
from verger.shared.messages.base import Call
from verger.shared.messages.sync import Synced, SyncVault
from verger.triage.git.committing import add_pending_commit
from verger.triage.git.objects import ObjectID
from verger.triage.git.trees import Trees, changed
from verger.triage.plans import Operation
from verger.triage.sync.checkout import printable_paths
from verger.triage.sync.incoming import add_merge, apply_incoming, commit_or_refuse
from verger.triage.sync.remote import BehindError, LocalRepository, Remote, open_remote
from verger.triage.vaults.channels import Channel, load_channels, local_remote
from verger.triage.vaults.lookup import mounted
from verger.triage.writing.state import Triage
from verger.triage.writing.writer import Writer, run_locked

_ATTEMPTS = 3


class Exchange:
    """Fetches, merges and pushes. A `timed` one refuses a remote whose history was rewritten."""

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
                    await self._attempt(remotes)
                    break
                except BehindError:
                    # Someone else pushed between this sync's fetch and its push.
                    if request.direction == "push" or not attempts_left:
                        raise
        lists = map(printable_paths, (self._pulled, self._pushed, self._conflicts, self._held))
        return Synced(True, self.vault.id, request.direction, request.dry_run, *lists)

    def _prepare(self) -> tuple[dict[str, Channel], LocalRepository]:
        """Load the channels, and check each that is a folder on this machine again."""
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
        with self.vault.repository() as repository:
            return channels, LocalRepository.of(repository)

    async def _attempt(self, remotes: list[Remote]) -> None:
        """Fetch from every remote, then merge, then push."""
        for remote in remotes:
            await remote.fetch()
        if self._timed:
            await asyncio.to_thread(self._refuse_rewritten, remotes)
        head = await run_locked(self.vault, self._call, partial(self._merge, remotes))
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
        with self.vault.repository() as repository:
            trees = Trees(repository)
            for remote in remotes:
                last, tip, head = repository.bookmark(remote.bookmark), remote.tip, repository.head
                is_dropped = last and tip and tip != last and not trees.descends_from(tip, last)
                if last and head and is_dropped and trees.descends_from(head, last):
                    raise remote.rewritten()

    def _remember_tips(self, remotes: list[Remote]) -> None:
        with self.vault.repository() as repository:
            for remote in remotes:
                if remote.tip:
                    repository.set_bookmark(remote.bookmark, remote.tip)

    def _merge(self, remotes: list[Remote], writer: Writer) -> ObjectID:
        """Merge the remotes' commits, and return the commit to push."""
        request = self._request
        if request.dry_run:
            with self.vault.repository() as repository:
                head = add_pending_commit(repository)
        else:
            head = commit_or_refuse(self.vault)
        for tip in (remote.tip for remote in remotes if request.direction != "push"):
            if tip is None or tip == head:
                continue
            if request.dry_run:
                with self.vault.repository() as repository:
                    checkout = add_merge(writer.view, repository, head, tip, request.prefer)
            else:
                checkout = apply_incoming(writer, tip, request.prefer, Operation.PULL)
            head = checkout.commit
            self._pulled += checkout.pulled
            self._conflicts += checkout.merge.copies
            self._held += checkout.held
        return head

    def _outgoing(self, remote: Remote, head: ObjectID) -> list[str]:
        """The paths that a push would change. Raises BehindError if it would drop a commit."""
        with self.vault.repository() as repository:
            trees = Trees(repository)
            if remote.tip and not trees.descends_from(head, remote.tip):
                raise remote.behind()
            return list(changed(trees.files(remote.tip), trees.files(head)))
