"""`Idempotency-Key` for every write: one key, one body, and always the first reply."""

import asyncio
import time
from contextlib import suppress
from datetime import timedelta
from functools import wraps
from typing import Any

import msgspec

from verger.shared import limits
from verger.shared.bus import Handler
from verger.shared.errors import Code, VergerError, reused_key
from verger.shared.messages.base import Call, Request, reply_type
from verger.triage.ledger.ledger import Ledger, fingerprint
from verger.triage.writing.state import Triage
from verger.triage.writing.writer import with_entry

_STORED = """
    SELECT request, reply, entry, state FROM replies LEFT JOIN entries ON id = entry WHERE key = ?
"""
# A capture run may be retried at any age, and relies on its keys then.
_EXPIRE = """
    DELETE FROM replies WHERE time < ? AND NOT EXISTS (
        SELECT 1 FROM entries WHERE id = entry AND (run IS NOT NULL OR state = 'pending')
    )
"""


def idempotent(handler: Handler[Triage]) -> Handler[Triage]:
    """The writer stores a first form of the reply with the entry, so no crash can part the two."""

    @wraps(handler)
    async def once(triage: Triage, request: Request[Any], call: Call) -> Any:
        if not (call.key and request.writes) or getattr(request, "dry_run", False):
            return await handler(triage, request, call)
        async with triage.keys_in_use.setdefault(call.key, asyncio.Lock()):
            reply = await asyncio.to_thread(_replay, triage.ledger, call.key, request)
            if reply is None:
                reply = await handler(triage, request, call)
                with suppress(VergerError):  # A full ledger must not hide what was done.
                    await asyncio.to_thread(_remember, triage.ledger, call.key, request, reply)
            return reply

    return once


def expire_keys(ledger: Ledger) -> None:
    with ledger.transaction(durable=False) as db:
        db.execute(_EXPIRE, (time.time() - timedelta(days=limits.KEY_DAYS).total_seconds(),))


def _replay(ledger: Ledger, key: str, request: Request[Any]) -> Any:
    rows = ledger.query(_STORED, (key,))
    if not rows:
        return None
    first, encoded, entry, state = rows[0]
    if first != fingerprint(request):
        raise reused_key()
    if state == "pending":
        raise VergerError(Code.UNAVAILABLE, "That write is being recovered. Try again soon.")
    reply = msgspec.json.decode(encoded, type=reply_type(type(request)))
    return with_entry(reply, entry) if entry else reply


def _remember(ledger: Ledger, key: str, request: Request[Any], reply: Any) -> None:
    has_entry = bool(ledger.query(_STORED, (key,)))
    with ledger.transaction(durable=not has_entry) as db:
        db.execute(
            "INSERT INTO replies VALUES (?, ?, ?, NULL, ?)"
            " ON CONFLICT (key) DO UPDATE SET reply = excluded.reply",
            (key, fingerprint(request), msgspec.json.encode(reply), time.time()),
        )
