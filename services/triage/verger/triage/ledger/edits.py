"""The edits that agents have proposed, and the decisions on them. Undo applies to both."""

import sqlite3
from typing import NamedTuple

from verger.shared.etags import etag
from verger.triage.ledger.entries import IS_UNDONE
from verger.triage.ledger.view import LedgerView
from verger.triage.plans import Operation, Record

_IS_DECIDED = f"""EXISTS (
    SELECT 1 FROM entries AS entry WHERE id = edits.decided_by AND NOT {IS_UNDONE}
)"""
_LAST_RELINKING = f"""
    SELECT max(entry.id) FROM relinked_edits AS link CROSS JOIN entries AS entry ON id = link.entry
    WHERE link.vault = edits.vault AND edit = edits.id AND NOT {IS_UNDONE}
"""
_JOIN_RELINKED = f"""
    LEFT JOIN relinked_edits AS relinked
        ON (relinked.vault, edit, relinked.entry) = (edits.vault, edits.id, ({_LAST_RELINKING}))
"""
_OLD, _NEW = "coalesce(relinked.old, edits.old)", "coalesce(relinked.new, edits.new)"
_WAITING = f"""
    SELECT edits.id, entry.id, path, etag, actor, actor_id, time, edits.reason,
        {_OLD} AS old, {_NEW} AS new
    FROM edits CROSS JOIN entries AS entry ON entry.id = edits.entry {_JOIN_RELINKED}
    WHERE edits.vault = ? AND NOT {_IS_DECIDED} AND NOT {IS_UNDONE} ORDER BY edits.id
"""
_ACCEPTANCE = f"""
    SELECT entry.id, path FROM edits CROSS JOIN entries AS entry ON entry.id = decided_by
    WHERE edits.entry = ? AND operation != ? AND NOT {IS_UNDONE}
"""
_REJECTIONS = f"""
    SELECT edits.entry, path, entry.reason
    FROM edits CROSS JOIN entries AS entry ON entry.id = decided_by {_JOIN_RELINKED}
    WHERE edits.vault = :vault AND ({_OLD} = :old AND :old != '' OR {_NEW} = :new)
        AND operation = :operation AND entry.reason IS NOT NULL AND NOT {IS_UNDONE}
    ORDER BY entry.id DESC
"""
_LAST_VERSION = """
    SELECT after FROM changes CROSS JOIN entries ON id = entry
    WHERE path = ? AND entry > ? AND vault = ? AND state = 'done' ORDER BY entry DESC LIMIT 1
"""
_FORGET = f"""
    UPDATE edits SET reason = '', old = '', new = '' WHERE vault = ? AND EXISTS (
        SELECT 1 FROM entries AS entry
        WHERE id = edits.decided_by AND pruned AND entry.reason IS NULL AND NOT {IS_UNDONE}
    )
"""
_FORGET_RELINKED = """
    DELETE FROM relinked_edits
    WHERE (vault, edit) IN (SELECT vault, id FROM edits WHERE vault = ? AND old = '')
"""


class EditRow(NamedTuple):
    id: int
    entry: int
    path: str
    etag: str
    """The version of the note that the edit was proposed for."""
    actor: str
    actor_id: str
    time: float
    reason: str
    old: str
    new: str


class ProposedEdit(Record, frozen=True, tag="proposed_edit"):
    id: int
    path: str
    etag: str
    reason: str
    old: str
    new: str

    def store(self, db: sqlite3.Connection, vault: str, entry: int | None) -> None:
        row = (vault, self.id, entry, self.path, self.etag, self.reason, self.old, self.new)
        db.execute("INSERT INTO edits VALUES (?, ?, ?, NULL, ?, ?, ?, ?, ?)", row)


class RelinkedEdit(Record, frozen=True, tag="relinked_edit"):
    """A waiting edit's texts, with their links rewritten as they are in its note."""

    id: int
    old: str
    new: str

    def store(self, db: sqlite3.Connection, vault: str, entry: int | None) -> None:
        row = (vault, self.id, entry, self.old, self.new)
        db.execute("INSERT INTO relinked_edits VALUES (?, ?, ?, ?, ?)", row)


class EditDecision(Record, frozen=True, tag="edit_decision"):
    id: int

    def store(self, db: sqlite3.Connection, vault: str, entry: int | None) -> None:
        sql = "UPDATE edits SET decided_by = ? WHERE vault = ? AND id = ?"
        db.execute(sql, (entry, vault, self.id))


def waiting_edits(ledger: LedgerView) -> list[EditRow]:
    """List the edits that wait, oldest first, each with the path that its note has now."""
    return _at_present_paths(ledger, ledger.query(_WAITING, (ledger.uid,)))


def next_edit_id(ledger: LedgerView) -> int:
    sql = "SELECT coalesce(max(id), 0) + 1 FROM edits WHERE vault = ?"
    return int(ledger.query(sql, (ledger.uid,))[0][0])


def last_edit_rejection(ledger: LedgerView, path: str, old: str, new: str) -> str | None:
    """Why a person last rejected an edit to this note that had the same `old` or `new`."""
    values = {"vault": ledger.uid, "old": old, "new": new, "operation": Operation.REJECT}
    for entry, path_then, reason in ledger.query(_REJECTIONS, values):
        if ledger.moved_to(path_then, after=entry) == path:
            return str(reason)
    return None


def acceptance_of(ledger: LedgerView, entry: int) -> tuple[int, str] | None:
    """The entry that accepted the edit which this one proposed, and its note's path."""
    for accepted_by, path in ledger.query(_ACCEPTANCE, (entry, Operation.REJECT)):
        return accepted_by, ledger.moved_to(path, after=entry)
    return None


def count_waiting_edits(ledger: LedgerView) -> int:
    return int(ledger.query(f"SELECT count(*) FROM ({_WAITING})", (ledger.uid,))[0][0])


def same_waiting_edit(ledger: LedgerView, path: str, old: str, new: str) -> int | None:
    """The id of a waiting edit that makes the very same change."""
    sql = f"SELECT * FROM ({_WAITING}) WHERE old = ? AND new = ?"
    rows = _at_present_paths(ledger, ledger.query(sql, (ledger.uid, old, new)))
    return next((row.id for row in rows if row.path == path), None)


def was_proposed(ledger: LedgerView, edit: EditRow) -> bool:
    """Whether this vault has had the edit, at its path, whatever was decided on it."""
    sql = "SELECT 1 FROM edits WHERE vault = ? AND path = ? AND etag = ? AND old = ? AND new = ?"
    return bool(ledger.query(sql, (ledger.uid, edit.path, edit.etag, edit.old, edit.new)))


def last_known_etag(ledger: LedgerView, edit: EditRow) -> str | None:
    """The version of an edit's note that Verger saw last. None if Verger deleted the note."""
    for (hash,) in ledger.query(_LAST_VERSION, (edit.path, edit.entry, ledger.uid)):
        content = ledger.content(hash)
        return etag(content) if isinstance(content, bytes) else None
    return edit.etag


def forget_pruned_edits(db: sqlite3.Connection, vault: str) -> None:
    """Erase the text of edits whose decision is pruned, unless it has a reason to tell agents."""
    db.execute(_FORGET, (vault,))
    db.execute(_FORGET_RELINKED, (vault,))


def _at_present_paths(ledger: LedgerView, rows: list[sqlite3.Row]) -> list[EditRow]:
    edits = (EditRow(*row) for row in rows)
    return [edit._replace(path=ledger.moved_to(edit.path, after=edit.entry)) for edit in edits]
