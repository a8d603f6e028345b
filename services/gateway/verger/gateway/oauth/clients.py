"""OAuth clients: what each says about itself, and the store of those that have registered."""

import asyncio
import re
import secrets
import time
from typing import Annotated, NamedTuple
from urllib.parse import urlsplit

import msgspec
from msgspec import Meta

from verger.gateway.access.database import AccessDatabase, delete, upsert
from verger.gateway.oauth.errors import OAuthError
from verger.shared.settings import LOOPBACK

MOST_REGISTRATIONS = 500
UNUSED_SECONDS = 24 * 3600
"""How long a registration lasts if nobody grants it anything."""

_NAME_CHARS = 60
_URI = re.compile(r"[a-z][a-z0-9+.-]*:/[!$-\[\]-~]{1,500}")
"""Visible ASCII without `"`, `#` or a backslash, so that every parser reads it alike."""
_BROWSER_SCHEMES = {"about", "blob", "data", "file", "filesystem", "ftp", "javascript", "vbscript"}
_LOOPBACK_PORT = re.compile(r"^(http://(?:127\.0\.0\.1|\[::1\]|localhost)):[0-9]{1,5}(?=[/?]|$)")


class ClientMetadata(msgspec.Struct, frozen=True):
    """The fields of RFC 7591 that Verger uses. Every client is public: it has no secret."""

    redirect_uris: Annotated[tuple[str, ...], Meta(min_length=1, max_length=10)]
    client_name: Annotated[str, Meta(max_length=200)] | None = None

    @property
    def name(self) -> str:
        """The name to show, without the characters that could hide or reorder a page's text."""
        shown = "".join(filter(str.isprintable, " ".join((self.client_name or "").split())))
        return shown[:_NAME_CHARS] or "MCP client"

    def may_redirect_to(self, uri: str) -> bool:
        """Compare exactly, except for the port of a program on the person's own machine."""
        registered = (_LOOPBACK_PORT.sub(r"\1", each) for each in self.redirect_uris)
        return _LOOPBACK_PORT.sub(r"\1", uri) in registered


def parse_metadata(fields: object) -> ClientMetadata:
    try:
        metadata = msgspec.convert(fields, ClientMetadata)
    except msgspec.ValidationError as error:
        raise OAuthError(
            "invalid_client_metadata", f"The client's metadata is wrong: {error}."
        ) from error
    if not all(map(_is_safe_redirect, metadata.redirect_uris)):
        raise OAuthError(
            "invalid_redirect_uri",
            "A redirect address must use https, http on a loopback address, or an app's own "
            "scheme, and have no user name or fragment.",
        )
    return metadata


def _is_safe_redirect(uri: str) -> bool:
    try:
        parts = urlsplit(uri)
    except ValueError:
        return False
    if not _URI.fullmatch(uri) or "@" in parts.netloc or parts.scheme in _BROWSER_SCHEMES:
        return False
    if parts.scheme == "http":
        return parts.hostname in LOOPBACK
    return parts.scheme != "https" or bool(parts.hostname)


class _Registration(NamedTuple):
    metadata: ClientMetadata
    expires: float


class Registrations:
    """Anyone may register, so the store is bounded: those that expire soonest make room."""

    def __init__(self, database: AccessDatabase) -> None:
        """Load the registrations. Blocks."""
        self._database = database
        self._by_id = {
            row["id"]: _Registration(
                msgspec.json.decode(row["metadata"], type=ClientMetadata), row["expires"]
            )
            for row in database.rows("oauth_clients")
        }
        self._lock = asyncio.Lock()

    def find(self, id: str) -> ClientMetadata | None:
        found = self._by_id.get(id)
        return found.metadata if found and found.expires > time.time() else None

    async def add(self, metadata: ClientMetadata) -> str:
        """Register a client, and return its id."""
        id = secrets.token_hex(16)
        await self._save(id, _Registration(metadata, time.time() + UNUSED_SECONDS))
        return id

    async def keep_until(self, id: str, expires: float) -> None:
        if metadata := self.find(id):
            await self._save(id, _Registration(metadata, expires))

    async def _save(self, id: str, registration: _Registration) -> None:
        async with self._lock:
            others = [other for other in self._by_id if other != id and self.find(other)]
            others.sort(key=lambda other: self._by_id[other].expires, reverse=True)
            kept = {other: self._by_id[other] for other in others[: MOST_REGISTRATIONS - 1]}
            metadata = msgspec.json.encode(registration.metadata).decode()
            await self._database.write(
                *(delete("oauth_clients", id=gone) for gone in self._by_id.keys() - kept),
                upsert("oauth_clients", id=id, metadata=metadata, expires=registration.expires),
            )
            self._by_id = kept | {id: registration}
