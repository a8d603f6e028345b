import asyncio

import pytest
from structlog.testing import capture_logs

from tests.cli.shell import Shell
from tests.support.model import append, calls, fails, says, scripted_model
from tests.support.server import in_process, make_env


@pytest.fixture(autouse=True)
def quiet_server():
    """It shares this process, so its log would be mixed into a command's output."""
    with capture_logs():
        yield


async def test_a_capture_is_previewed_fails_midway_and_is_finished_by_a_retry(
    tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    async with scripted_model() as model:
        shell = Shell(make_env(tmp_path, **model.settings()))
        async with in_process(shell.settings) as server:
            vault = await server.create_vault("notes")
            path = await vault.file("ada")
            filing = calls(append("ada", "runs the night ferry"))
            model.script(filing, says(), filing, fails(), says("Filed under Ada."))

            preview = await asyncio.to_thread(shell.ok, "capture --dry-run Ada runs the ferry")
            assert f"Would append to {path}.\n  runs the night ferry" in preview
            assert "night ferry" not in vault.read(path)

            failure = await asyncio.to_thread(shell.fails, 1, "capture Ada runs the ferry")
            retried = await asyncio.to_thread(shell.ok, failure.split("`verger ")[1].split("`")[0])
            assert f"Appended to {path}." in retried
            assert vault.read(path).count("night ferry") == 1

            await asyncio.to_thread(shell.ok, retried.rpartition("verger ")[2])
            assert "night ferry" not in vault.read(path)
