import pytest

from tests.support.server import in_process, make_settings


@pytest.fixture
async def gateway(tmp_path):
    """The gateway with no other service on its bus."""
    async with in_process(make_settings(tmp_path), ["gateway"]) as server:
        yield server
