"""The routes for attachments. A download is a stream of parts from the indexer."""

from pathlib import PurePosixPath
from urllib.parse import quote

from aiohttp import web

from verger.gateway.handlers import uploads
from verger.gateway.replies import versioned_response
from verger.gateway.route import BINARY, Route, V
from verger.gateway.state import RequestContext
from verger.shared.errors import Code, VergerError
from verger.shared.etags import etag_matches
from verger.shared.messages.attachments import (
    AttachmentPart,
    PutAttachment,
    ReadAttachment,
    ReadAttachmentPart,
)
from verger.shared.messages.uploads import PART_BYTES

UNKNOWN_TYPE = "application/octet-stream"

SHOWN_TYPES = {
    **{f".{kind}": f"image/{kind}" for kind in ("png", "jpeg", "gif", "webp", "avif", "bmp")},
    **{f".{kind}": f"audio/{kind}" for kind in ("ogg", "wav", "flac")},
    **{f".{kind}": f"video/{kind}" for kind in ("mp4", "webm")},
    ".jpg": "image/jpeg",
    ".svg": "image/svg+xml",
    ".mp3": "audio/mpeg",
    ".m4a": "audio/mp4",
}
"""Any other attachment is a download of no type, so that no page can load it as script or style."""
_PDF = "application/pdf"
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; media-src 'self'; sandbox"
# A browser's PDF viewer refuses to run in a sandbox. It keeps a PDF's scripts from the page itself.
_PDF_POLICY = "default-src 'none'; frame-ancestors 'self'"


async def attachment(context: RequestContext, request: ReadAttachment) -> web.StreamResponse:
    http = context.http
    file = await context.ask(ReadAttachmentPart(request.vault, request.path))
    if etag_matches(http.headers.get("If-None-Match", ""), file.etag):
        return versioned_response(None, file.etag, UNKNOWN_TYPE)
    asked = _asked_range(http, file)
    if asked is not None and not asked:
        return _unsatisfiable(file)
    wanted = asked or range(file.size)

    async def read(offset: int) -> bytes:
        length = min(PART_BYTES, wanted.stop - offset)
        part = await context.ask(ReadAttachmentPart(request.vault, file.path, offset, length))
        if part.etag != file.etag:
            raise VergerError(Code.UNAVAILABLE, f"'{file.path}' is being changed. Try again soon.")
        return part.data

    first = await read(wanted.start)
    response = web.StreamResponse(status=206 if asked else 200, headers=_headers(file))
    response.content_length = len(wanted)
    if asked:
        response.headers["Content-Range"] = f"bytes {asked[0]}-{asked[-1]}/{file.size}"
    try:
        await response.prepare(http)
        await response.write(first)
        for offset in wanted[PART_BYTES::PART_BYTES]:
            await response.write(await read(offset))
    except (VergerError, ConnectionError):
        # The client learns of the failure from a body that is shorter than its Content-Length.
        response.force_close()
    return response


def _asked_range(http: web.Request, file: AttachmentPart) -> range | None:
    """The bytes that Range names. As HTTP allows, one that is malformed or several is ignored."""
    if "Range" not in http.headers or http.headers.get("If-Range", file.etag) != file.etag:
        return None
    try:
        return range(file.size)[http.http_range]
    except ValueError:
        return None


def _unsatisfiable(file: AttachmentPart) -> web.Response:
    message = f"'{file.path}' has {file.size} bytes, and the Range starts after them."
    return web.json_response(
        VergerError(Code.INVALID, message).body(),
        status=416,
        headers={"Content-Range": f"bytes */{file.size}"},
    )


def _headers(file: AttachmentPart) -> dict[str, str]:
    path = PurePosixPath(file.path)
    media = (SHOWN_TYPES | {".pdf": _PDF}).get(path.suffix.lower(), UNKNOWN_TYPE)
    disposition = "attachment" if media == UNKNOWN_TYPE else "inline"
    return {
        "Content-Type": media,
        "Content-Disposition": f"{disposition}; filename*=UTF-8''{quote(path.name)}",
        "Content-Security-Policy": _PDF_POLICY if media == _PDF else _POLICY,
        "Accept-Ranges": "bytes",
        "ETag": file.etag,
        "Cache-Control": "private, no-cache",
    }


ROUTES = (
    Route(
        "GET",
        f"{V}/attachment",
        ReadAttachment,
        attachment,
        media="*/*",
        responses={
            "206": {"description": "The bytes that Range names.", "content": {"*/*": {}}},
            "304": {"description": "The copy that If-None-Match names is current."},
        },
    ),
    Route(
        "PUT",
        f"{V}/attachment",
        PutAttachment,
        uploads.forward,
        status=201,
        query=("path",),
        own_body=BINARY,
    ),
)
