"""The events that are not yet published."""

import sqlite3
from collections.abc import Iterable

import msgspec

from verger.shared.messages.events import AnyEvent, Event
from verger.triage.ledger.database import Database, insert_rows

_READY = """
    SELECT outbox.id, event FROM outbox LEFT JOIN entries ON entries.id = entry
    WHERE state IS NOT 'pending' ORDER BY outbox.id LIMIT 200
"""

_decode = msgspec.json.Decoder(AnyEvent).decode


class StoredEvents:
    def __init__(self, database: Database) -> None:
        self._database = database

    def ready(self) -> dict[int, AnyEvent]:
        """The oldest events that may be published, by their number in the outbox."""
        return {number: _decode(event) for number, event in self._database.query(_READY)}

    def remove(self, numbers: Iterable[int]) -> None:
        with self._database.transaction(durable=False) as db:
            sql = "DELETE FROM outbox WHERE id IN (SELECT value FROM json_each(?))"
            db.execute(sql, (str(list(numbers)),))


def insert_events(db: sqlite3.Connection, events: Iterable[Event], entry: int | None) -> None:
    """Add events to the outbox. Those of an entry wait there until it is done."""
    rows = [(entry, msgspec.json.encode(event)) for event in events]
    insert_rows(db, "outbox (entry, event)", rows)
