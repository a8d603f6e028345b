"""Streaming a request's body to triage."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any
from uuid import uuid4

from msgspec.structs import replace

from verger.gateway.inputs import body_errors, too_large
from verger.gateway.state import RequestContext
from verger.shared import limits
from verger.shared.errors import VergerError
from verger.shared.messages.uploads import PART_BYTES, DiscardUpload, SendPart, Upload


async def forward(context: RequestContext, request: Upload[Any]) -> bytes:
    """The handler for a route whose request is an `Upload`."""
    async with sent(context, request.vault, request.body_limit) as body:
        return await context.ask_json(replace(request, body=body))


@asynccontextmanager
async def sent(context: RequestContext, vault: str, limit: int) -> AsyncIterator[str]:
    """Send the body, and give the name under which triage keeps it until the block ends."""
    if (context.http.content_length or 0) > limit:
        raise too_large(limit)
    id, offset, body = uuid4().hex, 0, None
    try:
        while body is None:
            data = await _next_part(context)
            if offset + len(data) > limit:
                raise too_large(limit)
            part = SendPart(vault, id, offset, data, last=len(data) < PART_BYTES)
            body = (await context.ask(part)).body
            offset += len(data)
        yield body
    finally:
        with suppress(VergerError):
            await context.ask(DiscardUpload(vault, id))


async def _next_part(context: RequestContext) -> bytes:
    """Only the last part is short."""
    async with body_errors(limits.BODY_SECONDS):
        try:
            return await context.http.content.readexactly(PART_BYTES)
        except asyncio.IncompleteReadError as end:
            return end.partial
