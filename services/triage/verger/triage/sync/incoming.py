"""The one queued step that a pull and a received push share: commit, merge, write, advance.

The files are written before the branch moves. After a crash between the two they are ordinary
pending changes, and merging the same commit again finds them already in place.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

from verger.shared.errors import Code, VergerError
from verger.shared.messages.base import Call
from verger.shared.messages.events import VaultCommitted
from verger.shared.messages.sync import Side
from verger.shared.messages.writes import NOTHING_CHANGED
from verger.shared.paths import printable
from verger.triage.git.committing import advance_branch, refuse_filtered
from verger.triage.git.objects import ObjectID
from verger.triage.git.program import GitError
from verger.triage.git.repository import Repository, open_repository
from verger.triage.git.trees import Trees, write_tree
from verger.triage.ledger.ledger import post
from verger.triage.plans import Plan
from verger.triage.sync.checkout import Checkout, file_changes, plan_checkout
from verger.triage.sync.merging import merge_trees
from verger.triage.writing.commits import commit_pending
from verger.triage.writing.context import WriteContext
from verger.triage.writing.state import Triage
from verger.triage.writing.vault import WritableVault
from verger.triage.writing.writer import execute_with_retry, run_in_vault

T = TypeVar("T")

PULL, PUSH = "pull", "push"
MESSAGE = "vault: merge incoming changes"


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
    """Open a vault's repository. Whatever stops git there is a 409 with its reason."""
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


def add_merge(
    context: WriteContext, repository: Repository, ours: ObjectID, theirs: ObjectID, prefer: Side
) -> Checkout:
    """Add the commit that merges `theirs` into `ours`. No branch and no file changes yet."""
    merge = merge_trees(context, Trees(repository), ours, theirs, prefer)
    commit = ours
    if not merge.is_up_to_date:
        for content in merge.new_blobs:
            repository.objects.add_blob(content)
        tree = write_tree(repository, ours, merge.changes)
        commit = (
            theirs
            if merge.is_fast_forward
            else repository.add_commit(tree, [ours, theirs], MESSAGE)
        )
    checkout = plan_checkout(repository, merge, commit)
    refuse_filtered(repository, checkout.paths, incoming=commit)
    return checkout


def apply_incoming(
    context: WriteContext, theirs: ObjectID, prefer: Side, operation: str
) -> Checkout:
    """Merge a commit that is in the vault's repository into its branch and its folder."""

    def attempt() -> Plan[Checkout]:
        ours = commit_all(context)
        with repository_of(context.vault) as repository:
            checkout = add_merge(context, repository, ours, theirs, prefer)
            changes = file_changes(context, Trees(repository), checkout)
        return Plan(checkout, operation, changes, detail=theirs[:12].decode())

    checkout = execute_with_retry(context, attempt)
    if checkout.moves_branch:
        with repository_of(context.vault) as repository:
            if repository.head != checkout.merge.ours:
                raise GitError("Someone committed in the vault at the same moment. Try again.")
            advance_branch(
                repository, checkout.commit, checkout.merge.changes, checkout.held, MESSAGE
            )
        with suppress(VergerError), context.ledger.transaction(durable=False) as db:
            post(db, [VaultCommitted(checkout.commit.decode(), MESSAGE, vault=context.vault.id)])
    return checkout


def printable_paths(paths: Iterable[str]) -> list[str]:
    return sorted(set(map(printable, paths)))
