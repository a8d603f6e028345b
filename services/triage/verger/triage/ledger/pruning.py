"""Forgetting the content of old entries."""

import sqlite3

from verger.triage.ledger.contents import forget_unneeded
from verger.triage.ledger.edits import forget_pruned_edits
from verger.triage.ledger.view import LedgerView
from verger.triage.plans import Record

_PRUNABLE = "vault = ? AND time < ? AND state != 'pending' AND NOT pruned"


class Prune(Record, frozen=True, tag="prune"):
    before: float

    def store(self, db: sqlite3.Connection, vault: str, entry: int | None) -> None:
        sql = f"UPDATE entries SET pruned = 1, bullet = NULL WHERE {_PRUNABLE}"
        db.execute(sql, (vault, self.before))
        forget_pruned_edits(db, vault)
        forget_unneeded(db)


def count_prunable(ledger: LedgerView, before: float) -> int:
    [(count,)] = ledger.query(
        f"SELECT count(*) FROM entries WHERE {_PRUNABLE}", (ledger.uid, before)
    )
    return int(count)
