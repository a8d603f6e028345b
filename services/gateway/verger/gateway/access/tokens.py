"""The tokens that Verger accepts. Only their hashes are stored."""

import asyncio
import secrets
import sqlite3
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from hashlib import sha256
from typing import Self

import msgspec

from verger.gateway.access.database import AccessDatabase, Statement, delete, upsert
from verger.gateway.access.token_names import OWNER, unique_name
from verger.shared.access import Principal, Role
from verger.shared.clock import timestamp
from verger.shared.errors import Code, VergerError
from verger.shared.messages.vaults import VaultIdentity
from verger.shared.secrets import TOKEN_PREFIX, keep_secret
from verger.shared.settings import Settings
from verger.shared.state_files import save_bytes

_JSON_COLUMNS = ("vaults", "grant")
_SHORTEST_SECRET = 16
_FEWEST_DISTINCT_CHARS = 6


class Grant(msgspec.Struct, frozen=True):
    """What a token has besides, if a person gave it to an OAuth client."""

    client_id: str
    client_name: str
    resource_vault: str
    """The vault's id in the MCP address that the client asked for."""
    read_only: bool
    granter_hash: str
    """The token of the person who gave it. The grant ends with that token."""
    family_hash: str = ""
    """Of the part that all its refresh tokens share, by which a used one is recognised."""
    refresh_hash: str = ""
    access_expires: float = 0

    @property
    def scope(self) -> str:
        return "read" if self.read_only else "read propose"


@dataclass(frozen=True)
class Token:
    name: str
    role: Role
    hash: str
    vaults: tuple[VaultIdentity, ...] | None = None
    """The vaults that it reaches, or None for all. Their ids are from when it was made."""
    expires: datetime | None = None
    grant: Grant | None = None
    id: str = field(default_factory=lambda: secrets.token_hex(6))
    created: str = field(default_factory=timestamp)

    @cached_property
    def principal(self) -> Principal:
        uids = None if self.vaults is None else tuple(vault.uid for vault in self.vaults)
        read_only = bool(self.grant and self.grant.read_only)
        return Principal(self.id, self.name, self.role, uids, read_only)

    @property
    def vault(self) -> str | None:
        """The id of its vault, if it has exactly one."""
        return self.vaults[0].id if self.vaults and len(self.vaults) == 1 else None

    @classmethod
    def from_row(cls, row: sqlite3.Row) -> Self:
        decoded = {column: msgspec.json.decode(row[column]) for column in _JSON_COLUMNS}
        return msgspec.convert(dict(row) | decoded, cls)

    def upsert(self) -> Statement:
        row = msgspec.to_builtins(self)
        encoded = {column: msgspec.json.encode(row[column]).decode() for column in _JSON_COLUMNS}
        return upsert("tokens", **row | encoded)


def digest(secret: str) -> str:
    """Hash a secret. Secrets are long and random, so a fast hash is enough."""
    return sha256(secret.encode(errors="replace")).hexdigest()


def new_secret() -> str:
    return TOKEN_PREFIX + secrets.token_urlsafe(32)


class Tokens:
    def __init__(self, settings: Settings, database: AccessDatabase) -> None:
        """Load the tokens, and make the owner's at the first start. Blocks."""
        self._database = database
        self._by_hash = {row["hash"]: Token.from_row(row) for row in database.rows("tokens")}
        self.owner = Token(OWNER, Role.OWNER, digest(_owner_secret(settings)), id=OWNER)
        self._lock = asyncio.Lock()

    def stored(self, hash: str) -> Token | None:
        """Find the token that a secret stands for, even if it has expired."""
        return self.owner if hash == self.owner.hash else self._by_hash.get(hash)

    def by_hash(self, hash: str) -> Token | None:
        """Find the token that a secret stands for, if that secret is good at this moment."""
        token = self.stored(hash)
        if token is None or (token.grant and token.grant.access_expires < time.time()):
            return None
        return token if self._is_live(token) else None

    def issued(self) -> list[Token]:
        """List the tokens but the owner's own. An expired one is listed, a grant that ended not."""
        return [each for each in self._by_hash.values() if not each.grant or self._is_live(each)]

    async def add(self, token: Token, *, rename: bool = False) -> Token:
        """Store a new token. A name that is in use is refused, or with `rename` made unique."""
        async with self._lock:
            # Two tokens of one name would sign alike, and nobody could tell their writes apart.
            live = filter(self._is_live, (self.owner, *self._by_hash.values()))
            taken = {each.name.casefold(): each for each in live}
            if rename:
                token = replace(token, name=unique_name(token.name, taken))
            elif twin := taken.get(token.name.casefold()):
                raise VergerError(
                    Code.CONFLICT,
                    f"The {twin.role} token {twin.id} is already named {twin.name!r}. "
                    "Choose another name, or revoke that token first.",
                    id=twin.id,
                )
            name = token.name.casefold()
            await self._change(drop=lambda expired: expired.name.casefold() == name, save=token)
        return token

    async def update(self, token: Token) -> bool:
        """Replace the token that has this id. False if it has been revoked meanwhile."""
        async with self._lock:
            if found := any(each.id == token.id for each in self.issued()):
                await self._change(drop=lambda old: old.id == token.id, save=token)
        return found

    async def revoke(self, id: str) -> None:
        async with self._lock:
            await self._change(drop=lambda token: token.id == id)

    async def _change(self, drop: Callable[[Token], bool], save: Token | None = None) -> None:
        """Delete some tokens and save one, in one transaction. Grants that have ended go too."""
        kept = {token.hash: token for token in self.issued() if not drop(token)}
        gone = [delete("tokens", hash=hash) for hash in self._by_hash.keys() - kept]
        await self._database.write(*gone, *([save.upsert()] if save else []))
        self._by_hash = kept | ({save.hash: save} if save else {})

    def _is_live(self, token: Token) -> bool:
        if token.expires and token.expires.timestamp() <= time.time():
            return False
        return token.grant is None or self.by_hash(token.grant.granter_hash) is not None


def _owner_secret(settings: Settings) -> str:
    """Take the owner's token from the setting or its file, or make one. Refuse a weak one."""
    file, source = settings.owner_token_file, "VERGER_TOKEN"
    secret = (settings.token or "").strip()
    if not secret and file.exists():
        secret, source = file.read_text("utf-8-sig").strip(), str(file)
    if not secret:
        secret = new_secret()
        save_bytes(file, f"{secret}\n".encode())
    if len(secret) < _SHORTEST_SECRET or len(set(secret)) < _FEWEST_DISTINCT_CHARS:
        raise VergerError(
            Code.INVALID,
            f"{source} is too easy to guess. Use {_SHORTEST_SECRET} or more random characters, "
            "as from `openssl rand -hex 24`, or remove it and Verger will make a token.",
        )
    keep_secret(secret)
    return secret
