"""Real disks that fill up, turn read-only and vanish: each is a small tmpfs."""

import errno
import itertools
import subprocess
from contextlib import contextmanager
from functools import partial

import pytest

from tests.support.server import in_process, make_settings
from tests.support.waiting import eventually
from tests.system.faults.audit import assert_tidy, is_settled, ledger
from verger.shared.errors import VergerError
from verger.triage.storage import disk

PAGE = 4096
NOTE = "---\ntype: person\n---\n" + "A line.\n" * 1000
FILES = {"people/ada.md": NOTE, "inbox/bea.md": NOTE, "inbox/cai.md": NOTE}


def run(*command):
    subprocess.run(command, capture_output=True, check=True)


@contextmanager
def tmpfs(folder):
    folder.mkdir()
    try:
        run("mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", folder)
    except (FileNotFoundError, subprocess.CalledProcessError):
        pytest.skip("mounting a disk takes root on Linux")
    try:
        yield folder
    finally:
        run("umount", "--lazy", folder)


@contextmanager
def full(folder, but=0):
    ballast = folder / "ballast"
    with ballast.open("wb", buffering=0) as stream:
        stream.write(bytes(32 << 20))
        with pytest.raises(OSError, match=f"{errno.ENOSPC}"):
            stream.write(b"\0")
        stream.truncate(stream.tell() - but)
    try:
        yield
    finally:
        ballast.unlink()


@pytest.fixture
def drive(tmp_path):
    """It is bound to `folders`, where the vaults are, so that it keeps its files when unplugged."""
    with tmpfs(tmp_path / "drive") as drive:
        (tmp_path / "folders").mkdir()
        run("mount", "--bind", drive, tmp_path / "folders")
        yield drive
        run("umount", "--lazy", tmp_path / "folders")


@pytest.fixture
def unplug(drive, tmp_path):
    return lambda: run("umount", "--lazy", tmp_path / "folders")


@pytest.fixture
def plug(drive, tmp_path):
    return lambda: run("mount", "--bind", drive, tmp_path / "folders")


@pytest.fixture
def settings(tmp_path, drive):
    settings = make_settings(tmp_path, rescan_seconds=0.2)
    with tmpfs(settings.home):
        yield settings


@pytest.fixture
async def vault(server):
    return await server.create_vault("notes", FILES)


async def answered(send):
    """On a full state disk the index moves to memory, at a moment of its own."""

    async def attempt():
        reply = await send()
        return reply.json.get("code") != "unavailable" and reply

    return await eventually(attempt)


def every_write(vault):
    return [
        lambda: vault.tool("append_log", note="ada", entry="Called."),
        lambda: vault.tool("propose", name="dee", type="person", content="New."),
        lambda: vault.save("people/ada.md", "Saved."),
        lambda: vault.post("/inbox/accept", files=["bea", "cai"]),
        lambda: vault.post("/refile", path="people/ada.md", type="org"),
    ]


async def assert_writes_work(vault):
    assert [(await answered(write)).status for write in every_write(vault)] == [200] * 5
    await eventually(lambda: is_settled(vault))
    assert_tidy(vault)


async def assert_only_reads_work(vault, cause):
    before, entries = vault.snapshot(), await ledger(vault)
    for write in every_write(vault):
        assert cause in (await answered(write)).refused(503, "storage_failed")
    assert (vault.snapshot(), await ledger(vault)) == (before, entries)
    found = await answered(lambda: vault.get("/search", q="ada"))
    assert [hit["path"] for hit in found["hits"]] == ["people/ada.md"]
    assert (await answered(lambda: vault.get("/note", path="people/ada.md")))["content"] == NOTE


async def test_a_full_vault_disk_refuses_writes_until_there_is_room(vault, drive):
    with full(drive):
        await assert_only_reads_work(vault, "No space")
    await assert_writes_work(vault)


async def test_a_full_state_disk_refuses_writes_until_there_is_room(vault, settings):
    with full(settings.home):
        await assert_only_reads_work(vault, "VERGER_HOME")
    await assert_writes_work(vault)


async def test_a_read_only_vault_refuses_writes_until_it_is_writable(vault, drive):
    run("mount", "-o", "remount,ro", drive)
    await assert_only_reads_work(vault, "Read-only")
    run("mount", "-o", "remount,rw", drive)
    await assert_writes_work(vault)


@pytest.mark.parametrize("filled", ["drive", "state"])
async def test_wherever_room_runs_out_a_write_is_whole_or_absent(vault, tmp_path, filled):
    outcomes = []
    for pages in itertools.count(0, 1 if filled == "drive" else 2):
        names = [f"x{pages}", f"y{pages}"]
        for name in names:
            vault.write(f"inbox/{name}.md", NOTE + name)
        key, commits = {"Idempotency-Key": names[0]}, vault.git("rev-list", "--count", "HEAD")
        accept = partial(vault.post, "/inbox/accept", key, files=names)
        with full(tmp_path / filled, but=pages * PAGE):
            reply = await answered(accept)
            folder = "people" if reply.status == 200 else "inbox"
            found = {path: text for path, text in vault.snapshot().items() if "/" in path}
            own = {path: text for path, text in found.items() if path.split("/")[1][:-3] in names}
            assert own == {f"{folder}/{name}.md": (NOTE + name).encode() for name in names}
        outcomes.append(reply.json.get("code") or reply["committed"])
        await eventually(vault.server.is_ready)
        assert (await answered(accept)).status == 200
        await eventually(lambda: is_settled(vault))
        assert int(vault.git("rev-list", "--count", "HEAD")) == int(commits) + 1
        assert vault.git("status", "--short") == ""
        assert_tidy(vault)
        if outcomes[-1] is True:
            break
    assert outcomes[0] == "storage_failed"


async def test_a_start_on_a_full_state_disk_blames_the_disk_and_not_the_ledger(settings):
    async with in_process(settings) as server:
        await server.create_vault("notes", FILES)
    with full(settings.home), pytest.raises(VergerError, match="free space"):
        async with in_process(settings):
            pass


async def test_a_mount_that_vanishes_is_an_outage_and_deletes_nothing(server, unplug, plug):
    vault = await server.create_vault("notes", FILES | {f"{n}.md": "A" for n in range(2000)})

    async def is_out():
        return (await vault.get("/search", q="ada")).status == 503

    unplug()
    await eventually(is_out)
    for write in every_write(vault):
        assert "mounted" in (await write()).refused(503, "unavailable")
    (await server.get("/readyz")).refused(503, "unavailable")
    assert not vault.root.exists()
    plug()

    await eventually(server.is_ready)
    assert (await server.get("/api/vaults")).json[0]["noteCount"] == 2001
    assert not [event for event in server.events if event.type == "fs.changed"]
    await assert_writes_work(vault)


@pytest.mark.parametrize("moved", [0, 1, 2, 3])
async def test_a_write_whose_mount_vanishes_midway_is_whole_once_it_is_back(
    vault, unplug, plug, monkeypatch, moved
):
    swap, swaps = disk.swap, itertools.count()

    def unplug_first(*arguments):
        if next(swaps) == moved:
            unplug()
        swap(*arguments)

    monkeypatch.setattr(disk, "swap", unplug_first)
    key = {"Idempotency-Key": "k"}
    (await vault.post("/inbox/accept", key, files=["bea", "cai"])).refused(504, "outcome_unknown")
    assert not vault.root.exists()
    plug()

    await eventually(lambda: is_settled(vault))
    filed = [(vault.root / "people" / name).exists() for name in ("bea.md", "cai.md")]
    assert filed == [moved > 0] * 2
    assert (await vault.post("/inbox/accept", key, files=["bea", "cai"])).status == 200
    assert not list((vault.root / "inbox").iterdir())
    assert_tidy(vault)
