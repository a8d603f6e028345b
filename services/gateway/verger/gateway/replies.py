"""From replies and errors to HTTP responses."""

import asyncio
from collections.abc import AsyncIterator

import msgspec
from aiohttp import web

from verger.gateway.route import JSON
from verger.shared.errors import VergerError
from verger.shared.limits import MB

_PIECE_BYTES = MB
_BODY_KEY = b',"body":'


def json_response(reply: object, status: int = 200) -> web.Response:
    """Encode a reply as JSON. Bytes are taken to be JSON already."""
    body = reply if isinstance(reply, bytes) else msgspec.json.encode(reply)
    return web.Response(status=status, body=body, content_type=JSON)


def tagged_response(reply: bytes) -> web.Response:
    """Answer with a `Tagged` reply's body, which is cut out unread, as it may be very large."""
    head, body = reply, None
    if (at := reply.find(_BODY_KEY)) >= 0:
        head, body = reply[:at] + b"}", memoryview(reply)[at + len(_BODY_KEY) : -1]
    return versioned_response(body, msgspec.json.decode(head)["etag"], JSON)


def versioned_response(body: bytes | memoryview | None, etag: str, media: str) -> web.Response:
    """Answer with an ETag, which caches must check each time. No body means 304."""
    headers = {"ETag": etag, "Cache-Control": "private, no-cache"}
    if body is None:
        return web.Response(status=304, headers=headers)
    headers |= {"Content-Type": media, "Content-Length": str(len(body))}
    return web.Response(body=body if len(body) <= _PIECE_BYTES else _pieces(body), headers=headers)


async def _pieces(body: bytes | memoryview) -> AsyncIterator[bytes]:
    """Split a large body, which aiohttp would otherwise copy whole while other requests wait."""
    for start in range(0, len(body), _PIECE_BYTES):
        yield bytes(body[start : start + _PIECE_BYTES])
        await asyncio.sleep(0)


def error_response(error: VergerError) -> web.Response:
    return json_response(error.body(), error.status)
