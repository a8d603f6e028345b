"""The tokens that Verger accepts. Only their hashes are stored."""

import asyncio
import secrets
from hashlib import sha256
from pathlib import Path

from verger.shared.access import Principal, Role
from verger.shared.clock import timestamp
from verger.shared.messages.base import Message
from verger.shared.messages.vaults import VaultIdentity
from verger.shared.secrets import TOKEN_PREFIX, keep_secret
from verger.shared.settings import Settings
from verger.shared.state_files import load_json, save_bytes, save_json

VERSION = 1
OWNER = "owner"
"""The id and the name of the owner's own token."""


class Token(Message):
    id: str
    name: str
    role: Role
    hash: str
    created: str
    vault: str | None = None
    """The vault's id when the token was made. The uid decides what it reaches."""
    vault_uid: str | None = None

    @property
    def principal(self) -> Principal:
        return Principal(
            self.id, self.name, self.role, (self.vault_uid,) if self.vault_uid else None
        )


class _Stored(Message):
    version: int
    tokens: list[Token]


def digest(secret: str) -> str:
    """Secrets are long and random, so a fast hash is enough."""
    return sha256(secret.encode(errors="replace")).hexdigest()


class Tokens:
    def __init__(self, settings: Settings) -> None:
        """Reads the disk."""
        self._file = settings.state("gateway") / "tokens.json"
        stored = load_json(self._file, _Stored, VERSION)
        self._issued = {token.hash: token for token in stored.tokens} if stored else {}
        secret = (settings.token or "").strip() or _owner_secret(settings.owner_token_file)
        keep_secret(secret)
        self.owner = Token(OWNER, OWNER, Role.OWNER, digest(secret), created="")
        self._saving = asyncio.Lock()

    def by_hash(self, hash: str) -> Token | None:
        return self.owner if hash == self.owner.hash else self._issued.get(hash)

    def issued(self) -> list[Token]:
        return list(self._issued.values())

    async def issue(self, name: str, role: Role, vault: VaultIdentity | None) -> tuple[Token, str]:
        """The new token, and its secret."""
        secret = _new_secret()
        binding = (vault.id, vault.uid) if vault else (None, None)
        token = Token(secrets.token_hex(6), name, role, digest(secret), timestamp(), *binding)
        async with self._saving:
            await self._save([*self.issued(), token])
        return token, secret

    async def revoke(self, id: str) -> None:
        async with self._saving:
            await self._save([token for token in self.issued() if token.id != id])

    async def _save(self, tokens: list[Token]) -> None:
        await asyncio.to_thread(save_json, self._file, _Stored(VERSION, tokens))
        self._issued = {token.hash: token for token in tokens}


def _new_secret() -> str:
    return TOKEN_PREFIX + secrets.token_urlsafe(32)


def _owner_secret(file: Path) -> str:
    if file.exists() and (secret := file.read_text("utf-8-sig").strip()):
        return secret
    secret = _new_secret()
    save_bytes(file, f"{secret}\n".encode())
    return secret
