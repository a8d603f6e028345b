"""Starting services on a bus, and stopping them in good order."""

import asyncio
import signal
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, nullcontext
from importlib import import_module

from verger.cli.local_server import announced
from verger.shared.bus import Bus
from verger.shared.bus.memory import MemoryTransport
from verger.shared.bus.transport import Transport
from verger.shared.messages.base import Service
from verger.shared.secrets import keep_secret
from verger.shared.settings import Settings

ALL = (Service.INDEXER, Service.TRIAGE, Service.CAPTURE, Service.GATEWAY)
"""In starting order: the gateway opens last and closes first."""


@asynccontextmanager
async def running(settings: Settings, services: Sequence[Service] = ALL) -> AsyncIterator[Bus]:
    """Each service is `verger.<name>.service.serve(settings, bus)`, an async context manager."""
    keep_secret(settings.token)
    keep_secret(settings.model_key)
    keep_secret(settings.embedding_key)
    async with AsyncExitStack() as stack:
        transport = await _connect(settings, services)
        stack.push_async_callback(transport.close)
        bus = Bus(transport)
        for service in services:
            # Imported by name, so that a container loads only its own service's libraries.
            module = import_module(f"verger.{service}.service")
            await stack.enter_async_context(module.serve(settings, bus))
        yield bus


async def run_until_stopped(settings: Settings, services: Sequence[Service]) -> None:
    stop = asyncio.Event()
    async with running(settings, services):
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
        # Only now is the port known to be this server's.
        with announced(settings) if Service.GATEWAY in services else nullcontext():
            await stop.wait()


async def _connect(settings: Settings, services: Sequence[Service]) -> Transport:
    if settings.nats_url is None:
        return MemoryTransport()
    from verger.shared.bus.nats import NatsTransport

    # Capture's own NATS user is denied that, and would log an error if it were first to start.
    makes_stream = list(services) != [Service.CAPTURE]
    return await NatsTransport.connect(
        settings.nats_url, settings.nats_password_file, makes_stream=makes_stream
    )
