import os

import hypothesis
import pytest
from hypothesis import HealthCheck

from tests.support.nats import nats_server
from tests.support.server import in_process, make_settings

pytest.register_assert_rewrite("tests.system.faults.audit")
pytest_plugins = ["tests.support.no_blocking", "tests.support.no_skips"]

hypothesis.settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
hypothesis.settings.load_profile("quick")

# The developer's own git and Verger settings must not reach the servers under test.
os.environ |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_SYSTEM": os.devnull}
for name in [name for name in os.environ if name.startswith("VERGER_")]:
    if not name.startswith("VERGER_TEST_"):
        del os.environ[name]


@pytest.fixture
def settings(tmp_path):
    """Override it to change what `server` runs with."""
    return make_settings(tmp_path)


@pytest.fixture
async def server(settings):
    """All four services in this process, on the in-memory bus."""
    async with in_process(settings) as server:
        yield server


@pytest.fixture
async def vault(server):
    """An empty standard vault with a git repository."""
    return await server.create_vault("notes")


@pytest.fixture
def nats_url(tmp_path):
    """A NATS server of the test's own, with JetStream and no users."""
    with nats_server(tmp_path / "nats") as url:
        yield url
