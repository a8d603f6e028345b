"""How far a person has reviewed the agents' appends."""

import sqlite3

from verger.triage.ledger.entries import IS_UNSEEN
from verger.triage.ledger.view import LedgerView
from verger.triage.plans import Record

_ADVANCE = """
    INSERT INTO seen VALUES (?, ?)
    ON CONFLICT (vault) DO UPDATE SET up_to = max(up_to, excluded.up_to)
"""
_COUNT = f"""
    SELECT count(*) FROM entries AS entry WHERE vault = ? AND state = 'done' AND {IS_UNSEEN}
"""


class SeenUpTo(Record, frozen=True, tag="seen"):
    up_to: int

    def store(self, db: sqlite3.Connection, vault: str, entry: int | None) -> None:
        db.execute(_ADVANCE, (vault, self.up_to))


def seen_up_to(ledger: LedgerView) -> int:
    """The newest entry that a person has marked as seen, or 0."""
    rows = ledger.query("SELECT up_to FROM seen WHERE vault = ?", (ledger.uid,))
    return int(rows[0]["up_to"]) if rows else 0


def count_unseen(ledger: LedgerView, up_to: int) -> int:
    return int(ledger.query(_COUNT, (ledger.uid, up_to))[0][0])
