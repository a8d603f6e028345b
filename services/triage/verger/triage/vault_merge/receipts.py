"""The ledger's memory of which files went into which vault, so that none goes in twice.

A receipt is stored just before the entry that writes its file, and counts only if that entry was
carried out and is not undone. Everything here blocks; hold the target's turn.
"""

from collections.abc import Iterable
from typing import NamedTuple

import msgspec

from verger.triage.history.entries import Entries
from verger.triage.ledger.ledger import Ledger

MERGE_VAULTS = "merge_vaults"

_CONFIRM = """
    UPDATE merged SET follows = NULL, entry = (
        SELECT min(id) FROM entries
        WHERE vault = target AND operation = ? AND id > follows AND state = 'done'
    ) WHERE target = ? AND follows IS NOT NULL AND EXISTS (
        SELECT 1 FROM entries
        WHERE vault = target AND operation = ?1 AND id > follows AND state = 'done'
    )
"""
_ALL = "SELECT source, path, hash, went, counted, entry FROM merged WHERE target = ? ORDER BY rowid"


class Receipt(NamedTuple):
    source: str
    """The vault's uid."""
    path: str
    hash: bytes
    went: str
    counted: dict[str, int]


def load(ledger: Ledger, target: str) -> dict[tuple[str, str], Receipt]:
    """The latest receipt for each source uid and path."""
    with ledger.transaction() as db:
        db.execute(_CONFIRM, (MERGE_VAULTS, target))
        db.execute("DELETE FROM merged WHERE target = ? AND follows IS NOT NULL", (target,))
    merges = Entries(ledger, target).find(operation=MERGE_VAULTS)
    undone = {row["id"] for row in merges if row["undone"]}
    return {
        (source, path): Receipt(source, path, hash, went, msgspec.json.decode(counted))
        for source, path, hash, went, counted, entry in ledger.query(_ALL, (target,))
        if entry not in undone
    }


def store(ledger: Ledger, target: str, receipts: Iterable[Receipt], *, has_entry: bool) -> None:
    """Without an entry to come, the target already holds all that the receipts name."""
    with ledger.transaction() as db:
        (last,) = db.execute("SELECT coalesce(max(id), 0) FROM entries").fetchone()
        db.executemany(
            "INSERT INTO merged VALUES (?, ?, ?, ?, ?, ?, ?, NULL)",
            [
                (target, *each[:-1], msgspec.json.encode(each.counted), last if has_entry else None)
                for each in receipts
            ],
        )
