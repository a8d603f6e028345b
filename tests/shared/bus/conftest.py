from contextlib import AsyncExitStack

import pytest

from tests.support.nats import NatsServer
from verger.shared.bus.memory import MemoryTransport
from verger.shared.bus.nats import NatsTransport


@pytest.fixture
def nats(tmp_path):
    with NatsServer(tmp_path) as server:
        yield server


@pytest.fixture
async def connect():
    """Opens NATS transports that close with the test."""
    async with AsyncExitStack() as stack:

        async def connect(*arguments):
            transport = await NatsTransport.connect(*arguments)
            stack.push_async_callback(transport.close)
            return transport

        yield connect


@pytest.fixture(params=["memory", "nats"])
def url(request):
    return request.getfixturevalue("nats").url if request.param == "nats" else None


@pytest.fixture
async def ends(url, connect):
    """A caller's transport and a service's, of each kind in turn."""
    if url:
        yield await connect(url), await connect(url)
    else:
        transport = MemoryTransport()
        yield transport, transport
        await transport.close()
