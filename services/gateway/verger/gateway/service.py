"""Starting and stopping the gateway."""

import asyncio
import logging
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import structlog
from aiohttp import web
from aiohttp.http import HttpProcessingError
from yarl import URL

from verger.gateway.access.database import AccessDatabase
from verger.gateway.access.json_import import import_json_files
from verger.gateway.access.sessions import Sessions
from verger.gateway.access.tokens import Tokens
from verger.gateway.dispatch import make_app
from verger.gateway.events.feed import Feed
from verger.gateway.events.streams import Streams
from verger.gateway.handlers.web_files import load_web_files
from verger.gateway.metrics import RequestMetrics
from verger.gateway.notifications.notifier import notifying
from verger.gateway.oauth.clients import Registrations
from verger.gateway.oauth.grants import Grants
from verger.gateway.state import Gateway
from verger.shared.bus import Bus
from verger.shared.errors import Code, VergerError
from verger.shared.settings import Settings

GRACE_SECONDS = 3
"""How long a request that is under way at shutdown may take to finish."""

log = structlog.get_logger()


@asynccontextmanager
async def serve(settings: Settings, bus: Bus) -> AsyncIterator[None]:
    database = await asyncio.to_thread(AccessDatabase, settings.state("gateway"))
    try:
        gateway = await asyncio.to_thread(_load, settings, bus, database)
        async with notifying(settings, bus), _serving(gateway, settings):
            yield
    finally:
        await asyncio.to_thread(database.close)


@asynccontextmanager
async def _serving(gateway: Gateway, settings: Settings) -> AsyncIterator[None]:
    await gateway.bus.subscribe(gateway.feed.add)
    gateway.bus.on_reconnect(gateway.feed.mark_gap)
    logging.getLogger("aiohttp.server").addFilter(_is_our_fault)
    runner = web.AppRunner(make_app(gateway), access_log=None, shutdown_timeout=GRACE_SECONDS)
    await runner.setup()
    try:
        _announce(gateway, settings, await _listen(runner, settings))
        yield
    finally:
        await runner.cleanup()


def _is_our_fault(record: logging.LogRecord) -> bool:
    """Drop aiohttp's traceback for malformed HTTP, which would quote the request's bytes."""
    error = record.exc_info[1] if record.exc_info else None
    if not isinstance(error, (HttpProcessingError, web.RequestPayloadError)):
        return True
    log.info("malformed HTTP was refused", reason=type(error).__name__)
    return False


def _load(settings: Settings, bus: Bus, database: AccessDatabase) -> Gateway:
    import_json_files(settings.state("gateway"), database)
    tokens = Tokens(settings, database)
    registrations = Registrations(database)
    return Gateway(
        settings=settings,
        bus=bus,
        tokens=tokens,
        sessions=Sessions(database, tokens),
        registrations=registrations,
        grants=Grants(tokens, registrations),
        feed=Feed(),
        streams=Streams(),
        metrics=RequestMetrics(),
        web_files=load_web_files(),
    )


async def _listen(runner: web.AppRunner, settings: Settings) -> URL:
    try:
        await web.TCPSite(runner, settings.host, settings.port).start()
    except OSError as error:
        raise VergerError(
            Code.UNAVAILABLE,
            f"Cannot listen on {settings.host}, port {settings.port}: {error.strerror}. "
            "Choose another with --host and --port.",
        ) from error
    host = "localhost" if settings.host in ("0.0.0.0", "::") else settings.host
    return URL.build(scheme="http", host=host, port=runner.addresses[0][1])


def _announce(gateway: Gateway, settings: Settings, url: URL) -> None:
    log.info(f"listening on {url}")
    log.info(
        "`verger token show` prints the owner's token; "
        "under compose, `docker compose exec gateway verger token show`"
    )
    # A link that signs its reader in must not end up in a stored log.
    if sys.stderr.isatty():
        code = gateway.sessions.make_code(gateway.tokens.owner)
        print(f"\nOpen {settings.shown_url(str(url))}/#code={code} to sign in.\n", file=sys.stderr)
    else:
        log.info("`verger open` prints a link that signs a browser in")
