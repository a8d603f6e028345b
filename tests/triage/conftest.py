import pytest

from tests.support.server import in_process, make_settings


@pytest.fixture
def settings(tmp_path):
    return make_settings(tmp_path)


@pytest.fixture
async def server(settings):
    async with in_process(settings) as server:
        yield server


@pytest.fixture
async def agent(vault):
    return await vault.as_role("agent", "scout")
