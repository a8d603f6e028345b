import pytest

from tests.cli.shell import Shell, serving
from tests.support.server import make_env


@pytest.fixture
def offline(tmp_path, monkeypatch):
    """A shell in an empty repository-to-be, with no server to reach."""
    here = tmp_path / "Harbour Works"
    here.mkdir()
    monkeypatch.chdir(here)
    return Shell(make_env(tmp_path))


@pytest.fixture(scope="session")
def shared_env(tmp_path_factory):
    with serving(make_env(tmp_path_factory.mktemp("cli"))) as env:
        yield env


@pytest.fixture
def shell(shared_env, tmp_path_factory, monkeypatch):
    """A shell beside the running server, in a folder where vaults may be mounted."""
    here = Shell(shared_env).settings.roots[0] / tmp_path_factory.mktemp("t").name
    here.mkdir()
    monkeypatch.chdir(here)
    return Shell(shared_env)


@pytest.fixture
def bound(shell):
    """The same, bound to a new vault."""
    shell.vault = shell.json("init")["projectId"]
    shell.root = shell.settings.vaults / shell.vault
    shell.ok("vault create", shell.vault)
    return shell
