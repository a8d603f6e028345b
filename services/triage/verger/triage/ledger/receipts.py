"""Which files a merge or an import has put into a vault, so that none goes in twice."""

import sqlite3

import msgspec

from verger.triage.ledger.entries import IS_UNDONE
from verger.triage.ledger.view import LedgerView
from verger.triage.plans import Record

_STANDING = f"""
    SELECT source, path, hash, went, counted FROM merged
    LEFT JOIN entries AS entry ON id = merged.entry
    WHERE merged.vault = ? AND (merged.entry IS NULL OR state = 'done' AND NOT {IS_UNDONE})
    ORDER BY merged.rowid
"""
_INSERT = """
    INSERT INTO merged (vault, source, path, hash, went, counted, entry)
    VALUES (?, ?, ?, ?, ?, ?, ?)
"""


class Receipt(Record, frozen=True, tag="receipt"):
    source: str
    """The uid of the vault that the file came from, or the name of an import's source."""
    path: str
    hash: bytes
    went: str
    """The file's path in the target."""
    counted: dict[str, int]
    """The counters in its frontmatter that were added to the target's."""

    def store(self, db: sqlite3.Connection, vault: str, entry: int | None) -> None:
        counted = msgspec.json.encode(self.counted)
        db.execute(_INSERT, (vault, self.source, self.path, self.hash, self.went, counted, entry))


def latest_receipts(ledger: LedgerView) -> dict[tuple[str, str], Receipt]:
    """The latest receipt for each source and path, without those of entries that are undone."""
    return {
        (source, path): Receipt(source, path, hash, went, msgspec.json.decode(counted))
        for source, path, hash, went, counted in ledger.query(_STANDING, (ledger.uid,))
    }
