"""The gateway's state, and the context that a handler gets for each request."""

from dataclasses import dataclass, field
from typing import Any

from aiohttp import web

from verger.gateway.access.idempotency import IdempotencyCache
from verger.gateway.access.rate_limits import RateLimits
from verger.gateway.access.sessions import Sessions
from verger.gateway.access.tokens import Token, Tokens
from verger.gateway.addresses import server_url
from verger.gateway.events.feed import Feed
from verger.gateway.events.streams import Streams
from verger.gateway.metrics import RequestMetrics
from verger.gateway.oauth.clients import Registrations
from verger.gateway.oauth.grants import Grants
from verger.shared.access import Permission, authorize
from verger.shared.bus import Bus
from verger.shared.messages.base import Call, R, Request
from verger.shared.settings import Settings


@dataclass(frozen=True, slots=True)
class Gateway:
    settings: Settings
    bus: Bus
    tokens: Tokens
    sessions: Sessions
    registrations: Registrations
    grants: Grants
    feed: Feed
    streams: Streams
    metrics: RequestMetrics
    web_files: dict[str, bytes]
    rate_limits: RateLimits = field(default_factory=RateLimits)
    idempotency: IdempotencyCache = field(default_factory=IdempotencyCache)


@dataclass(slots=True)
class RequestContext:
    """One HTTP request whose caller has been authorized."""

    gateway: Gateway
    http: web.Request
    token: Token | None
    """None on a public route."""
    call: Call
    has_written: bool = False

    @property
    def caller(self) -> Token:
        """The token, on a route that needs one."""
        assert self.token
        return self.token

    @property
    def server_url(self) -> str:
        return server_url(self.gateway.settings, self.http)

    async def ask(self, request: Request[R]) -> R:
        """Send a request to its service for the caller, who must have its permission."""
        self._admit(request)
        return await self.gateway.bus.ask(request, self.call)

    async def ask_json(self, request: Request[Any]) -> bytes:
        """As `ask`, with the reply left as JSON."""
        self._admit(request)
        return await self.gateway.bus.ask_json(request, self.call)

    def require(self, permission: Permission) -> None:
        authorize(self.token.principal if self.token else None, permission)

    def _admit(self, request: Request[Any]) -> None:
        self.require(request.permission)
        if request.writes and self.token:
            self.has_written = True
            self.gateway.rate_limits.count_write(self.token)
