"""Writing to the ledger. An entry is recorded as pending, and then finished or dropped."""

import os
import time
from collections.abc import Iterable, Sequence
from functools import reduce
from operator import or_
from pathlib import Path
from typing import Any

import msgspec

from verger.shared.messages.base import Call, Request
from verger.shared.messages.events import Event
from verger.triage.ledger.contents import NEEDED, NewContents, forget_unneeded
from verger.triage.ledger.database import Database
from verger.triage.ledger.entries import insert_entry
from verger.triage.ledger.files import StoredFiles
from verger.triage.ledger.outbox import StoredEvents, insert_events
from verger.triage.ledger.replies import StoredReplies, insert_reply
from verger.triage.ledger.view import LedgerView, OpenBlob
from verger.triage.plans import Plan, Record
from verger.triage.storage import disk

_BATCH = 100
_TABLES_BY_VAULT = """
    SELECT tables.name FROM sqlite_schema AS tables, pragma_table_info(tables.name) AS columns
    WHERE tables.type = 'table' AND columns.name = 'vault'
"""


class Ledger:
    def __init__(self, file: Path) -> None:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # A second triage here would save its own, stale registry over this one's.
        self._lock = disk.lock(file.parent, "this VERGER_HOME")
        self._database = Database(file)
        self._files = StoredFiles(file.with_name("files"))
        self._unfinished: dict[int, str] = {}
        self.events = StoredEvents(self._database)
        self.replies = StoredReplies(self._database)

    def close(self) -> None:
        self._database.close()
        os.close(self._lock)

    def of(self, vault: str, open_blob: OpenBlob | None = None) -> LedgerView:
        """What the ledger holds of the vault with this uid, read-only."""
        return LedgerView(self._database, self._files, vault, open_blob)

    def has_unfinished(self, vault: str) -> bool:
        """Whether an entry that this process recorded for the vault is still pending."""
        return vault in self._unfinished.copy().values()

    def record(self, vault: str, plan: Plan[Any], call: Call, request: Request[Any] | None) -> int:
        """Store a plan as a pending entry. Given its `request`, the reply is kept under the key."""
        contents = NewContents(plan.changes)
        # Compressing thousands of files in one transaction would hold up every other vault.
        for start in range(_BATCH, len(plan.changes), _BATCH):
            with self._database.transaction(durable=False) as db:
                contents.store(db, vault, slice(start, start + _BATCH))
            time.sleep(0.001)  # A lock is not fair: this lets a waiting thread have it.
        with self._files.storing(plan.changes), self._database.transaction() as db:
            entry = insert_entry(db, vault, plan, contents, call)
            db.executemany(
                "UPDATE entries SET undone_by = ? WHERE id = ?", [(entry, id) for id in plan.undoes]
            )
            if plan.records:
                records = msgspec.msgpack.encode(plan.records)
                db.execute("UPDATE entries SET records = ? WHERE id = ?", (records, entry))
            if plan.message:
                commit = (entry, plan.message, plan.commit_all)
                db.execute("INSERT INTO owed_commits VALUES (?, ?, ?)", commit)
            insert_events(db, plan.events, entry)
            if request and call.key:
                insert_reply(db, call.key, request, plan.reply, vault, entry)
        self._unfinished[entry] = vault
        return entry

    def finish(self, entry: int) -> None:
        """Mark an entry as done, which stores its records and releases its events."""
        with self._database.transaction(durable=False) as db:
            sql = "SELECT vault, records FROM entries WHERE id = ?"
            vault, records = db.execute(sql, (entry,)).fetchone()
            db.execute("UPDATE entries SET state = 'done', records = NULL WHERE id = ?", (entry,))
            for record in _decode_records(records) if records else ():
                record.store(db, vault, entry)
        self._unfinished.pop(entry, None)

    def drop(self, entry: int) -> None:
        """Forget an entry of which nothing happened."""
        with self._database.transaction() as db:
            db.execute("DELETE FROM entries WHERE id = ?", (entry,))
        self._unfinished.pop(entry, None)

    def mark_unsure(self, entry: int) -> None:
        """Keep only the content of an entry whose files match neither its before nor its after."""
        with self._database.transaction() as db:
            db.execute("UPDATE entries SET state = 'unsure', records = NULL WHERE id = ?", (entry,))
            db.execute("UPDATE entries SET undone_by = NULL WHERE undone_by = ?", (entry,))
            for table in ("outbox", "owed_commits", "replies"):
                db.execute(f"DELETE FROM {table} WHERE entry = ?", (entry,))
        self._unfinished.pop(entry, None)

    def store_records(
        self, vault: str, plan: Plan[Any], call: Call, request: Request[Any] | None
    ) -> None:
        """Store the records, the events and the reply of a plan that makes no entry."""
        with self._database.transaction() as db:
            for record in plan.records:
                record.store(db, vault, None)
            insert_events(db, plan.events, None)
            if request and call.key:
                insert_reply(db, call.key, request, plan.reply, vault, None)

    def mark_committed(self, entry: int | None, events: Iterable[Event]) -> None:
        """Take an entry off the pending commits, and queue the events that tell of the commit."""
        with self._database.transaction(durable=False) as db:
            db.execute("DELETE FROM owed_commits WHERE entry = ?", (entry,))
            insert_events(db, events, None)

    def enqueue_events(self, events: Iterable[Event]) -> None:
        """Queue events that belong to no entry."""
        with self._database.transaction() as db:
            insert_events(db, events, None)

    def purge(self, vault: str) -> None:
        """Remove every byte of a vault from the ledger's files, unless another vault has it."""
        with self._database.transaction() as db:
            for (table,) in db.execute(_TABLES_BY_VAULT).fetchall():
                db.execute(f"DELETE FROM {table} WHERE vault = ?", (vault,))
            db.execute("DELETE FROM merged WHERE source = ?", (vault,))
            forget_unneeded(db)
        self.remove_unneeded_files()
        self._database.erase_deleted()

    def remove_unneeded_files(self) -> None:
        """Delete the streamed content of pruned, purged and dropped entries."""
        self._files.remove_unneeded(
            lambda: {hash.hex() for (hash,) in self._database.query(NEEDED)}
        )


def _decode_records(encoded: bytes) -> Sequence[Record]:
    any_record: Any = reduce(or_, Record.__subclasses__())
    return msgspec.msgpack.decode(encoded, type=list[any_record])
