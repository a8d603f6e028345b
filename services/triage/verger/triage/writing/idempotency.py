"""`Idempotency-Key` for every write: one key, one body, and always the first reply."""

import asyncio
import time
from contextlib import suppress
from datetime import timedelta
from functools import wraps
from typing import Any

from verger.shared import limits
from verger.shared.bus import Handler
from verger.shared.errors import VergerError
from verger.shared.messages.base import Call, Request, VaultRequest
from verger.triage.ledger.ledger import Ledger
from verger.triage.writing.state import Triage
from verger.triage.writing.writer import with_entry


def idempotent(handler: Handler[Triage]) -> Handler[Triage]:
    """Wrap a handler so that a repeated key gets the stored reply.

    The writer stores a first form of the reply with the entry, so no crash can part the two.
    """

    @wraps(handler)
    async def once(triage: Triage, request: Request[Any], call: Call) -> Any:
        if not (call.key and request.writes) or getattr(request, "dry_run", False):
            return await handler(triage, request, call)
        replies = triage.ledger.replies
        async with triage.keys_in_use.setdefault(call.key, asyncio.Lock()):
            if stored := await asyncio.to_thread(replies.find, call.key, request):
                return with_entry(stored.reply, stored.entry)
            reply = await handler(triage, request, call)
            with suppress(VergerError):  # A full ledger must not hide what was done.
                uid = None
                if isinstance(request, VaultRequest):
                    uid = triage.resolve(request.vault, call).uid
                await asyncio.to_thread(replies.save, call.key, request, reply, uid)
            return reply

    return once


def expire_keys(ledger: Ledger) -> None:
    ledger.replies.expire(time.time() - timedelta(days=limits.KEY_DAYS).total_seconds())
