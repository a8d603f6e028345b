"""The capture service's handlers, and its wiring."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from verger.shared.bus import Bus
from verger.shared.messages.base import Call
from verger.shared.messages.health import CheckCapture, Health
from verger.shared.settings import Settings


async def check(settings: Settings, request: CheckCapture, call: Call) -> Health:
    return Health(missing=[], samples=[])


@asynccontextmanager
async def serve(settings: Settings, bus: Bus) -> AsyncIterator[None]:
    await bus.serve(settings, [check])
    yield
