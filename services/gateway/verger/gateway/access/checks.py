"""Finding the token that a request's header or cookie stands for."""

import re
from base64 import b64decode

from aiohttp import web

from verger.gateway.access.tokens import Token, digest
from verger.gateway.state import Gateway
from verger.shared.errors import Code, VergerError

COOKIE = "verger_session"

_PORT = re.compile(r":([0-9]{1,5})$")


def identify(gateway: Gateway, http: web.Request, *, basic: bool = False) -> Token | None:
    """Find the caller's token. Browsers resend Basic unasked, so it counts only with `basic`."""
    scheme, _, credentials = http.headers.get("Authorization", "").partition(" ")
    match scheme.lower():
        case "bearer":
            return token_for(gateway, http, credentials)
        case "basic" if basic:
            refuse_other_sites(http)
            return token_for(gateway, http, _password(credentials))
    if cookie := http.cookies.get(cookie_name(http)):
        refuse_other_sites(http)
        return gateway.sessions.token_of(cookie)
    return None


def token_for(gateway: Gateway, http: web.Request, secret: str) -> Token | None:
    """Find the token that a secret stands for. A wrong secret counts as a failed sign-in."""
    hash = digest(secret.strip())
    # An expired secret is no guess, and its OAuth client needs the 401 that makes it refresh.
    if gateway.tokens.stored(hash) is None:
        gateway.rate_limits.count_failed_sign_in(http.remote)
    return gateway.tokens.by_hash(hash)


def is_still_valid(gateway: Gateway, http: web.Request, token: Token) -> bool:
    """Check again the credentials of a request that stays open."""
    if "Authorization" in http.headers:
        return gateway.tokens.by_hash(token.hash) is not None
    return gateway.sessions.token_of(http.cookies.get(cookie_name(http), "")) is not None


def cookie_name(http: web.Request) -> str:
    """Name the session cookie by the browser's port, since a host's ports share their cookies."""
    host = http.headers.get("X-Forwarded-Host") or http.headers.get("Host", "")
    return f"{COOKIE}_{port[1]}" if (port := _PORT.search(host)) else COOKIE


def refuse_other_sites(http: web.Request) -> None:
    """Refuse a page of another origin. SameSite alone would admit another port or subdomain."""
    if site := http.headers.get("Sec-Fetch-Site"):
        own = site in ("same-origin", "none")
    elif origin := http.headers.get("Origin"):
        # Browsers send Sec-Fetch-Site only over HTTPS and to localhost.
        hosts = (http.headers.get("Host"), http.headers.get("X-Forwarded-Host"))
        own = origin.partition("://")[2] in hosts
    else:
        own = True
    if not own:
        raise VergerError(
            Code.FORBIDDEN, "This request comes from another site. Open Verger at its own address."
        )


def _password(credentials: str) -> str:
    try:
        return b64decode(credentials).decode().partition(":")[2]
    except ValueError:
        return ""
