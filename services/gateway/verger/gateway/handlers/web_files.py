"""Serving the web app's own files."""

from pathlib import Path, PurePosixPath

from aiohttp import web

from verger.gateway.handlers.attachments import SHOWN_TYPES, UNKNOWN_TYPE
from verger.gateway.handlers.web_packing import packed_modules, packed_styles
from verger.gateway.replies import versioned_response
from verger.gateway.state import RequestContext
from verger.shared.access import Permission
from verger.shared.errors import Code, VergerError
from verger.shared.etags import etag, etag_matches
from verger.shared.messages.base import Request

_WEB = Path(__file__).parents[1] / "web"
_WEB_TYPES = SHOWN_TYPES | {
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".webmanifest": "application/manifest+json",
}

_WEB_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; media-src 'self'; "
    "connect-src 'self'; manifest-src 'self'; frame-src 'self'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'"
)
_SERVICE_WORKER = "service-worker.js"


class GetPage(Request[bytes]):
    """Get the web app."""

    permission = Permission.PUBLIC


class GetWebFile(Request[bytes]):
    """Get one of the web app's files."""

    permission = Permission.PUBLIC

    file: str


def load_web_files() -> dict[str, bytes]:
    """Read the app's files, and add the packed ones that its page loads."""
    found = (file for file in _WEB.rglob("*") if file.is_file())
    files = {file.relative_to(_WEB).as_posix(): file.read_bytes() for file in found}
    return files | packed_modules(files) | {"css/app.css": packed_styles(files)}


async def page(context: RequestContext, request: GetPage) -> web.Response:
    return await web_file(context, GetWebFile("index.html"))


async def web_file(context: RequestContext, request: GetWebFile) -> web.Response:
    data = context.gateway.web_files.get(request.file)
    if data is None:
        raise VergerError(Code.NOT_FOUND, "The web app has no such file. Reload the page.")
    media = _WEB_TYPES.get(PurePosixPath(request.file).suffix, UNKNOWN_TYPE)
    tag = etag(data)
    current = etag_matches(context.http.headers.get("If-None-Match", ""), tag)
    response = versioned_response(None if current else data, tag, media)
    response.headers["Content-Security-Policy"] = _WEB_POLICY
    response.headers["Referrer-Policy"] = "same-origin"
    if request.file == _SERVICE_WORKER:
        # It stands in for the page at `/`, which is above its own folder.
        response.headers["Service-Worker-Allowed"] = "/"
    return response
