"""The gateway's SQLite database. It is read once at start, so no request waits for a read."""

import asyncio
import sqlite3
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from verger.shared.database import connect, database_errors, migrate, migrations_of

Statement = tuple[str, Mapping[str, Any]]
"""SQL, and its named parameters."""


class AccessDatabase:
    def __init__(self, folder: Path) -> None:
        """Open the database and upgrade its tables. Blocks."""
        file = folder / "access.sqlite"
        self._db = connect(file)
        self._lock = threading.Lock()
        migrate(self._db, file, migrations_of(__package__))

    def rows(self, table: str) -> list[sqlite3.Row]:
        """Read a whole table, oldest row first. Blocks."""
        return self._db.execute(f"SELECT * FROM {table} ORDER BY rowid").fetchall()

    async def write(self, *statements: Statement) -> None:
        """Run the statements as one durable transaction."""
        await asyncio.to_thread(self.write_blocking, *statements)

    def write_blocking(self, *statements: Statement) -> None:
        with self._lock, database_errors("Tokens and sessions cannot be saved"), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            for sql, parameters in statements:
                self._db.execute(sql, parameters)

    def close(self) -> None:
        with self._lock:
            self._db.close()


def upsert(table: str, /, **row: Any) -> Statement:
    """Make the statement that adds a row, or updates the row with the same key."""
    columns, values = ", ".join(row), ", ".join(f":{column}" for column in row)
    insert = f"INSERT INTO {table} ({columns}) VALUES ({values})"
    return f"{insert} ON CONFLICT DO UPDATE SET ({columns}) = ({values})", row


def delete(table: str, /, **key: Any) -> Statement:
    """Make the statement that deletes the rows with these values."""
    return f"DELETE FROM {table} WHERE {' AND '.join(f'{name} = :{name}' for name in key)}", key
