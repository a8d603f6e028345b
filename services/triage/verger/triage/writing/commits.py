"""Making the commits that the ledger lists as pending. One that git blocks is retried later."""

from contextlib import suppress

from verger.shared.errors import VergerError
from verger.shared.messages.events import VaultCommitted
from verger.shared.messages.writes import NOTHING_CHANGED, Committed
from verger.triage.git.committing import commit_paths, refuse_filtered
from verger.triage.git.program import GitError, NeverCommitsError
from verger.triage.git.repository import open_repository, release_own_locks
from verger.triage.ledger.view import PendingCommit
from verger.triage.writing.vault import WritableVault

PENDING_MESSAGE = "vault: commit pending changes"


def flush_pending_commits(vault: WritableVault) -> Committed:
    """Make the commits that the vault's entries wait for, in order. Tells how the last one went."""
    resuming = not vault.recovered or vault.uncommitted is not None
    if resuming:
        release_own_locks(vault.root)
    outcome = Committed(False, reason="The commit follows once the ledger can be written.")
    for pending in vault.history.pending_commits():
        try:
            outcome = Committed(True, _commit(vault, pending, resuming))
        except NeverCommitsError as error:
            outcome = Committed(False, reason=str(error))
        except GitError as error:
            vault.uncommitted = str(error)
            return Committed(False, reason=f"{error} The commit follows once that is fixed.")
        try:
            _mark_committed(vault, outcome, pending.message, pending.actor, pending.entry)
        except VergerError as error:
            # The ledger's disk is full. The commit stands, and the next attempt finds it in git.
            vault.uncommitted = error.message
            return outcome
    vault.uncommitted = None
    return outcome


def commit_pending(vault: WritableVault, actor: str | None = None) -> Committed:
    """Commit every change outside dot-directories and .gitignore. `actor` is who asked for it."""
    flushed = flush_pending_commits(vault)
    if vault.uncommitted:
        return flushed
    try:
        with open_repository(vault.root) as repository:
            paths = repository.pending()
            commit = commit_paths(repository, paths, PENDING_MESSAGE, even_empty=False)
    except GitError as error:
        return Committed(False, reason=str(error))
    if commit is None:
        return flushed if flushed.committed else Committed(False, reason=NOTHING_CHANGED)
    outcome = Committed(True, commit)
    with suppress(VergerError):  # A full ledger must not hide the commit.
        _mark_committed(vault, outcome, PENDING_MESSAGE, actor, None)
    return outcome


def _commit(vault: WritableVault, pending: PendingCommit, resuming: bool) -> str | None:
    """Commit an entry's paths as they are now: older content could revert the owner's commits."""
    with open_repository(vault.root) as repository:
        if pending.everything:
            # It holds other people's work too, so it names no author.
            paths, author = repository.pending(), None
        else:
            paths, author = vault.history.paths(pending.entry), pending.actor
            refuse_filtered(repository, paths)
        # A crash may have come between the commit and the ledger's note of it.
        made = repository.head_if(pending.message, since=pending.time) if resuming else None
        new = commit_paths(repository, paths, pending.message, even_empty=not made, author=author)
        return new or made


def _mark_committed(
    vault: WritableVault, outcome: Committed, message: str, actor: str | None, entry: int | None
) -> None:
    vault.counts["commits"] += outcome.committed
    commit = outcome.commit
    events = [VaultCommitted(commit, message, vault=vault.id, actor=actor)] if commit else []
    vault.ledger.mark_committed(entry, events)
