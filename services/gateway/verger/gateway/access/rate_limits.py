"""Limits on agents' writes and open requests, and on failed sign-ins."""

import math
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from verger.gateway.access.tokens import Token
from verger.shared import limits
from verger.shared.access import Role
from verger.shared.errors import Code, VergerError

AGENT_WRITE_BURST = 2000
AGENT_WRITES_PER_SECOND = 2
FAILED_SIGN_IN_BURST = 200
FAILED_SIGN_INS_PER_SECOND = 0.2

_KEYS_KEPT = 10_000


class RateLimit:
    """A token bucket for each key: `burst` uses at once, refilled at a steady rate."""

    def __init__(self, burst: int, per_second: float) -> None:
        self._burst, self._per_second = burst, per_second
        self._buckets: dict[str, tuple[float, float]] = {}
        """The uses left, and when they were counted. The least recently used comes first."""

    def use(self, key: str) -> int:
        """Take one use and return 0, or return the seconds until there is one to take."""
        now = time.monotonic()
        left, counted = self._buckets.pop(key, (self._burst, now))
        left = min(self._burst, left + (now - counted) * self._per_second)
        self._buckets[key] = (left - 1 if left >= 1 else left), now
        if len(self._buckets) > _KEYS_KEPT:
            del self._buckets[next(iter(self._buckets))]
        return 0 if left >= 1 else math.ceil((1 - left) / self._per_second)


class RateLimits:
    def __init__(self) -> None:
        self._writes = RateLimit(AGENT_WRITE_BURST, AGENT_WRITES_PER_SECOND)
        self._failures = RateLimit(FAILED_SIGN_IN_BURST, FAILED_SIGN_INS_PER_SECOND)
        self._in_progress: Counter[str] = Counter()

    def count_write(self, token: Token) -> None:
        if token.role is Role.AGENT and (wait := self._writes.use(token.id)):
            raise _refusal(
                f"The agent {token.name!r} is writing too fast: after a burst of "
                f"{AGENT_WRITE_BURST}, it may make {AGENT_WRITES_PER_SECOND} writes a second.",
                wait,
            )

    def count_failed_sign_in(self, address: str | None) -> None:
        """Count a wrong secret. A right one never comes here, so it cannot be locked out."""
        if wait := self._failures.use(address or ""):
            raise _refusal("This token is wrong, and too many wrong ones have been tried.", wait)

    @contextmanager
    def request_in_progress(self, token: Token | None) -> Iterator[None]:
        if token is None or token.role is not Role.AGENT:
            yield
            return
        if self._in_progress[token.id] >= limits.REQUESTS_PER_AGENT:
            raise _refusal(f"This token has {limits.REQUESTS_PER_AGENT} requests in progress.", 1)
        self._in_progress[token.id] += 1
        try:
            yield
        finally:
            self._in_progress[token.id] -= 1


def _refusal(cause: str, wait: int) -> VergerError:
    return VergerError(Code.LIMIT_REACHED, f"{cause} Try again in {wait} s.", retryAfter=wait)
