"""From replies and errors to HTTP responses."""

import msgspec
from aiohttp import web

from verger.gateway.route import JSON
from verger.shared.errors import VergerError


class _Tagged(msgspec.Struct):
    """A `Tagged` reply, with its body left as it came."""

    etag: str
    body: msgspec.Raw = msgspec.Raw()


_decode_tagged = msgspec.json.Decoder(_Tagged).decode


def json_response(reply: object, status: int = 200) -> web.Response:
    """Bytes are taken to be JSON already."""
    body = reply if isinstance(reply, bytes) else msgspec.json.encode(reply)
    return web.Response(status=status, body=body, content_type=JSON)


def tagged_response(reply: bytes) -> web.Response:
    tagged = _decode_tagged(reply)
    return versioned_response(memoryview(tagged.body) or None, tagged.etag, JSON)


def versioned_response(body: bytes | memoryview | None, etag: str, media: str) -> web.Response:
    """With no body, the caller's copy is current. It must ask again each time."""
    headers = {"ETag": etag, "Cache-Control": "private, no-cache"}
    if body is None:
        return web.Response(status=304, headers=headers)
    return web.Response(body=body, headers=headers | {"Content-Type": media})


def error_response(error: VergerError) -> web.Response:
    return json_response(error.body(), error.status)
