"""The addresses at which clients reach this server."""

import re

from aiohttp import web
from yarl import URL

from verger.shared.settings import LOOPBACK, Settings

_HOST = re.compile(r"([\w.-]+|\[[0-9a-f:.]+\])(:[0-9]{1,5})?", re.ASCII)


def configured_url(settings: Settings) -> str | None:
    """Give `VERGER_PUBLIC_URL`, unless it is a plain loopback address, as compose's default is."""
    public = URL(settings.public_url or "http://localhost")
    return str(public.origin()) if public.scheme == "https" or public.host not in LOOPBACK else None


def server_url(settings: Settings, http: web.Request) -> str:
    """Give the configured address, or else the scheme and host that this request was sent to."""
    if configured := configured_url(settings):
        return configured
    host = _first(http, "X-Forwarded-Host") or _first(http, "Host")
    scheme = "https" if _first(http, "X-Forwarded-Proto") == "https" else "http"
    return f"{scheme}://{host}" if _HOST.fullmatch(host) else settings.url


def _first(http: web.Request, header: str) -> str:
    """Read a header to which each proxy of a chain may have added a value."""
    return http.headers.get(header, "").partition(",")[0].strip().lower()
