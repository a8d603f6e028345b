"""Who wrote a file that waits in the inbox."""

from typing import NamedTuple

from verger.triage.ledger.entries import COLUMNS, IS_UNDONE, NEWEST, EntryRow
from verger.triage.ledger.view import LedgerView
from verger.triage.plans import Operation

_WRITES = f"""
    SELECT {COLUMNS}, before, after, moved_from
    FROM changes CROSS JOIN entries AS entry ON id = changes.entry
    WHERE path = ? AND vault = ? AND changes.entry < ? AND state = 'done' AND operation != ?
        AND NOT {IS_UNDONE}
    ORDER BY changes.entry DESC
"""


class Authors(NamedTuple):
    creation: EntryRow | None
    """The write that made the file. None if it came from outside Verger."""
    by_others: list[EntryRow]
    """The later writes of anyone else, oldest first. Those that were undone are left out."""
    last_hash: bytes | None
    """The hash of what Verger last wrote, which an edit outside Verger no longer matches."""


def authors_of(ledger: LedgerView, path: str) -> Authors:
    """Read a file's history back to its creation, across renames."""
    writes: list[EntryRow] = []
    creation = last_hash = None
    earlier: str | None = path
    while earlier:
        older_than = writes[-1].id if writes else NEWEST
        rows = ledger.query(_WRITES, (earlier, ledger.uid, older_than, Operation.UNDO))
        earlier = None
        for row in rows:
            if row["after"] is None:
                break  # The deletion of another file that had this path.
            writes.append(EntryRow.of(row))
            last_hash = last_hash or row["after"]
            if row["before"] is None:
                earlier = row["moved_from"]
                creation = None if earlier else writes[-1]
                break
    others = [row for row in reversed(writes) if not creation or row.actor_id != creation.actor_id]
    return Authors(creation, others, last_hash)
