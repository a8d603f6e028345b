import pytest

from tests.gateway.oauth.flow import Flow


@pytest.fixture
async def flow(server):
    return await Flow.start(await server.create_vault("notes", git=False))
