"""The record of every write, in SQLite; `ledger.sql` has its tables. Every method blocks."""

import os
import sqlite3
import threading
import time
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from typing import Any

import msgspec

from verger.shared.errors import Code, VergerError
from verger.shared.messages.base import Call, Request
from verger.shared.messages.events import Event
from verger.shared.state_files import check_version
from verger.triage.plans import Change, Plan
from verger.triage.storage import disk

VERSION = 1

_CHECK_DISK = "Check the free space and permissions of VERGER_HOME."


def digest(content: bytes) -> bytes:
    return sha256(content).digest()


def fingerprint(request: Request[Any]) -> bytes:
    return digest(msgspec.json.encode((type(request).__name__, request), order="sorted"))


class Ledger:
    def __init__(self, file: Path) -> None:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # A second triage here would save its own, stale registry over this one's.
        self._lock = disk.lock(file.parent, "this VERGER_HOME")
        file.touch(mode=0o600)
        # Two connections, so that a long query holds up no write.
        self._writer, self._reader = _connect(file), _connect(file)
        self._writing, self._reading = threading.Lock(), threading.Lock()
        self._closed = False
        (version,) = self._writer.execute("PRAGMA user_version").fetchone()
        check_version(file, version, VERSION)
        if version == 0:
            tables = files(__package__).joinpath("ledger.sql").read_text()
            self._writer.executescript(f"BEGIN; {tables} PRAGMA user_version = {VERSION}; COMMIT")

    def close(self) -> None:
        with self._writing, self._reading:
            self._reader.close()
            self._writer.close()
            os.close(self._lock)
            self._closed = True

    def query(self, sql: str, values: Sequence[Any] | Mapping[str, Any] = ()) -> list[sqlite3.Row]:
        with self._reading:
            self._require_open()
            with _failing_disk("read"):
                return self._reader.execute(sql, values).fetchall()

    @contextmanager
    def transaction(self, *, durable: bool = True) -> Iterator[sqlite3.Connection]:
        """Only what recovery can work out again may go without an fsync."""
        with self._writing:
            self._require_open()
            with _failing_disk("written"):
                self._writer.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
                with self._writer:
                    self._writer.execute("BEGIN IMMEDIATE")
                    yield self._writer

    def record(self, uid: str, plan: Plan[Any], call: Call, request: Request[Any] | None) -> int:
        """Store a pending entry. Given its `request`, the reply is kept under the call's key."""
        sides = {side for change in plan.changes for side in (change.before, change.after)}
        hashes = {side: None if side is None else digest(side) for side in sides}
        contents = [(hashes[side], zlib.compress(side, 1)) for side in sides if side is not None]
        with self.transaction() as db:
            now = time.time()
            entry: int = db.execute(
                "INSERT INTO entries (vault, time, actor, run, operation, detail)"
                " VALUES (?, ?, ?, ?, ?, ?)",
                (uid, now, call.actor, call.run, plan.operation, plan.detail),
            ).lastrowid  # type: ignore[assignment]
            db.executemany("INSERT OR IGNORE INTO contents VALUES (?, ?)", contents)
            db.executemany(
                "INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?)",
                [
                    (entry, c.path, hashes[c.before], hashes[c.after], c.moved_from, c.mode)
                    for c in plan.changes
                ],
            )
            db.executemany(
                "UPDATE entries SET undone_by = ? WHERE id = ?", [(entry, id) for id in plan.undoes]
            )
            post(db, plan.events, entry)
            if plan.message:
                owed = (entry, plan.message, plan.commit_all)
                db.execute("INSERT INTO owed_commits VALUES (?, ?, ?)", owed)
            if request and call.key:
                reply = (call.key, fingerprint(request), msgspec.json.encode(plan.reply), entry)
                db.execute("INSERT OR REPLACE INTO replies VALUES (?, ?, ?, ?, ?)", (*reply, now))
        return entry

    def finish(self, entry: int) -> None:
        with self.transaction(durable=False) as db:
            db.execute("UPDATE entries SET state = 'done' WHERE id = ?", (entry,))

    def drop(self, entry: int) -> None:
        """Forget an entry of which nothing happened."""
        with self.transaction() as db:
            db.execute("DELETE FROM entries WHERE id = ?", (entry,))

    def mark_unsure(self, entry: int) -> None:
        """Keep an entry's content, and claim nothing else for it."""
        with self.transaction() as db:
            db.execute("UPDATE entries SET state = 'unsure' WHERE id = ?", (entry,))
            db.execute("UPDATE entries SET undone_by = NULL WHERE undone_by = ?", (entry,))
            for table in ("outbox", "owed_commits", "replies"):
                db.execute(f"DELETE FROM {table} WHERE entry = ?", (entry,))

    def changes(self, entry: int) -> list[Change]:
        rows = self.query(
            "SELECT path, before, after, moved_from, mode FROM changes WHERE entry = ?", (entry,)
        )
        return [
            Change(path, self.content(before), self.content(after), moved_from, mode)
            for path, before, after, moved_from, mode in rows
        ]

    def content(self, hash: bytes | None) -> bytes | None:
        if hash is None:
            return None
        rows = self.query("SELECT data FROM contents WHERE hash = ?", (hash,))
        if not rows:
            raise VergerError(Code.CONFLICT, "That version was pruned from the ledger.")
        return zlib.decompress(rows[0]["data"])

    def _require_open(self) -> None:
        if self._closed:
            raise VergerError(Code.UNAVAILABLE, "The triage service is stopping. Try again soon.")


def post(db: sqlite3.Connection, events: Iterable[Event], entry: int | None = None) -> None:
    """Put events in the outbox. Those of an entry wait there until it is done."""
    rows = [(entry, msgspec.json.encode(event)) for event in events]
    db.executemany("INSERT INTO outbox (entry, event) VALUES (?, ?)", rows)


@contextmanager
def _failing_disk(verb: str) -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        raise VergerError(
            Code.STORAGE_FAILED, f"The ledger cannot be {verb} ({error}). {_CHECK_DISK}"
        ) from error


def _connect(file: Path) -> sqlite3.Connection:
    db = sqlite3.connect(file, isolation_level=None, check_same_thread=False)
    db.row_factory = sqlite3.Row
    try:
        db.executescript("PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON")
    except sqlite3.DatabaseError as error:
        intact = isinstance(error, sqlite3.OperationalError)
        remedy = _CHECK_DISK if intact else "Restore it from a backup."
        raise VergerError(
            Code.UNAVAILABLE, f"{file.name} cannot be opened ({error}). {remedy}"
        ) from error
    return db
