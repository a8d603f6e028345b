"""From replies and errors to HTTP responses."""

import asyncio
from collections.abc import AsyncIterator

import msgspec
from aiohttp import web

from verger.gateway.route import JSON
from verger.shared.errors import VergerError
from verger.shared.limits import MB

_PIECE_BYTES = MB


class _Tagged(msgspec.Struct):
    """A `Tagged` reply, with its body left as it came."""

    etag: str
    body: msgspec.Raw = msgspec.Raw()


_decode_tagged = msgspec.json.Decoder(_Tagged).decode


def json_response(reply: object, status: int = 200) -> web.Response:
    """Encode a reply as JSON. Bytes are taken to be JSON already."""
    body = reply if isinstance(reply, bytes) else msgspec.json.encode(reply)
    return web.Response(status=status, body=body, content_type=JSON)


def tagged_response(reply: bytes) -> web.Response:
    tagged = _decode_tagged(reply)
    return versioned_response(memoryview(tagged.body) or None, tagged.etag, JSON)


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
