"""Browser sessions, and the one-time codes that start them.

Both stand for a token's hash, so they stop working when the token is revoked or changed.
"""

import asyncio
import secrets
import time
from typing import NamedTuple

from verger.gateway.access.database import AccessDatabase, delete, upsert
from verger.gateway.access.tokens import Token, Tokens, digest

SESSION_SECONDS = 30 * 24 * 3600
CODE_SECONDS = 10 * 60
SESSIONS_PER_TOKEN = 100


class _Session(NamedTuple):
    token_hash: str
    expires: float


_ByHash = dict[str, _Session]
"""By the hash of their secret, oldest first."""


class Sessions:
    def __init__(self, database: AccessDatabase, tokens: Tokens) -> None:
        """Load the sessions. Blocks."""
        self._database = database
        self._tokens = tokens
        self._sessions: _ByHash = {
            row["hash"]: _Session(row["token_hash"], row["expires"])
            for row in database.rows("sessions")
        }
        self._codes: _ByHash = {}
        self._lock = asyncio.Lock()

    def token_of(self, cookie: str) -> Token | None:
        return self._live_token(self._sessions.get(digest(cookie)))

    async def start(self, token: Token) -> str:
        """Start a session, and return its cookie."""
        async with self._lock:
            cookie, sessions = self._with_new(self._sessions, token, SESSION_SECONDS)
            hash = digest(cookie)
            await self._database.write(
                *(delete("sessions", hash=ended) for ended in self._sessions.keys() - sessions),
                upsert("sessions", hash=hash, **sessions[hash]._asdict()),
            )
            self._sessions = sessions
        return cookie

    async def end(self, cookie: str) -> None:
        hash = digest(cookie)
        async with self._lock:
            if hash in self._sessions:
                await self._database.write(delete("sessions", hash=hash))
                del self._sessions[hash]

    def make_code(self, token: Token) -> str:
        code, self._codes = self._with_new(self._codes, token, CODE_SECONDS)
        return code

    def redeem(self, code: str) -> Token | None:
        return self._live_token(self._codes.pop(digest(code), None))

    def _live_token(self, session: _Session | None) -> Token | None:
        if session is None or session.expires < time.time():
            return None
        return self._tokens.by_hash(session.token_hash)

    def _with_new(self, sessions: _ByHash, token: Token, seconds: int) -> tuple[str, _ByHash]:
        """Return a new secret, and the sessions with it added and the dead or oldest dropped."""
        secret = secrets.token_urlsafe(32)
        live = {hash: session for hash, session in sessions.items() if self._live_token(session)}
        live[digest(secret)] = _Session(token.hash, time.time() + seconds)
        own = [hash for hash, session in live.items() if session.token_hash == token.hash]
        for hash in own[:-SESSIONS_PER_TOKEN]:
            del live[hash]
        return secret, live
