import pytest

from tests.support.server import in_process, make_settings
from tests.triage.sync.clones import ADA, NOTE, Clone


@pytest.fixture
async def vault(server):
    """A committed vault with one note, and one that agents may not see."""
    return await server.create_vault("notes", {ADA: NOTE, "daily/monday.md": "Private.\n"})


@pytest.fixture
async def laptop(vault, tmp_path):
    return await Clone.of(vault, tmp_path / "laptop")


@pytest.fixture
async def other_server(tmp_path):
    (tmp_path / "other").mkdir()
    async with in_process(
        make_settings(tmp_path / "other", token="token-of-the-other-server")
    ) as server:
        yield server
