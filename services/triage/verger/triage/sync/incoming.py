"""The one queued step that a pull and a received push share: commit, merge, write, advance.

The files are written before the branch moves. After a crash between the two they are ordinary
pending changes, and merging the same commit again finds them already in place.
"""

import os
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

from dulwich.objects import ObjectID

from verger.shared.errors import Code, VergerError
from verger.shared.messages.base import Call
from verger.shared.messages.events import VaultCommitted
from verger.shared.messages.sync import Side
from verger.shared.messages.writes import NOTHING_CHANGED
from verger.shared.paths import VAULT_JSON
from verger.triage.git.program import GitError
from verger.triage.git.repository import Repository, open_repository
from verger.triage.git.trees import File, Trees
from verger.triage.ledger.ledger import post
from verger.triage.plans import Change, Plan
from verger.triage.sync.merging import MESSAGE, Merge, is_content
from verger.triage.writing.commits import commit_pending
from verger.triage.writing.context import WriteContext
from verger.triage.writing.state import Triage
from verger.triage.writing.vault import WritableVault
from verger.triage.writing.writer import execute_with_retry, run_in_vault

T = TypeVar("T")

PULL, PUSH = "pull", "push"


@dataclass
class Taken:
    """`paths` are the vault's files that change, and `held` those that only git gets."""

    merge: Merge
    paths: list[str] = field(default_factory=list)
    held: list[str] = field(default_factory=list)

    @property
    def not_checked_out(self) -> list[str]:
        return [path for path in self.held if self.merge.changes[path]]


async def in_turn(
    triage: Triage, vault: WritableVault, call: Call, work: Callable[[WriteContext], T]
) -> T:
    try:
        async with vault.turn(call):
            return await run_in_vault(triage, vault, call, work)
    finally:
        await vault.refresh(call)


@contextmanager
def repository_of(vault: WritableVault) -> Iterator[Repository]:
    """Whatever stops git in the vault itself is a 409 with its reason."""
    try:
        with open_repository(vault.root) as repository:
            yield repository
    except GitError as error:
        raise VergerError(Code.CONFLICT, str(error)) from error


def commit_all(context: WriteContext) -> ObjectID:
    """Commit what is pending, and return the last commit."""
    outcome = commit_pending(context)
    with repository_of(context.vault) as repository:
        if not (outcome.committed or outcome.reason == NOTHING_CHANGED):
            raise GitError(outcome.reason)
        if repository.head is None:
            raise GitError("The vault's repository has no commit, and ignores every file.")
        return repository.head


def take_in(context: WriteContext, theirs: ObjectID, prefer: Side, operation: str) -> Taken:
    """Merge a commit that is in the vault's repository into its branch and its folder."""

    def plan() -> Plan[Taken]:
        ours = commit_all(context)
        with repository_of(context.vault) as repository:
            checkout = Checkout(
                context, repository, Merge(context, repository, ours, theirs, prefer)
            )
            changes = checkout.changes()
        return Plan(checkout.taken, operation, changes, detail=theirs[:12].decode())

    taken = execute_with_retry(context, plan)
    merge = taken.merge
    if merge.commit != merge.ours:
        with repository_of(context.vault) as repository:
            if repository.head != merge.ours:
                raise GitError("Someone committed in the vault at the same moment. Try again.")
            Trees(repository).advance(merge.commit, merge.changes, taken.not_checked_out, MESSAGE)
        with suppress(VergerError), context.ledger.transaction(durable=False) as db:
            post(db, [VaultCommitted(merge.commit.decode(), MESSAGE, vault=context.vault.id)])
    return taken


class Checkout:
    """What a merge means for the folder."""

    def __init__(self, context: WriteContext, repository: Repository, merge: Merge) -> None:
        self._context, self._repository, self._merge = context, repository, merge
        self._trees = Trees(repository)
        self.taken = Taken(merge)
        private = self._private()
        for path, file in merge.changes.items():
            if path in private:
                self.taken.held.append(path)
                continue
            if file and not is_content(path, file):
                self.taken.held.append(path)
            if is_content(path, file) or self._local(path):
                self.taken.paths.append(path)
        repository.refuse_filtered(self.taken.paths, arriving=merge.commit)

    def changes(self) -> list[Change]:
        merge, paths = self._merge, set(self.taken.paths)
        moves = self._trees.moves(merge.ours, merge.commit) if paths else {}
        sources = {new: old for old, new in moves.items() if old in paths}
        # A new fence goes up before the notes behind it arrive.
        ordered = sorted(self.taken.paths, key=lambda path: path != VAULT_JSON)
        return [self._change(path, sources.get(path)) for path in ordered]

    def _change(self, path: str, moved_from: str | None) -> Change:
        local, file = self._local(path), self._merge.changes[path]
        before = self._trees.read(local) if local else None
        # Git may convert line endings. Any other difference is an edit, for the writer to trip on.
        if (
            before
            and (found := self._context.read(path))
            and found.replace(b"\r\n", b"\n") == before
        ):
            before = found
        if not (file and file.is_plain):
            return Change(path, before, None)
        mode = 0o755 if file.mode & stat.S_IXUSR else None
        return Change(path, before, self._trees.read(file), moved_from, mode)

    def _local(self, path: str) -> File | None:
        """The committed file that is checked out here."""
        file = self._merge.before.get(path)
        return file if is_content(path, file) and path not in self._held_back else None

    def _private(self) -> set[str]:
        """Where a file is that git ignores. It is neither replaced nor committed."""
        root, paths = self._context.vault.root, self._merge.changes
        there = {path for path in paths if not self._local(path) and os.path.lexists(root / path)}
        # Git is asked last, so that a file which was saved just now does not pass for ignored.
        return there and there.difference(self._repository.pending())

    @cached_property
    def _held_back(self) -> dict[str, int]:
        return self._repository.held_back()
