import pytest

from tests.support.server import in_process


@pytest.fixture
async def gateway(settings):
    """The gateway with no other service on its bus."""
    async with in_process(settings, ["gateway"]) as server:
        yield server
