from contextlib import AsyncExitStack

import pytest

from tests.support.model import scripted_model
from tests.support.server import in_process, make_settings

HEAD = "---\ntype: {}\nupdated: 2020-01-01\nsource: test\n{}---\n\n"
NOTES = {
    "people/jane-smith.md": HEAD.format("person", "aliases: [JS]\n") + "# Jane Smith\n\n## Log\n",
    "orgs/tidal-works.md": HEAD.format("org", "") + "# Tidal Works\n\nA boatyard.\n\n## Log\n",
    "daily/2020-01-01.md": "# Diary\n\nJane Smith owes me a pineapple.\n",
}


@pytest.fixture
async def model():
    async with scripted_model() as model:
        yield model


@pytest.fixture
async def start(tmp_path, model):
    """Start a server whose model is the scripted one, and give its vault."""
    async with AsyncExitStack() as stack:

        async def start(api="openai", mode="tools", **more):
            settings = make_settings(tmp_path, **model.settings(api, mode) | more)
            server = await stack.enter_async_context(in_process(settings))
            return await server.create_vault("notes", NOTES, git=False)

        yield start


@pytest.fixture
async def vault(start):
    return await start()
