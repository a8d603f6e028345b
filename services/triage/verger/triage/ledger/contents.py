"""The versions of files, stored once each under their SHA-256 and shared between vaults.

An edited file is stored as a delta on the version before it. Reading applies a chain of deltas to a
whole version. When a chain is full, the next delta is made against that whole version instead.
"""

import sqlite3
import zlib
from collections.abc import Iterable
from hashlib import sha256
from typing import NamedTuple

from verger.shared.errors import Code, VergerError
from verger.triage.ledger import deltas
from verger.triage.plans import Change

LONGEST_CHAIN = 48

_CHAIN = """
    WITH RECURSIVE chain (hash, depth) AS (
        SELECT ?, 0 UNION ALL SELECT base, depth + 1 FROM chain JOIN contents USING (hash)
    ) SELECT {} FROM chain CROSS JOIN contents USING (hash) ORDER BY depth DESC
"""
CHAIN_DATA = _CHAIN.format("format, data")
"""The rows that `rebuild` needs for a hash."""
_CHAIN_SIZES = _CHAIN.format("hash, length(data) AS size")
_NEEDED = """
    SELECT before FROM changes JOIN entries ON id = entry WHERE NOT pruned AND before NOT NULL
    UNION SELECT after FROM changes JOIN entries ON id = entry WHERE NOT pruned AND after NOT NULL
"""


class Version(NamedTuple):
    hash: bytes
    content: bytes


def digest(content: bytes) -> bytes:
    return sha256(content).digest()


def rebuild(chain: list[sqlite3.Row]) -> bytes:
    """The content that the rows of CHAIN_DATA stand for."""
    if not chain:
        raise VergerError(Code.CONFLICT, "That version was pruned from the ledger.")
    format, data = chain[0]
    content = zlib.decompress(data) if format == "zlib" else deltas.decompress(data)
    for _, delta in chain[1:]:
        content = deltas.apply_delta(content, delta)
    return content


class NewContents:
    """Both sides of some changes. They are hashed at once, ahead of the transaction."""

    def __init__(self, changes: Iterable[Change]) -> None:
        self._sides = {
            change.path: (_version(change.before), _version(change.after)) for change in changes
        }

    def hashes(self, path: str) -> tuple[bytes | None, bytes | None]:
        before, after = self._sides[path]
        return before and before.hash, after and after.hash

    def store(self, db: sqlite3.Connection) -> None:
        for before, after in self._sides.values():
            if before:
                _store(db, before, None)
            if after:
                _store(db, after, before)


def forget_unneeded(db: sqlite3.Connection) -> None:
    """Delete the versions that only pruned or deleted entries had."""
    losing_base = f"""
        WITH needed AS ({_NEEDED})
        SELECT hash FROM contents WHERE hash IN needed AND base NOT IN needed AND base NOT NULL
    """
    for (hash,) in db.execute(losing_base).fetchall():
        db.execute(
            "UPDATE contents SET base = NULL, data = ? WHERE hash = ?",
            (deltas.compress(_read(db, hash)), hash),
        )
    db.execute(f"DELETE FROM contents WHERE hash NOT IN ({_NEEDED})")


def _version(content: bytes | None) -> Version | None:
    return None if content is None else Version(digest(content), content)


def _read(db: sqlite3.Connection, hash: bytes) -> bytes:
    return rebuild(db.execute(CHAIN_DATA, (hash,)).fetchall())


def _store(db: sqlite3.Connection, new: Version, previous: Version | None) -> None:
    if db.execute("SELECT 1 FROM contents WHERE hash = ?", (new.hash,)).fetchone():
        return
    base, data = (previous and _as_delta(db, new, previous)) or (None, deltas.compress(new.content))
    db.execute(
        "INSERT INTO contents (hash, format, base, data) VALUES (?, 'zstd', ?, ?)",
        (new.hash, base, data),
    )


def _as_delta(db: sqlite3.Connection, new: Version, base: Version) -> tuple[bytes, bytes] | None:
    """A base's hash and the delta on it, unless a whole version would cost little more."""
    whole, *chain = db.execute(_CHAIN_SIZES, (base.hash,)).fetchall()
    if len(chain) >= LONGEST_CHAIN:
        base = Version(whole["hash"], _read(db, whole["hash"]))
    delta = deltas.make_delta(base.content, new.content)
    return (base.hash, delta) if len(delta) < whole["size"] / 2 else None
