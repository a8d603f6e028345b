"""Git's smart HTTP. Triage speaks the protocol; these handlers carry its bytes."""

from contextlib import suppress
from typing import Literal

from aiohttp import web
from msgspec import field

from verger.gateway.handlers import uploads
from verger.gateway.inputs import read_bytes
from verger.gateway.state import RequestContext
from verger.shared import limits
from verger.shared.access import Permission
from verger.shared.errors import VergerError
from verger.shared.messages.base import Request, VaultRequest
from verger.shared.messages.sync import (
    RECEIVE_PACK,
    UPLOAD_PACK,
    ContinueFetch,
    ListRefs,
    ReceivePack,
    StartFetch,
)


class DiscoverRefs(Request[bytes]):
    """Begin a git fetch or push. A fetch first commits what is pending."""

    permission = Permission.READ

    vault: str
    wanted: Literal["git-upload-pack", "git-receive-pack"] = field(name="service")


class Fetch(VaultRequest[bytes]):
    """Serve a git clone or fetch."""

    permission = Permission.READ


class Push(VaultRequest[bytes]):
    """Take a git push into the vault's folder."""

    permission = Permission.WRITE


async def discover_refs(context: RequestContext, request: DiscoverRefs) -> web.Response:
    pushing = request.wanted == RECEIVE_PACK
    if pushing:
        context.require(Permission.WRITE)
    refs = await context.ask(ListRefs(request.vault, pushing))
    media = f"application/x-{request.wanted}-advertisement"
    return web.Response(body=refs.data, content_type=media)


async def fetch(context: RequestContext, request: Fetch) -> web.StreamResponse:
    body = await read_bytes(context.http, limits.BODY_BYTES, limits.BODY_SECONDS)
    part = await context.ask(StartFetch(request.vault, body))
    response = web.StreamResponse(headers={"Content-Type": f"application/x-{UPLOAD_PACK}-result"})
    # Once the reply has begun it can only break off, which git notices.
    with suppress(VergerError, ConnectionError):
        await response.prepare(context.http)
        await response.write(part.data)
        while part.more:
            part = await context.ask(ContinueFetch(request.vault, part.more))
            await response.write(part.data)
    return response


async def push(context: RequestContext, request: Push) -> web.Response:
    async with uploads.sent(context, request.vault, limits.PUSH_BYTES) as body:
        report = await context.ask(ReceivePack(request.vault, body))
    return web.Response(body=report.data, content_type=f"application/x-{RECEIVE_PACK}-result")
