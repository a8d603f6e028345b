"""Limiting how many requests each agent has in progress."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from verger.gateway.access.tokens import Token
from verger.shared import limits
from verger.shared.access import Role
from verger.shared.errors import Code, VergerError


class ConcurrencyLimiter:
    def __init__(self) -> None:
        self._in_progress: Counter[str] = Counter()

    @contextmanager
    def hold(self, token: Token | None) -> Iterator[None]:
        if token is None or token.role is not Role.AGENT:
            yield
            return
        if self._in_progress[token.id] >= limits.REQUESTS_PER_AGENT:
            raise VergerError(
                Code.LIMIT_REACHED,
                f"This token has {limits.REQUESTS_PER_AGENT} requests in progress. "
                "Wait for their replies.",
            )
        self._in_progress[token.id] += 1
        try:
            yield
        finally:
            self._in_progress[token.id] -= 1
