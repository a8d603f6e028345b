"""The ledger's two connections: one writes and one reads, so a long query holds up no write."""

import sqlite3
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

from verger.shared.database import connect, database_errors, migrate, migrations_of
from verger.shared.errors import Code, VergerError

Values = Sequence[Any] | Mapping[str, Any]

ROWS_A_STATEMENT = 200


def insert_rows(db: sqlite3.Connection, table: str, rows: Sequence[Sequence[Any]]) -> None:
    """Insert many rows to a statement. `executemany` would wait for the GIL after each row."""
    for start in range(0, len(rows), ROWS_A_STATEMENT):
        batch = rows[start : start + ROWS_A_STATEMENT]
        marks = ", ".join([f"({', '.join('?' * len(batch[0]))})"] * len(batch))
        db.execute(f"INSERT INTO {table} VALUES {marks}", list(chain.from_iterable(batch)))


class Database:
    def __init__(self, file: Path) -> None:
        self._writer = connect(file)
        migrate(self._writer, file, migrations_of(__package__))
        self._reader = connect(file)
        self._reader.execute("PRAGMA query_only = ON")
        self._writing, self._reading = threading.Lock(), threading.Lock()
        self._closed = False

    def close(self) -> None:
        with self._writing, self._reading:
            self._reader.close()
            self._writer.close()
            self._closed = True

    def query(self, sql: str, values: Values = ()) -> list[sqlite3.Row]:
        with self._using(self._reading, "read"):
            return self._reader.execute(sql, values).fetchall()

    @contextmanager
    def transaction(self, *, durable: bool = True) -> Iterator[sqlite3.Connection]:
        """Write all or nothing. Only what recovery can work out again need not be `durable`."""
        with self._using(self._writing, "written"):
            self._writer.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            with self._writer:
                self._writer.execute("BEGIN IMMEDIATE")
                yield self._writer

    def erase_deleted(self) -> None:
        """Rewrite the file and empty its write-ahead log, since deleted rows linger in both."""
        with self._using(self._writing, "compacted"), self._reading:
            self._writer.execute("PRAGMA synchronous = FULL")
            self._writer.execute("VACUUM")
            busy, _, _ = self._writer.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        if busy:
            raise VergerError(
                Code.UNAVAILABLE, "Another program, such as a backup, is reading the ledger. Retry."
            )

    @contextmanager
    def _using(self, lock: "threading.Lock", verb: str) -> Iterator[None]:
        with lock, database_errors(f"The ledger cannot be {verb}"):
            if self._closed:
                raise VergerError(
                    Code.UNAVAILABLE, "The triage service is stopping. Try again soon."
                )
            yield
