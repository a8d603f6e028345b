"""`Idempotency-Key` for tokens. A reply may hold a secret, so it is kept only in memory."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, cast

from verger.shared import limits
from verger.shared.errors import reused_key
from verger.shared.messages.base import R, Request


class IdempotencyCache:
    def __init__(self) -> None:
        self._done: dict[str, tuple[Request[Any], Any]] = {}
        self._lock = asyncio.Lock()

    async def once(self, key: str | None, request: Request[R], do: Callable[[], Awaitable[R]]) -> R:
        """Run `do`, or repeat this key's first reply. A refusal does not use up the key."""
        if key is None:
            return await do()
        async with self._lock:
            if key not in self._done:
                self._done[key] = request, await do()
                asyncio.get_running_loop().call_later(limits.TOKEN_KEY_SECONDS, self._done.pop, key)
            first, reply = self._done[key]
        if first != request:
            raise reused_key()
        return cast("R", reply)
