"""Recovery from a crash at each step of a write, and from a ledger that fails."""

import errno
import os
import sqlite3
import threading
from contextlib import closing

import pytest
from structlog.testing import capture_logs

from tests.support.client import git, snapshot, write_files
from tests.support.crashes import CrashStates, hold_events, lone_triage
from tests.support.waiting import eventually
from verger.shared.errors import VergerError
from verger.shared.messages.base import Call
from verger.shared.messages.vaults import CreateVault
from verger.shared.messages.writes import Accept, SaveNote
from verger.triage.plans import Change
from verger.triage.storage import disk

PROPOSAL = b"---\ntype: person\n---\n"
ACCEPT = Accept("v", files=["ada", "bea"], force=True)


def on_a_vaults_thread(*_):
    return threading.current_thread().name.startswith("triage")


@pytest.fixture
def crashes(settings, tmp_path, monkeypatch):
    """Yields after laying out each state that a crash during a request could leave."""

    async def lay_out(request):
        root, states = settings.vaults / "v", CrashStates(settings, tmp_path)
        write_files(root, {"inbox/ada.md": PROPOSAL, "inbox/bea.md": PROPOSAL})
        async with lone_triage(settings) as (bus, _):
            await bus.ask(CreateVault("v", schema="standard"), Call())
        with monkeypatch.context() as patch:
            hold_events(patch)
            async with lone_triage(settings) as (bus, _):
                steps = ("link", "unlink", "replace")
                states.copy_before(patch, disk, "fsync_all", "swap")
                states.copy_before(patch, os, *steps, when=on_a_vaults_thread)
                await bus.ask(request, Call(key="k"))
        assert len(states) > 1
        for _ in states:
            yield root

    return lay_out


async def test_after_a_crash_at_any_step_a_write_is_whole_or_absent(settings, crashes):
    outcomes = set()
    async for root in crashes(ACCEPT):
        async with lone_triage(settings) as (bus, events):
            files = snapshot(root).keys() - {"vault.json", "vault-conventions.md"}
            [folder] = {path.partition("/")[0] for path in files}
            assert files == {f"{folder}/ada.md", f"{folder}/bea.md"}
            outcomes.add(folder)
            assert (await bus.ask(ACCEPT, Call(key="k"))).paths == [
                "people/ada.md",
                "people/bea.md",
            ]
        subjects = git(root, "log", "--format=%s").splitlines()
        assert subjects == ["vault: accept 2 proposals", "vault: create v"]
        assert git(root, "status", "--porcelain") == git(root, "fsck", "--no-dangling") == ""
        assert not [*root.rglob("*.lock"), *root.rglob("*verger-*")]
        assert list({event.id: event.type for event in events}.values()) == [
            *["file.written"] * 2,
            *["inbox.accepted"] * 2,
            "vault.committed",
        ]
    assert outcomes == {"inbox", "people"}


async def test_a_file_edited_since_the_crash_is_left_and_the_entry_keeps_its_content(
    settings, crashes
):
    async for root in crashes(SaveNote("v", "inbox/ada.md", "Saved")):
        write_files(root, {"inbox/ada.md": "By hand"})
        async with lone_triage(settings):
            assert (root / "inbox/ada.md").read_text() == "By hand"
    with closing(sqlite3.connect(settings.state("triage") / "ledger.sqlite")) as db:
        saves = db.execute("SELECT state FROM entries WHERE operation = 'save'").fetchall()
    assert saves == [("unsure",)]


async def test_a_half_made_move_keeps_its_source_if_the_target_was_taken(settings, crashes):
    checked = False
    async for root in crashes(ACCEPT):
        if (root / "people/ada.md").exists() and not (root / "people/bea.md").exists():
            write_files(root, {"people/bea.md": "Another Bea"})
            async with lone_triage(settings):
                assert (root / "inbox/bea.md").read_bytes() == PROPOSAL
                assert (root / "people/bea.md").read_text() == "Another Bea"
            checked = True
    assert checked


async def test_a_lock_of_someone_elses_survives_a_restart(settings):
    async with lone_triage(settings) as (bus, _):
        await bus.ask(CreateVault("v", schema="standard"), Call())
    write_files(settings.vaults, {"v/.git/index.lock": "DIRC"})
    async with lone_triage(settings):
        assert (settings.vaults / "v/.git/index.lock").exists()


async def test_a_ledger_from_a_newer_verger_is_refused(settings):
    settings.state("triage").mkdir(parents=True)
    with closing(sqlite3.connect(settings.state("triage") / "ledger.sqlite")) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(VergerError, match="Upgrade Verger"):
        async with lone_triage(settings):
            pass


async def test_a_second_triage_cannot_share_the_first_ones_state(settings):
    async with lone_triage(settings):
        with pytest.raises(VergerError, match="Another Verger"):
            async with lone_triage(settings):
                pass


async def test_events_flow_again_after_the_ledger_could_not_be_read(server, vault):
    ledger = sqlite3.connect(server.settings.state("triage") / "ledger.sqlite")
    with closing(ledger), capture_logs() as logged:
        ledger.execute("ALTER TABLE outbox RENAME COLUMN id TO unreadable")
        path = await vault.file("ada")
        await eventually(lambda: any(line["log_level"] in ("warning", "error") for line in logged))
        ledger.execute("ALTER TABLE outbox RENAME COLUMN unreadable TO id")
    await eventually(
        lambda: any(event.type == "file.written" and event.path == path for event in server.events)
    )


@pytest.mark.parametrize("after", [b"Verger's", None])
def test_an_editors_save_that_a_crash_left_displaced_is_put_back(tmp_path, monkeypatch, after):
    note, change = tmp_path / "a.md", Change("a.md", b"read", after)
    note.write_bytes(b"read")
    holds = disk.holds

    def save_after_the_last_check(file, content):
        result = holds(file, content)
        note.write_bytes(b"the editor's")
        return result

    def fail(file):
        raise OSError(errno.EIO, "Input/output error")

    with monkeypatch.context() as patch:
        patch.setattr(disk, "holds", save_after_the_last_check)
        patch.setattr(disk, "is_open_for_writing", fail)
        with pytest.raises(disk.HalfDoneError):
            disk.apply(tmp_path, 1, [change], lambda: None)
    assert disk.read(note) == after
    disk.clean_up(tmp_path, 1, [change])
    assert snapshot(tmp_path) == {"a.md": b"the editor's"}
