"""Recovery from a crash at each step of a management request."""

import json
import os
from contextlib import asynccontextmanager

import pytest

from tests.support.client import git, snapshot, write_files
from tests.support.crashes import CrashStates, hold_events, lone_triage
from tests.triage.vaults.vaults import note
from verger.shared import state_files
from verger.shared.messages.base import Call
from verger.shared.messages.manage import DeleteVault, MergeVaults, RenameVault, RestoreVault
from verger.shared.messages.vaults import CreateVault
from verger.shared.registry import Registry
from verger.triage.ledger.ledger import Ledger


@asynccontextmanager
async def triage(settings):
    async with lone_triage(settings) as (bus, _):
        yield lambda request: bus.ask(request, Call())


def outside_git(path, *_):
    """Crashes inside a commit have their own tests."""
    return ".git/" not in str(path)


@pytest.fixture
def crashes(settings, tmp_path, monkeypatch):
    """Calls `check` with a restarted triage in each state that the last request's crash leaves."""

    async def lay_out(check, *requests):
        states = CrashStates(settings, tmp_path)
        with monkeypatch.context() as patch:
            hold_events(patch)
            async with triage(settings) as ask:
                for request in requests[:-1]:
                    await ask(request)
                steps = ("link", "unlink", "replace", "rename")
                states.copy_before(patch, os, *steps, when=outside_git)
                states.copy_before(patch, Ledger, "record")
                states.copy_before(patch, state_files, "fsync_path")
                await ask(requests[-1])
        assert len(states) > 2
        for _ in states:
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
    create = CreateVault("v", schema="standard")

    async def check(ask):
        if not registry(settings).mounts:
            reply = await ask(create)
            assert (reply.created, reply.git.initialized, reply.git.committed) == (True, True, True)
        assert registry(settings).mounts["v"].managed == (not files)
        assert_clean(root, ["vault: create v"])

    await crashes(check, create)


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


async def test_what_release_0_1_left_unfinished_is_recovered(settings):
    async with triage(settings) as ask:
        await ask(CreateVault("v"))
    state, (moved, half_made) = settings.state("triage"), map(settings.vaults.joinpath, "wh")
    (settings.vaults / "v").rename(moved)
    write_files(half_made, {"vault-conventions.md": "Half made"})
    move = {"source": str(settings.vaults / "v"), "target": str(moved)}
    creation = {str(half_made): {"uid": "abc", "managed": True, "startsRepository": True}}
    (state / "moving.json").write_text(json.dumps({"version": 1, **move}))
    (state / "creating.json").write_text(json.dumps({"version": 1, "folders": creation}))

    async with triage(settings) as ask:
        await ask(CreateVault("h"))
    assert sorted(folder.name for folder in settings.vaults.iterdir()) == ["h", "v"]
    now = registry(settings)
    assert (now.mounts["h"].uid, now.mounts["h"].managed, now.pending) == ("abc", True, {})
    assert not list(state.glob("*ing.json"))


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
