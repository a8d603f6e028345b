"""The text that snippets are cut from.

Tantivy could store it, but unpacks a whole block for each hit, which took half of a search's time.
"""

import sqlite3
import zlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

# Nothing is flushed: the index has each body's checksum, and a note that differs is read again.
_SETUP = """
    PRAGMA locking_mode = EXCLUSIVE;
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS bodies (id INTEGER PRIMARY KEY, body BLOB NOT NULL);
"""


class Bodies:
    """One thread may write while another reads. With no file it lives in memory."""

    def __init__(self, file: Path | None) -> None:
        self._db = sqlite3.connect(file or ":memory:", check_same_thread=False)
        self._db.executescript(_SETUP)

    def checksums(self) -> dict[int, int]:
        rows = self._db.execute("SELECT id, CAST(body AS BLOB) FROM bodies")
        return {id: zlib.crc32(body or b"") for id, body in rows}

    def read(self, ids: Sequence[int]) -> dict[int, bytes]:
        marks = ",".join("?" * len(ids))
        return dict(self._db.execute(f"SELECT id, body FROM bodies WHERE id IN ({marks})", ids))

    def write(self, bodies: Mapping[int, bytes]) -> None:
        with self._db:
            self._db.executemany("REPLACE INTO bodies VALUES (?, ?)", bodies.items())

    def drop(self, ids: Iterable[int]) -> None:
        with self._db:
            self._db.executemany("DELETE FROM bodies WHERE id = ?", zip(ids))

    def close(self) -> None:
        self._db.close()
