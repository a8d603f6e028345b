"""Browser sessions, and the one-time codes that start them.

Both stand for a token's hash, so they stop working when the token is revoked or changed.
"""

import asyncio
import secrets
import time
from pathlib import Path

from verger.gateway.access.tokens import Token, Tokens, digest
from verger.shared.messages.base import Message
from verger.shared.state_files import load_json, save_json

VERSION = 1
SESSION_SECONDS = 30 * 24 * 3600
CODE_SECONDS = 10 * 60
GRANTS_PER_TOKEN = 100


class _Grant(Message):
    token_hash: str
    expires: float


_Grants = dict[str, _Grant]
"""By the hash of their secret, oldest first."""


class _Stored(Message):
    version: int
    sessions: _Grants


class Sessions:
    def __init__(self, file: Path, tokens: Tokens) -> None:
        """Reads the disk."""
        self._file = file
        self._tokens = tokens
        stored = load_json(file, _Stored, VERSION)
        self._sessions = stored.sessions if stored else {}
        self._codes: _Grants = {}
        self._saving = asyncio.Lock()

    def token_of(self, cookie: str) -> Token | None:
        return self._holder(self._sessions.get(digest(cookie)))

    async def start(self, token: Token) -> str:
        """The new session's cookie."""
        async with self._saving:
            cookie, sessions = self._grant(self._sessions, token, SESSION_SECONDS)
            await self._save(sessions)
        return cookie

    async def end(self, cookie: str) -> None:
        ended = digest(cookie)
        async with self._saving:
            if ended in self._sessions:
                await self._save(
                    {key: kept for key, kept in self._sessions.items() if key != ended}
                )

    def make_code(self, token: Token) -> str:
        code, self._codes = self._grant(self._codes, token, CODE_SECONDS)
        return code

    def redeem(self, code: str) -> Token | None:
        return self._holder(self._codes.pop(digest(code), None))

    def _holder(self, grant: _Grant | None) -> Token | None:
        if grant is None or grant.expires < time.time():
            return None
        return self._tokens.by_hash(grant.token_hash)

    def _grant(self, grants: _Grants, token: Token, seconds: int) -> tuple[str, _Grants]:
        """A new secret, and the grants with it added and the dead or oldest ones dropped."""
        secret = secrets.token_urlsafe(32)
        live = {key: grant for key, grant in grants.items() if self._holder(grant)}
        live[digest(secret)] = _Grant(token.hash, time.time() + seconds)
        own = [key for key, grant in live.items() if grant.token_hash == token.hash]
        for key in own[:-GRANTS_PER_TOKEN]:
            del live[key]
        return secret, live

    async def _save(self, sessions: _Grants) -> None:
        await asyncio.to_thread(save_json, self._file, _Stored(VERSION, sessions))
        self._sessions = sessions
