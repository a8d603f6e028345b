"""Serving files: the web app's own, and vaults' attachments."""

from pathlib import Path, PurePosixPath
from urllib.parse import quote

from aiohttp import web

from verger.gateway.replies import versioned_response
from verger.gateway.state import RequestContext
from verger.shared.access import Permission
from verger.shared.errors import Code, VergerError
from verger.shared.etags import etag, etag_matches
from verger.shared.messages.base import Request
from verger.shared.messages.views import ReadAttachment

_WEB = Path(__file__).with_name("web")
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
_WEB_TYPES = SHOWN_TYPES | {
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".webmanifest": "application/manifest+json",
}

_WEB_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; media-src 'self'; "
    "connect-src 'self'; manifest-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'"
)
_ATTACHMENT_POLICY = "default-src 'none'; style-src 'unsafe-inline'; media-src 'self'; sandbox"


class GetPage(Request[bytes]):
    """Get the web app."""

    permission = Permission.PUBLIC


class GetWebFile(Request[bytes]):
    """Get one of the web app's files."""

    permission = Permission.PUBLIC

    file: str


def load_web_files() -> dict[str, bytes]:
    files = (file for file in _WEB.rglob("*") if file.is_file())
    return {file.relative_to(_WEB).as_posix(): file.read_bytes() for file in files}


async def page(context: RequestContext, request: GetPage) -> web.Response:
    return await web_file(context, GetWebFile("index.html"))


async def web_file(context: RequestContext, request: GetWebFile) -> web.Response:
    data = context.gateway.web_files.get(request.file)
    if data is None:
        raise VergerError(Code.NOT_FOUND, "The web app has no such file. Reload the page.")
    media = _WEB_TYPES.get(PurePosixPath(request.file).suffix, UNKNOWN_TYPE)
    response = _file_response(context.http, data, media, _WEB_POLICY)
    response.headers["Referrer-Policy"] = "same-origin"
    return response


async def attachment(context: RequestContext, request: ReadAttachment) -> web.Response:
    found = await context.ask(request)
    path = PurePosixPath(found.path)
    media = SHOWN_TYPES.get(path.suffix.lower(), UNKNOWN_TYPE)
    response = _file_response(context.http, found.data, media, _ATTACHMENT_POLICY)
    disposition = "attachment" if media == UNKNOWN_TYPE else "inline"
    response.headers["Content-Disposition"] = f"{disposition}; filename*=UTF-8''{quote(path.name)}"
    return response


def _file_response(http: web.Request, data: bytes, media: str, policy: str) -> web.Response:
    tag = etag(data)
    current = etag_matches(http.headers.get("If-None-Match", ""), tag)
    response = versioned_response(None if current else data, tag, media)
    response.headers["Content-Security-Policy"] = policy
    return response
