"""Keeping the version of a file that a vault merge left out."""

import sqlite3

from verger.shared.messages.base import Call
from verger.triage.ledger.contents import NewContents
from verger.triage.ledger.entries import insert_entry
from verger.triage.plans import Change, Operation, Plan, Record


class SetAside(Record, frozen=True, tag="set_aside"):
    """Becomes an entry that changes no file: its diff shows what was lost, and undo restores it."""

    path: str
    lost: bytes
    kept: bytes
    mode: int | None
    summary: str

    def store(self, db: sqlite3.Connection, vault: str, entry: int | None) -> None:
        changes = [Change(self.path, self.lost, self.kept, mode=self.mode)]
        plan = Plan(None, Operation.SET_ASIDE, changes, summary=self.summary)
        # In Verger's name: undoing all that the caller did must not bring the lost version in.
        id = insert_entry(db, vault, plan, NewContents(changes), Call())
        db.execute("UPDATE entries SET state = 'done' WHERE id = ?", (id,))
