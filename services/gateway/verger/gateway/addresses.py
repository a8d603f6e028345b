"""The addresses at which clients reach this server."""

import re

from aiohttp import web
from yarl import URL

from verger.shared.settings import Settings

LOOPBACK = ("127.0.0.1", "::1", "localhost")

_HOST = re.compile(r"([\w.-]+|\[[0-9a-f:.]+\])(:[0-9]{1,5})?", re.ASCII)


def server_url(settings: Settings, http: web.Request) -> str:
    """Give `VERGER_PUBLIC_URL`, or else the scheme and host that this request was sent to.

    Compose sets a plain loopback address by default, which says nothing of a proxy in front.
    """
    public = URL(settings.public_url or "http://localhost")
    if public.scheme == "https" or public.host not in LOOPBACK:
        return str(public.origin())
    host = _first(http, "X-Forwarded-Host") or _first(http, "Host")
    scheme = "https" if _first(http, "X-Forwarded-Proto") == "https" else "http"
    return f"{scheme}://{host}" if _HOST.fullmatch(host) else str(public.origin())


def mcp_url(server: str, vault: str) -> str:
    return f"{server}/api/vaults/{vault}/mcp"


def _first(http: web.Request, header: str) -> str:
    """Read a header to which each proxy of a chain may have added a value."""
    return http.headers.get(header, "").partition(",")[0].strip().lower()
