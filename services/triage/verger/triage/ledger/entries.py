"""The ledger's main rows: an entry is one write, and a change is one file that it touched."""

import sqlite3
import time
from datetime import datetime
from typing import Any, NamedTuple

from verger.shared.access import Role
from verger.shared.errors import Code, VergerError
from verger.shared.messages.base import Call
from verger.triage.ledger.contents import NewContents
from verger.triage.ledger.database import insert_rows
from verger.triage.plans import Operation, Plan

NEWEST = 2**62
"""Above the id of every entry."""
OLD_ACTOR = "old-"
"""How the `actor_id` starts for an entry that was written before the ledger kept ids."""

# An undo can itself be undone, so an entry is undone if its chain of undos has an odd length.
IS_UNDONE = """(entry.undone_by IS NOT NULL AND (
    WITH RECURSIVE chain (id) AS (
        SELECT entry.undone_by
        UNION ALL SELECT undone_by FROM chain JOIN entries USING (id)
    ) SELECT count(id) % 2 FROM chain
))"""
"""An SQL condition on `entries AS entry`."""

IS_UNSEEN = f"(operation = 'append' AND id > ? AND by_agent AND NOT {IS_UNDONE})"
"""An agent's append that stands, and is newer than the given entry."""

COLUMNS = f"""
    id, time, actor, actor_id, by_agent, run, operation, bullet, reason, merged_into, summary,
    pruned, {IS_UNDONE} AS undone
"""
_INSERT = """
    INSERT INTO entries (
        vault, time, actor, actor_id, by_agent, run, operation, bullet, reason, merged_into, summary
    ) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
"""


def iso_time(time: float) -> str:
    """An entry's time as the API gives it, in the owner's zone."""
    return datetime.fromtimestamp(time).astimezone().isoformat(timespec="milliseconds")


class EntryRow(NamedTuple):
    """One write. `Plan` explains `bullet`, `reason`, `merged_into` and `summary`."""

    id: int
    time: float
    actor: str
    actor_id: str
    by_agent: bool
    run: str | None
    operation: Operation
    bullet: str | None
    reason: str | None
    merged_into: str | None
    summary: str | None
    pruned: bool
    undone: bool

    @classmethod
    def of(cls, row: sqlite3.Row) -> "EntryRow":
        fields: dict[str, Any] = {name: row[name] for name in cls._fields}
        fields |= {name: bool(fields[name]) for name in ("by_agent", "pruned", "undone")}
        fields["operation"] = Operation(fields["operation"])
        return cls(**fields)

    def require_content(self) -> None:
        """Refuse a pruned entry, even if another entry has kept the same content."""
        if self.pruned:
            raise VergerError(Code.CONFLICT, f"Entry {self.id} was pruned from the ledger.")


class ChangeRow(NamedTuple):
    """A `Change` with hashes in place of its content."""

    path: str
    before: bytes | None
    after: bytes | None
    moved_from: str | None
    mode: int | None


def insert_entry(
    db: sqlite3.Connection, vault: str, plan: Plan[Any], contents: NewContents, call: Call
) -> int:
    """Add a pending entry with its changes and their content."""
    principal = call.principal
    who = (principal.name, principal.id, principal.role is Role.AGENT, call.run)
    what = (plan.operation, plan.bullet, plan.reason, plan.merged_into, plan.summary)
    entry = db.execute(_INSERT, (vault, time.time(), *who, *what)).lastrowid
    assert entry is not None
    contents.store(db, vault)
    rows = [(entry, c.path, *contents.hashes(c.path), c.moved_from, c.mode) for c in plan.changes]
    insert_rows(db, "changes", rows)
    return entry
