"""Appending to and finding the files that real folders hold."""

import re
import time
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from verger.shared import clock

CONFLICT_COPIES = [
    "pier.sync-conflict-20310203-101500-AAAAAAA.md",
    "pier (Conflicted copy Phone 203102031015).md",
]


async def test_a_block_that_is_never_closed_is_body_and_hides_no_neighbour(server):
    files = {"open.md": "---\ntype: org\nferry\n", "valid.md": "---\ntype: org\n---\nferry\n"}
    vault = await server.create_vault("v", files)
    assert sorted(await vault.search("ferry")) == ["open.md", "valid.md"]
    assert await vault.search("type:org") == ["valid.md"]


async def test_an_append_beside_an_open_list_adds_no_second_block(server):
    note = "---\nupdated: {}\naliases: [Tidal\n---\n## Log\n\n- old\n"
    vault = await server.create_vault("v", {"tidal.md": note.format("2020-01-01")})
    assert (await vault.tool("append_log", note="tidal", entry="met")).status == 200
    *kept, bullet = vault.read("tidal.md").splitlines(keepends=True)
    assert "".join(kept) == note.format(clock.today())
    assert "met" in bullet


async def test_an_append_to_a_shared_name_lists_both_notes(server):
    herons = ["orgs/heron.md", "projects/heron.md"]
    vault = await server.create_vault("v", dict.fromkeys(herons, "Text"))
    tie = (await vault.tool("append_log", note="heron", entry="met")).refused(409, "ambiguous")
    assert all(path in tie for path in herons)
    assert (await vault.tool("append_log", note="projects/heron", entry="met"))["path"] == herons[1]


@pytest.mark.parametrize("copy", CONFLICT_COPIES)
async def test_a_conflict_copy_takes_no_appends(server, copy):
    vault = await server.create_vault("v", {"pier.md": "Ours", copy: "Theirs"})
    (await vault.tool("append_log", note=copy, entry="met")).refused(404, "not_found")
    assert (await vault.tool("append_log", note="pier", entry="met"))["path"] == "pier.md"
    assert vault.read(copy) == "Theirs"


# At any hour, one of these two has another date than UTC.
@pytest.fixture(params=["Etc/GMT-14", "Etc/GMT+12"])
def zone(request):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", request.param)
        time.tzset()
        yield ZoneInfo(request.param)
    time.tzset()


async def test_a_bullet_has_the_owners_date(zone, vault):
    before = datetime.now(zone)
    path = await vault.file("ada")
    await vault.tool("append_log", note="ada", entry="met")
    [date] = re.findall(r"(?m)^- (\S+) .*met", vault.read(path))
    assert date in (f"{before:%F}", f"{datetime.now(zone):%F}")
