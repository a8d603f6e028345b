"""Making the commits that the ledger lists as pending. One that git blocks is retried later."""

import sqlite3

from verger.shared.errors import VergerError
from verger.shared.messages.events import VaultCommitted
from verger.shared.messages.writes import NOTHING_CHANGED, Committed
from verger.triage.git.committing import commit_paths, refuse_filtered
from verger.triage.git.program import GitError, NeverCommitsError
from verger.triage.git.repository import open_repository, release_own_locks
from verger.triage.ledger.ledger import post
from verger.triage.writing.context import WriteContext

PENDING_MESSAGE = "vault: commit pending changes"

OWED = """
    SELECT entry, message, everything, time, actor
    FROM owed_commits CROSS JOIN entries ON id = entry
    WHERE vault = ? AND state = 'done' ORDER BY entry
"""


def flush_pending_commits(context: WriteContext) -> Committed:
    """Make the commits that the vault's entries are owed. Tells how the last one went."""
    vault = context.vault
    resuming = not vault.recovered or vault.uncommitted is not None
    if resuming:
        release_own_locks(vault.root)
    outcome = Committed(False, reason="The commit follows once the ledger can be written.")
    for owed in context.ledger.query(OWED, (vault.uid,)):
        try:
            outcome = Committed(True, _commit(context, owed, resuming))
        except NeverCommitsError as error:
            outcome = Committed(False, reason=str(error))
        except GitError as error:
            vault.uncommitted = str(error)
            return Committed(False, reason=f"{error} The commit follows once that is mended.")
        _paid(context, outcome, owed["message"], owed["entry"])
    vault.uncommitted = None
    return outcome


def commit_pending(context: WriteContext) -> Committed:
    """Commit everything outside dot-directories and .gitignore."""
    settled = flush_pending_commits(context)
    if context.vault.uncommitted:
        return settled
    try:
        with open_repository(context.vault.root) as repository:
            commit = commit_paths(
                repository, repository.pending(), PENDING_MESSAGE, even_empty=False
            )
    except GitError as error:
        return Committed(False, reason=str(error))
    if commit is None:
        return settled if settled.committed else Committed(False, reason=NOTHING_CHANGED)
    _paid(context, Committed(True, commit), PENDING_MESSAGE, None)
    return Committed(True, commit)


def _commit(context: WriteContext, owed: sqlite3.Row, resuming: bool) -> str | None:
    """The paths are committed as they are now: older content could revert the owner's commits."""
    with open_repository(context.vault.root) as repository:
        if owed["everything"]:
            paths = repository.pending()
        else:
            rows = context.ledger.query(
                "SELECT path FROM changes WHERE entry = ?", (owed["entry"],)
            )
            paths = [row["path"] for row in rows]
            refuse_filtered(repository, paths)
        # A commit of everything pending holds other people's work too.
        author = None if owed["everything"] else owed["actor"]
        # A crash may have come between the commit and the ledger's note of it.
        made = repository.head_if(owed["message"], since=owed["time"]) if resuming else None
        return (
            commit_paths(repository, paths, owed["message"], even_empty=made is None, author=author)
            or made
        )


def _paid(context: WriteContext, outcome: Committed, message: str, entry: int | None) -> None:
    context.vault.counts["commits"] += outcome.committed
    try:
        with context.ledger.transaction(durable=False) as db:
            db.execute("DELETE FROM owed_commits WHERE entry = ?", (entry,))
            if outcome.commit:
                post(db, [VaultCommitted(outcome.commit, message, vault=context.vault.id)])
    except VergerError:
        # The ledger's disk is full. The commit stands, and recovery will find it.
        context.vault.recovered = False
