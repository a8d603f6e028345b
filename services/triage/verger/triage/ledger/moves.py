"""Where Verger itself last moved a file."""

from verger.triage.ledger.view import LedgerView
from verger.triage.plans import Operation

_REMOVALS = """
    SELECT gone.entry, moved.path, operation FROM changes AS gone
    CROSS JOIN entries ON id = gone.entry
    LEFT JOIN changes AS moved ON moved.entry = gone.entry AND moved.moved_from = gone.path
    WHERE gone.path = ? AND gone.entry > ? AND gone.after IS NULL AND vault = ? AND state = 'done'
    ORDER BY gone.entry
"""


def last_moved_to(ledger: LedgerView, path: str) -> str | None:
    """Where the last file that left this path is now, unless it was deleted.

    A move that came by a pull or a push does not count, since it was only guessed from contents.
    """
    target = None
    removals = ledger.query(_REMOVALS, (path, 0, ledger.uid))[-1:]
    while removals:
        entry, target, operation = removals[0]
        if target is None or operation in (Operation.PULL, Operation.PUSH):
            return None
        removals = ledger.query(_REMOVALS, (target, entry, ledger.uid))
    return target
