"""Another program saves the note that Verger is writing."""

import asyncio
import subprocess
import sys

import pytest

from tests.support.waiting import eventually
from tests.system.faults import editor
from tests.system.faults.audit import assert_tidy, ledger
from tests.system.faults.depth import LONG

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux can exchange two files")

APPENDS = 5000 if LONG else 100
NOTE = "people/ada.md"


@pytest.fixture
async def vault(server):
    return await server.create_vault("notes", {NOTE: editor.text(0)})


@pytest.mark.timeout(1800 if LONG else 120)
@pytest.mark.parametrize("style", ["rename", "rewrite"])
async def test_no_save_is_lost_to_appends_and_the_ledger_keeps_each_bullet(vault, style):
    async def append(numbers):
        for number in numbers:
            entry = f"entry-{number}"
            while (reply := await vault.tool("append_log", note="ada", entry=entry)).status != 200:
                assert "Another program" in reply.refused(409, "conflict")

    command = [sys.executable, editor.__file__, vault.root / NOTE, style]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        await eventually(lambda: not editor.holds(vault.root / NOTE, 0))
        await asyncio.gather(*(append(range(agent, APPENDS, 2)) for agent in range(2)))
        saves, lost = map(int, process.communicate()[0].split())
    print(f"{style}: {APPENDS} appends, {saves} saves, {lost} lost")
    assert lost == 0
    kept = sorted(
        entry["detail"].split("entry-")[1].split()[0] for entry in (await ledger(vault))[1:]
    )
    assert kept == sorted(map(str, range(APPENDS)))
    assert_tidy(vault)
