"""What the gateway holds, and what a handler is given."""

from dataclasses import dataclass, field

from aiohttp import web

from verger.gateway.access.allowances import ConcurrencyLimiter
from verger.gateway.access.replays import IdempotencyCache
from verger.gateway.access.sessions import Sessions
from verger.gateway.access.tokens import Token, Tokens
from verger.gateway.events.feed import Feed
from verger.gateway.events.streams import Streams
from verger.gateway.metrics import RequestMetrics
from verger.shared.bus import Bus
from verger.shared.messages.base import Call, R, Request


@dataclass(frozen=True, slots=True)
class Gateway:
    bus: Bus
    tokens: Tokens
    sessions: Sessions
    feed: Feed
    streams: Streams
    metrics: RequestMetrics
    web_files: dict[str, bytes]
    allowances: ConcurrencyLimiter = field(default_factory=ConcurrencyLimiter)
    replays: IdempotencyCache = field(default_factory=IdempotencyCache)


@dataclass(slots=True)
class RequestContext:
    """One HTTP request that has been let in."""

    gateway: Gateway
    http: web.Request
    token: Token | None
    """None on a public route."""
    call: Call

    async def ask(self, request: Request[R]) -> R:
        return await self.gateway.bus.ask(request, self.call)
