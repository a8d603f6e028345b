"""The indexer's entry point."""

from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager

from verger.indexer.handlers import agents, inbox, peer, reads, search, status
from verger.indexer.indexer import Indexer
from verger.indexer.views import handlers as views
from verger.shared.bus import Bus
from verger.shared.settings import Settings

HANDLERS = (
    *status.HANDLERS,
    *reads.HANDLERS,
    *search.HANDLERS,
    *peer.HANDLERS,
    *agents.HANDLERS,
    *inbox.HANDLERS,
    *views.HANDLERS,
)


@asynccontextmanager
async def serve(settings: Settings, bus: Bus) -> AsyncIterator[None]:
    """Enters at once. Each vault answers 503 until it has been scanned."""
    async with aclosing(Indexer(settings, bus)) as indexer:
        await bus.subscribe(indexer.on_event)
        bus.on_reconnect(indexer.on_reconnect)
        await indexer.start()
        await bus.serve(indexer, HANDLERS)
        yield
