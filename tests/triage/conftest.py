import pytest


@pytest.fixture
async def agent(vault):
    return await vault.as_role("agent", "scout")
