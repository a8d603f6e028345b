"""From a request's credentials to its token, or to a refusal."""

import re
from base64 import b64decode

from aiohttp import web

from verger.gateway.access.tokens import Token, digest
from verger.gateway.state import Gateway
from verger.shared.access import Role
from verger.shared.errors import Code, VergerError

COOKIE = "verger_session"

_PORT = re.compile(r":([0-9]{1,5})$")
_MAY_ONLY = {
    Role.READER: "A reader's token may only read notes and events. Use an owner's token.",
    Role.AGENT: "An agent's token may only use its vault's tool, prompt and mcp routes.",
}


def identify(gateway: Gateway, http: web.Request, *, basic: bool = False) -> Token | None:
    """A browser resends Basic credentials unasked, so they count only where `basic` says so."""
    scheme, _, credentials = http.headers.get("Authorization", "").partition(" ")
    match scheme.lower():
        case "bearer":
            return gateway.tokens.by_hash(digest(credentials.strip()))
        case "basic" if basic:
            refuse_other_sites(http)
            return gateway.tokens.by_hash(digest(_password(credentials)))
    if cookie := http.cookies.get(cookie_name(http)):
        refuse_other_sites(http)
        return gateway.sessions.token_of(cookie)
    return None


def cookie_name(http: web.Request) -> str:
    """A host's ports share their cookies, so it has the port that the browser asked for."""
    host = http.headers.get("X-Forwarded-Host") or http.headers.get("Host", "")
    return f"{COOKIE}_{port[1]}" if (port := _PORT.search(host)) else COOKIE


def admit(token: Token | None, roles: frozenset[Role]) -> Token:
    if token is None:
        raise VergerError(
            Code.UNAUTHORIZED,
            "The token is missing, wrong or revoked. Send `Authorization: Bearer TOKEN`; "
            "`verger token show` on the server prints the owner's.",
        )
    if token.role not in roles:
        raise VergerError(Code.FORBIDDEN, _MAY_ONLY[token.role])
    return token


def refuse_other_sites(http: web.Request) -> None:
    """SameSite alone would let in a page on another port or subdomain."""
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
