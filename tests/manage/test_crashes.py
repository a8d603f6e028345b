"""A copy of the folders, taken between two steps of a request, is what a crash there leaves."""

import os
import shutil
import threading
from contextlib import asynccontextmanager, suppress

import pytest

from tests.manage.vaults import note
from tests.support.client import git, snapshot, write_files
from tests.support.waiting import eventually
from verger.cli.launch import running
from verger.shared.messages.base import Call, Service
from verger.shared.messages.health import CheckTriage
from verger.shared.messages.manage import DeleteVault, MergeVaults, RenameVault, RestoreVault
from verger.shared.messages.vaults import CreateVault
from verger.shared.registry import Registry
from verger.triage.core.ledger import Ledger
from verger.triage.core.outbox import Outbox


@asynccontextmanager
async def triage(settings):
    async with running(settings, [Service.TRIAGE]) as bus:

        async def is_ready():
            return not (await bus.ask(CheckTriage(), Call())).missing

        await eventually(is_ready)
        yield lambda request: bus.ask(request, Call())


def bring_back(state, folders):
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)
        with suppress(FileNotFoundError):
            (state / folder.name).rename(folder)


@pytest.fixture
def crashes(settings, tmp_path, monkeypatch):
    """Calls `check` with a restarted triage in each state that the last request's crash leaves."""
    folders = (settings.home, settings.vaults)
    copies, copying = [], threading.Lock()

    def after_a_copy(step):
        def copy_then_step(*arguments, **options):
            # Crashes inside a commit have their own tests.
            if ".git/" not in str(arguments[0]) and copying.acquire(blocking=False):
                copies.append(tmp_path / f"crash-{len(copies)}")
                for folder in filter(os.path.exists, folders):
                    ignore = shutil.ignore_patterns("*-shm")
                    shutil.copytree(folder, copies[-1] / folder.name, ignore=ignore)
                copying.release()
            return step(*arguments, **options)

        return copy_then_step

    async def no_events(self):
        pass

    async def lay_out(check, *requests):
        with monkeypatch.context() as patch:
            patch.setattr(Outbox, "flush", no_events)
            async with triage(settings) as ask:
                for request in requests[:-1]:
                    await ask(request)
                for name in ("link", "unlink", "replace", "rename"):
                    patch.setattr(os, name, after_a_copy(getattr(os, name)))
                patch.setattr(Ledger, "record", after_a_copy(Ledger.record))
                await ask(requests[-1])
        assert len(copies) > 2
        for state in copies:
            bring_back(state, folders)
            async with triage(settings) as ask:
                await check(ask)

    return lay_out


def registry(settings):
    return Registry.load(settings.registry_file)


def assert_clean(root, subjects):
    assert git(root, "log", "--format=%s").splitlines() == subjects
    assert git(root, "status", "--porcelain") == git(root, "fsck", "--no-dangling") == ""
    assert not list(root.rglob(".verger-*"))


@pytest.mark.parametrize("files", [{}, {"old/a.md": "Was here"}])
async def test_creating_again_after_a_crash_makes_the_first_commit(settings, crashes, files):
    root = settings.vaults / "v"
    write_files(root, files)

    async def check(ask):
        if not registry(settings).mounts:
            reply = await ask(CreateVault("v"))
            assert (reply.created, reply.git.initialized, reply.git.committed) == (True, True, True)
        assert registry(settings).mounts["v"].managed == (not files)
        assert_clean(root, ["vault: create v"])

    await crashes(check, CreateVault("v"))


async def test_a_folder_mounted_anew_never_revives_the_uid_of_a_deleted_vault(settings, crashes):
    create, uids = CreateVault("v", str(settings.vaults / "mine")), []

    async def check(ask):
        if mount := registry(settings).mounts.get("v"):
            await ask(DeleteVault("v", confirm=True))
            await ask(create)
            uids.append((mount.uid, registry(settings).mounts["v"].uid))

    await crashes(check, create)
    assert uids
    assert all(old != new for old, new in uids)


@pytest.mark.parametrize(
    ("requests", "ids"),
    [
        ([RenameVault("v", "w")], {"w"}),
        ([DeleteVault("v", confirm=True)], set()),
        ([DeleteVault("v", confirm=True), RestoreVault("v")], {"v"}),
    ],
)
async def test_after_a_crash_a_moved_folder_is_where_the_registry_says(
    settings, crashes, requests, ids
):
    outcomes = set()
    async with triage(settings) as ask:
        await ask(CreateVault("v"))
    write_files(settings.vaults, {"v/a.md": "Kept"})

    async def check(ask):
        now = registry(settings)
        [mount] = [*now.mounts.values(), *(deleted.mount for deleted in now.trash)]
        assert [str(file.parent) for file in settings.vaults.rglob("a.md")] == [mount.path]
        outcomes.add(is_done := now.mounts.keys() == ids)
        if not is_done:
            await ask(requests[-1])
        assert registry(settings).mounts.keys() == ids

    await crashes(check, *requests)
    assert outcomes == {True, False}


async def test_merging_again_after_a_crash_finishes_it_and_counts_nothing_twice(settings, crashes):
    merge = MergeVaults(["s"], "t", copy_records=True, delete_sources=True)
    root, copied = settings.vaults / "t", set()
    write_files(root, {"traps/x.md": note("trap", "Ours", hits=1, occurrences=1)})
    async with triage(settings) as ask:
        await ask(CreateVault("t", schema="memo"))
        await ask(CreateVault("s", schema="memo"))
    write_files(settings.vaults, {"s/traps/x.md": note("trap", "Theirs", hits=2), "s/a.md": "A"})

    async def check(ask):
        copied.add((await ask(merge)).copied)
        files = snapshot(root)
        assert files.keys() == {"vault.json", "vault-conventions.md", "traps/x.md", "a.md"}
        assert files["traps/x.md"].decode() == note("trap", "Ours", hits=3, occurrences=2)
        assert_clean(root, ["vault: merge s into t", "vault: create t"])
        now = registry(settings)
        assert (now.mounts.keys(), now.redirects, len(now.trash)) == ({"t"}, {"s": "t"}, 1)

    await crashes(check, merge)
    assert copied == {0, 1}
