"""The one queued step that a pull and a received push share: commit, merge, write, advance.

The files are written before the branch moves. After a crash between the two they are ordinary
pending changes, and merging the same commit again finds them already in place.
"""

import stat
from contextlib import suppress
from pathlib import Path

from verger.shared.errors import VergerError
from verger.shared.messages.events import VaultCommitted
from verger.shared.messages.sync import Side
from verger.shared.messages.writes import NOTHING_CHANGED
from verger.triage.git.committing import advance_branch, lfs_paths
from verger.triage.git.objects import ObjectID
from verger.triage.git.program import GitError
from verger.triage.git.repository import Repository
from verger.triage.git.status import is_plain_file
from verger.triage.git.trees import Trees, write_tree
from verger.triage.plans import Operation, Plan
from verger.triage.sync.checkout import Checkout, file_changes, plan_checkout
from verger.triage.sync.sides import can_check_out
from verger.triage.sync.tree_merge import merge_trees
from verger.triage.writing.commits import commit_pending
from verger.triage.writing.vault import WritableVault
from verger.triage.writing.view import VaultView
from verger.triage.writing.writer import Writer

_MESSAGE = "vault: merge incoming changes"


def commit_or_refuse(vault: WritableVault) -> ObjectID:
    """Commit what is pending, and return the last commit. Raises CONFLICT if git cannot."""
    outcome = commit_pending(vault)
    with vault.repository() as repository:
        if not (outcome.committed or outcome.reason == NOTHING_CHANGED):
            raise GitError(outcome.reason)
        if repository.head is None:
            raise GitError("The vault's repository has no commit, and ignores every file.")
        return repository.head


def add_merge(
    view: VaultView, repository: Repository, ours: ObjectID, theirs: ObjectID, prefer: Side
) -> Checkout:
    """Add the commit that merges `theirs` into `ours`. No branch and no file changes yet."""
    merge = merge_trees(view, Trees(repository), ours, theirs, prefer)
    commit = ours
    if not merge.is_up_to_date:
        for content in merge.new_blobs:
            repository.objects.add_blob(content)
        tree = write_tree(repository, ours, merge.changes)
        commit = (
            theirs
            if merge.is_fast_forward
            else repository.add_commit(tree, [ours, theirs], _MESSAGE, view.call.actor)
        )
    paths = [
        path
        for path, file in merge.changes.items()
        if can_check_out(path, file or merge.before[path])
    ]
    return plan_checkout(repository, merge, commit, lfs_paths(repository, paths, commit))


def apply_incoming(
    writer: Writer, theirs: ObjectID, prefer: Side, operation: Operation
) -> Checkout:
    """Merge a commit that is in the vault's repository into its branch and its folder."""
    vault = writer.vault
    attempts: list[Checkout] = []

    def prepare() -> None:
        ours = commit_or_refuse(vault)
        with vault.repository() as repository:
            attempts.append(add_merge(writer.view, repository, ours, theirs, prefer))

    def plan(view: VaultView) -> Plan[Checkout]:
        with vault.repository() as repository:
            changes = file_changes(view, Trees(repository), attempts[-1])
        return Plan(attempts[-1], operation, changes, summary=theirs[:12].decode())

    checkout = writer.execute(plan, prepare=prepare)
    if checkout.moves_branch:
        _advance(vault, checkout, writer.call.actor)
    return checkout


def _advance(vault: WritableVault, checkout: Checkout, actor: str) -> None:
    """Bring git to a merge whose files are written, and announce its commit."""
    merge, commit = checkout.merge, checkout.commit
    _apply_executable_bits(vault.root, checkout)
    with vault.repository() as repository:
        if repository.head != merge.ours:
            raise GitError("Someone committed in the vault at the same moment. Try again.")
        advance_branch(repository, commit, merge.changes, checkout.held, _MESSAGE)
    event = VaultCommitted(commit.decode(), _MESSAGE, vault=vault.id, actor=actor)
    with suppress(VergerError):  # A full ledger must not hide the merge.
        vault.ledger.enqueue_events([event])


def _apply_executable_bits(root: Path, checkout: Checkout) -> None:
    """The writer keeps an existing file's mode, so the next commit would revert a changed bit."""
    for path, old in checkout.replaced.items():
        new, file = checkout.merge.changes[path], root / path
        if new and new.mode != old.mode and is_plain_file(file):
            with suppress(OSError):  # Some network and FAT mounts refuse to set a mode.
                mode = stat.S_IMODE(file.stat().st_mode) & ~0o111
                for_readers = (mode & 0o444) >> 2
                file.chmod(mode | for_readers if new.mode & stat.S_IXUSR else mode)
