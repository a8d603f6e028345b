"""The first reply to each `Idempotency-Key`."""

import sqlite3
import time
from typing import Any, NamedTuple

import msgspec

from verger.shared.errors import Code, VergerError, reused_key
from verger.shared.messages.base import Request, reply_type
from verger.triage.ledger.database import Database
from verger.triage.streamed import hash_of

_FIND = """
    SELECT request, reply, entry, state FROM replies LEFT JOIN entries ON id = entry WHERE key = ?
"""
_SAVE = """
    INSERT INTO replies (key, request, reply, vault, entry, time) VALUES (?, ?, ?, ?, ?, ?)
    ON CONFLICT (key) DO UPDATE SET reply = excluded.reply
"""
# A capture run may be retried at any age, and relies on its keys then.
_EXPIRE = """
    DELETE FROM replies WHERE time < ? AND NOT EXISTS (
        SELECT 1 FROM entries WHERE id = entry AND (run IS NOT NULL OR state = 'pending')
    )
"""


class StoredReply(NamedTuple):
    reply: Any
    entry: int | None


class StoredReplies:
    def __init__(self, database: Database) -> None:
        self._database = database

    def find(self, key: str, request: Request[Any]) -> StoredReply | None:
        """The reply that this request got before. Refuses a key that another request has used."""
        rows = self._database.query(_FIND, (key,))
        if not rows:
            return None
        first, encoded, entry, state = rows[0]
        if first != _fingerprint(request):
            raise reused_key()
        if state == "pending":
            raise VergerError(Code.UNAVAILABLE, "That write is being recovered. Try again soon.")
        return StoredReply(msgspec.json.decode(encoded, type=reply_type(type(request))), entry)

    def save(self, key: str, request: Request[Any], reply: Any, vault: str | None) -> None:
        """Store the final reply. It needs no fsync if the write has stored a first form of it."""
        is_first = not self._database.query(_FIND, (key,))
        with self._database.transaction(durable=is_first) as db:
            insert_reply(db, key, request, reply, vault, None)

    def expire(self, before: float) -> None:
        with self._database.transaction(durable=False) as db:
            db.execute(_EXPIRE, (before,))


def insert_reply(
    db: sqlite3.Connection,
    key: str,
    request: Request[Any],
    reply: Any,
    vault: str | None,
    entry: int | None,
) -> None:
    encoded = msgspec.json.encode(reply)
    db.execute(_SAVE, (key, _fingerprint(request), encoded, vault, entry, time.time()))


def _fingerprint(request: Request[Any]) -> bytes:
    return hash_of(msgspec.json.encode((type(request).__name__, request), order="sorted"))
