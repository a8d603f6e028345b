"""The versions of files, stored once each under their SHA-256 and shared between vaults.

An edited file is stored as a delta on the version before it. Reading applies a chain of deltas to a
whole version. When a chain is full, the next delta is made against that whole version instead.
Streamed content is not here: it is in `files.py`, or in the vault's repository.
"""

import sqlite3
import zlib
from collections.abc import Iterable
from typing import NamedTuple

from verger.triage.ledger import deltas
from verger.triage.ledger.database import ROWS_A_STATEMENT
from verger.triage.plans import Change
from verger.triage.streamed import Content, Streamed, hash_of

LONGEST_CHAIN = 48
_SMALLEST_DELTA_BYTES = 256

_CHAIN = """
    WITH RECURSIVE chain (hash, depth) AS (
        SELECT ?, 0 UNION ALL SELECT base, depth + 1 FROM chain JOIN contents USING (hash)
    ) SELECT {} FROM chain CROSS JOIN contents USING (hash) ORDER BY depth DESC
"""
CHAIN_DATA = _CHAIN.format("format, data")
"""The rows that `rebuild` needs for a hash."""
_CHAIN_SIZES = _CHAIN.format("hash, length(data) AS size")
NEEDED = """
    SELECT before FROM changes JOIN entries ON id = entry WHERE NOT pruned AND before NOT NULL
    UNION SELECT after FROM changes JOIN entries ON id = entry WHERE NOT pruned AND after NOT NULL
"""


class Version(NamedTuple):
    hash: bytes
    content: bytes


def rebuild(chain: list[sqlite3.Row]) -> bytes:
    """The content that the rows of CHAIN_DATA stand for."""
    format, data = chain[0]
    content = zlib.decompress(data) if format == "zlib" else deltas.decompress(data)
    for _, delta in chain[1:]:
        content = deltas.apply_delta(content, delta)
    return content


class NewContents:
    """Both sides of some changes. They are hashed at once, ahead of the transaction."""

    def __init__(self, changes: Iterable[Change]) -> None:
        self._changes = list(changes)
        self._hashes = {c.path: (_hash(c.before), _hash(c.after)) for c in self._changes}

    def hashes(self, path: str) -> tuple[bytes | None, bytes | None]:
        return self._hashes[path]

    def store(self, db: sqlite3.Connection, vault: str, part: slice = slice(None)) -> None:
        """Store the content of the changes, or of a part of them, unless it is there already."""
        changes = self._changes[part]
        stored = _stored(db, [hash for each in changes for hash in self.hashes(each.path) if hash])
        for change in changes:
            previous = None
            for hash, side in zip(
                self.hashes(change.path), (change.before, change.after), strict=True
            ):
                if hash and isinstance(side, bytes):
                    if hash not in stored:
                        _store(db, Version(hash, side), previous)
                        stored.add(hash)
                    previous = Version(hash, side)
                elif isinstance(side, Streamed) and side.git_blob:
                    blob = (vault, hash, side.git_blob, side.size)
                    db.execute("INSERT OR IGNORE INTO git_blobs VALUES (?, ?, ?, ?)", blob)


def forget_unneeded(db: sqlite3.Connection) -> None:
    """Delete the versions that only pruned or deleted entries had."""
    losing_base = f"""
        WITH needed AS ({NEEDED})
        SELECT hash FROM contents WHERE hash IN needed AND base NOT IN needed AND base NOT NULL
    """
    for (hash,) in db.execute(losing_base).fetchall():
        db.execute(
            "UPDATE contents SET base = NULL, data = ? WHERE hash = ?",
            (deltas.compress(_read(db, hash)), hash),
        )
    for table in ("contents", "git_blobs"):
        db.execute(f"DELETE FROM {table} WHERE hash NOT IN ({NEEDED})")


def _hash(content: Content | None) -> bytes | None:
    return None if content is None else hash_of(content)


def _read(db: sqlite3.Connection, hash: bytes) -> bytes:
    return rebuild(db.execute(CHAIN_DATA, (hash,)).fetchall())


def _stored(db: sqlite3.Connection, hashes: list[bytes]) -> set[bytes]:
    """Those of these versions that the ledger has. One row for many spares a wait for the GIL."""
    found: set[bytes] = set()
    for start in range(0, len(hashes), ROWS_A_STATEMENT):
        batch = hashes[start : start + ROWS_A_STATEMENT]
        marks = ", ".join("?" * len(batch))
        sql = f"SELECT group_concat(hex(hash)) FROM contents WHERE hash IN ({marks})"
        if listed := db.execute(sql, batch).fetchone()[0]:
            found.update(map(bytes.fromhex, listed.split(",")))
    return found


def _store(db: sqlite3.Connection, new: Version, previous: Version | None) -> None:
    base, data = (previous and _as_delta(db, new, previous)) or (None, deltas.compress(new.content))
    db.execute(
        "INSERT INTO contents (hash, format, base, data) VALUES (?, 'zstd', ?, ?)",
        (new.hash, base, data),
    )


def _as_delta(db: sqlite3.Connection, new: Version, base: Version) -> tuple[bytes, bytes] | None:
    """A base's hash and the delta on it, unless a whole version would cost little more."""
    if len(new.content) < _SMALLEST_DELTA_BYTES:
        return None
    whole, *chain = db.execute(_CHAIN_SIZES, (base.hash,)).fetchall()
    if len(chain) >= LONGEST_CHAIN:
        base = Version(whole["hash"], _read(db, whole["hash"]))
    delta = deltas.make_delta(base.content, new.content)
    return (base.hash, delta) if len(delta) < whole["size"] / 2 else None
