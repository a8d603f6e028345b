"""The tokens that Verger accepts. Only their hashes are stored."""

import asyncio
import secrets
import sqlite3
from dataclasses import asdict, dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Self

import msgspec

from verger.gateway.access.database import AccessDatabase, Statement, delete, upsert
from verger.shared.access import Principal, Role
from verger.shared.clock import timestamp
from verger.shared.errors import Code, VergerError
from verger.shared.messages.vaults import VaultIdentity
from verger.shared.secrets import TOKEN_PREFIX, keep_secret
from verger.shared.settings import Settings
from verger.shared.state_files import save_bytes

OWNER = "owner"
"""The id and the name of the owner's own token."""

Vaults = tuple[VaultIdentity, ...] | None
"""The vaults that a token reaches, or None for all. The ids are from when it was made."""


@dataclass(frozen=True)
class Token:
    id: str
    name: str
    role: Role
    hash: str
    created: str
    vaults: Vaults = None

    @cached_property
    def principal(self) -> Principal:
        uids = None if self.vaults is None else tuple(vault.uid for vault in self.vaults)
        return Principal(self.id, self.name, self.role, uids)

    @property
    def vault(self) -> str | None:
        """The id of its vault, if it has exactly one."""
        return self.vaults[0].id if self.vaults and len(self.vaults) == 1 else None

    @classmethod
    def from_row(cls, row: sqlite3.Row) -> Self:
        fields = dict(row) | {"vaults": msgspec.json.decode(row["vaults"])}
        return msgspec.convert(fields, cls, strict=False)

    def upsert(self) -> Statement:
        vaults = msgspec.json.encode(self.vaults).decode()
        return upsert("tokens", **asdict(self) | {"vaults": vaults})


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
        secret = (settings.token or "").strip() or _owner_secret(settings.owner_token_file)
        keep_secret(secret)
        self.owner = Token(OWNER, OWNER, Role.OWNER, digest(secret), created="")
        self._lock = asyncio.Lock()

    def by_hash(self, hash: str) -> Token | None:
        return self.owner if hash == self.owner.hash else self._by_hash.get(hash)

    def issued(self) -> list[Token]:
        """List every token but the owner's own."""
        return list(self._by_hash.values())

    async def issue(self, name: str, role: Role, vaults: Vaults) -> tuple[Token, str]:
        """Make a token, and return it with its secret."""
        secret = new_secret()
        token = Token(secrets.token_hex(6), name, role, digest(secret), timestamp(), vaults)
        async with self._lock:
            self._refuse_taken(name)
            await self._database.write(token.upsert())
            self._by_hash[token.hash] = token
        return token, secret

    async def revoke(self, id: str) -> None:
        async with self._lock:
            await self._database.write(delete("tokens", id=id))
            self._by_hash = {token.hash: token for token in self.issued() if token.id != id}

    def _refuse_taken(self, name: str) -> None:
        """Two tokens of one name would sign alike, and nobody could tell their writes apart."""
        for token in (self.owner, *self.issued()):
            if token.name.casefold() == name.casefold():
                raise VergerError(
                    Code.CONFLICT,
                    f"The {token.role} token {token.id} is already named {token.name!r}. "
                    "Choose another name, or revoke that token first.",
                    id=token.id,
                )


def _owner_secret(file: Path) -> str:
    if file.exists() and (secret := file.read_text("utf-8-sig").strip()):
        return secret
    secret = new_secret()
    save_bytes(file, f"{secret}\n".encode())
    return secret
