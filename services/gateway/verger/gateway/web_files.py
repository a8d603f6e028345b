"""Serving the web app's own files."""

import posixpath
import re
from pathlib import Path, PurePosixPath

from aiohttp import web

from verger.gateway.files import SHOWN_TYPES, UNKNOWN_TYPE
from verger.gateway.replies import versioned_response
from verger.gateway.state import RequestContext
from verger.shared.access import Permission
from verger.shared.errors import Code, VergerError
from verger.shared.etags import etag, etag_matches
from verger.shared.messages.base import Request

_WEB = Path(__file__).with_name("web")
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
_FIRST_MODULES = ("main.js", "home/view.js")
_MODULE_IMPORT = re.compile(rb'^import .* from "(.+)";', re.MULTILINE)
_STYLE_IMPORT = re.compile(rb'@import "(.+)";')


class GetPage(Request[bytes]):
    """Get the web app."""

    permission = Permission.PUBLIC


class GetWebFile(Request[bytes]):
    """Get one of the web app's files."""

    permission = Permission.PUBLIC

    file: str


def load_web_files() -> dict[str, bytes]:
    """Read the app's files, and spare the browser from finding them one import at a time."""
    found = (file for file in _WEB.rglob("*") if file.is_file())
    files = {file.relative_to(_WEB).as_posix(): file.read_bytes() for file in found}
    files["css/app.css"] = _STYLE_IMPORT.sub(
        lambda rule: files[f"css/{rule[1].decode()}"], files["css/app.css"]
    )
    links = (f'  <link rel="modulepreload" href="/app/{name}">\n' for name in _first_modules(files))
    head = "".join(links).encode() + b"</head>"
    files["index.html"] = files["index.html"].replace(b"</head>", head)
    return files


def _first_modules(files: dict[str, bytes]) -> list[str]:
    """List the modules that Home needs, following their static imports."""
    names = list(_FIRST_MODULES)
    for name in names:
        for address in _MODULE_IMPORT.findall(files[name]):
            imported = posixpath.normpath(posixpath.join(name, "..", address.decode()))
            if imported not in names:
                names.append(imported)
    return names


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
