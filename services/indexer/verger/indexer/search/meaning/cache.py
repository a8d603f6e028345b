"""A vault's vectors on disk, by the hash of their text, so that no text is embedded twice."""

import sqlite3
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import closing, suppress
from hashlib import blake2b
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

# A vector is a float32 scale and one int8 for each dimension.
_SETUP = """
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS vectors_v1 (hash INTEGER PRIMARY KEY, vector BLOB NOT NULL);
"""


def text_hash(model_id: bytes, text: str) -> int:
    return int.from_bytes(blake2b(model_id + text.encode(), digest_size=8).digest(), signed=True)


class VectorCache:
    """Every method blocks. A damaged file is started again, and one that cannot be written is
    done without: the vectors are then made again at the next start.
    """

    def __init__(self, folder: Path) -> None:
        self._file = folder / "vectors.sqlite"

    def read(self, hashes: Iterable[int]) -> dict[int, bytes]:
        query = "SELECT hash, vector FROM vectors_v1 WHERE hash = ?"
        rows = self._use(lambda db: [row for each in hashes for row in db.execute(query, [each])])
        return dict(rows or ())

    def write(self, vectors: Mapping[int, bytes]) -> None:
        self._use(
            lambda db: db.executemany("REPLACE INTO vectors_v1 VALUES (?, ?)", vectors.items())
        )

    def keep_only(self, hashes: Collection[int]) -> None:
        def prune(db: sqlite3.Connection) -> None:
            unused = [
                row for row in db.execute("SELECT hash FROM vectors_v1") if row[0] not in hashes
            ]
            db.executemany("DELETE FROM vectors_v1 WHERE hash = ?", unused)

        self._use(prune)

    def _use(self, work: Callable[[sqlite3.Connection], T]) -> T | None:
        with suppress(OSError, sqlite3.OperationalError):
            self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            try:
                with closing(sqlite3.connect(self._file)) as db, db:
                    db.executescript(_SETUP)
                    return work(db)
            except sqlite3.DatabaseError as error:
                if error.sqlite_errorname in ("SQLITE_CORRUPT", "SQLITE_NOTADB"):
                    self._file.unlink()
        return None
