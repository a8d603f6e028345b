import asyncio
import shutil
from itertools import count, islice

import pytest
from dulwich.objects import Blob

from tests.support.server import in_process
from tests.support.waiting import eventually
from verger.shared.registry import Registry
from verger.shared.state_files import save_json
from verger.triage.git.packs import repack


async def accept(vault, name="ada"):
    await vault.propose(name)
    return await vault.post("/inbox/accept", file=name)


def subjects(vault):
    return vault.git("log", "--format=%s").splitlines()


@pytest.mark.parametrize("blocker", ["index.lock", "refs/heads/main.lock", "MERGE_HEAD"])
async def test_blocked_commits_follow_in_order_once_git_is_free(vault, blocker):
    vault.write(f".git/{blocker}", "")
    for name in ("ada", "bea"):
        reply = await accept(vault, name)
        assert not reply["committed"]
        assert blocker.rpartition("/")[2].replace("MERGE_HEAD", "merge") in reply["reason"]
    (vault.root / ".git" / blocker).unlink()
    await eventually(lambda: subjects(vault)[:2] == ["vault: accept bea", "vault: accept ada"])
    assert vault.git("status", "--porcelain") == ""


async def test_what_the_owner_staged_stays_staged_and_out_of_the_commit(vault):
    vault.write("mine.md", "Mine")
    vault.git("add", "mine.md")
    await accept(vault)
    assert vault.git("show", "--format=", "--name-only") == "people/ada.md"
    assert vault.git("status", "--porcelain") == "A  mine.md"
    vault.git("commit", "-m", "Mine")
    assert "people/ada.md" in vault.git("ls-tree", "-r", "--name-only", "HEAD")


async def test_commit_takes_all_that_is_pending_outside_dot_folders_and_gitignore(vault):
    for path in ("a b*.md", "港口/c.png", ".obsidian/app.json", "drafts/d.md"):
        vault.write(path, "x")
    vault.write(".gitignore", "drafts\n")
    (vault.root / "vault-conventions.md").unlink()
    assert (await vault.post("/commit"))["commit"] == vault.git("rev-parse", "HEAD")
    assert vault.git("status", "--porcelain") == "?? .obsidian/"
    assert (await vault.post("/commit")).json == {
        "committed": False,
        "reason": "Nothing has changed.",
    }


async def test_a_decision_obeys_gitignore_and_line_ending_rules(vault):
    vault.write(".gitignore", "orgs\n")
    vault.write(".gitattributes", "*.md text=auto\n")
    await vault.propose("ada", content="One\r\nTwo\r\n")
    await vault.propose("tide", "org")
    await vault.post("/inbox/accept", files=["ada", "tide"])
    assert vault.git("show", "--format=", "--name-only") == "people/ada.md"
    assert vault.git("ls-files", "--eol", "people").split()[:2] == ["i/lf", "w/crlf"]


async def test_hooks_and_settings_of_the_repository_run_no_program(vault, tmp_path):
    program = vault.root / ".git/hooks/post-index-change"
    vault.write(program, f"#!/bin/sh\ntouch {tmp_path}/ran\ncat\n")
    program.chmod(0o755)
    vault.write(".gitattributes", "orgs/* filter=seal\nvault.json filter=seal\n")
    for name in ("pre-commit", "post-commit", "reference-transaction"):
        program.with_name(name).symlink_to(program)
    for key in ("core.fsmonitor", "filter.seal.clean", "filter.seal.process"):
        vault.git("config", key, str(program))
    (vault.root / "vault.json").touch()
    assert (await accept(vault))["committed"]
    await vault.propose("tide", "org")
    assert "filter" in (await vault.post("/inbox/accept", file="tide"))["reason"]
    assert (await vault.post("/commit"))["committed"]
    assert not (tmp_path / "ran").exists()
    assert "orgs" not in vault.git("ls-tree", "--name-only", "HEAD")


async def test_without_the_git_program_the_commit_waits_for_it(vault, monkeypatch, tmp_path):
    with monkeypatch.context() as patch:
        patch.setenv("PATH", str(tmp_path))
        assert "not installed" in (await accept(vault))["reason"]
    await eventually(lambda: subjects(vault)[0] == "vault: accept ada")


async def test_commits_work_after_git_has_packed_everything_and_carry_the_owners_name(vault):
    vault.git("gc")
    vault.git("config", "user.name", "The <Owner>")
    assert (await accept(vault))["committed"]
    assert vault.git("log", "--format=%an").splitlines() == ["The Owner", "Verger"]
    assert vault.git("fsck", "--strict", "--no-dangling") == ""


async def test_the_timer_commits_what_is_pending(settings):
    async with in_process(settings) as server:
        vault = await server.create_vault("v")
        await vault.file("ada")
    registry = Registry.load(settings.registry_file)
    registry.mounts["v"].commit_every = 1
    save_json(settings.registry_file, registry)
    async with in_process(settings):
        await eventually(lambda: subjects(vault)[0] == "vault: commit pending changes")


async def test_loose_objects_are_packed_once_there_are_too_many(vault):
    await accept(vault)
    packs = vault.root / ".git/objects/pack"
    await asyncio.to_thread(repack, vault.root)
    assert not list(packs.glob("*.pack"))
    blobs = (Blob.from_string(b"%d" % number) for number in count())
    for blob in islice((blob for blob in blobs if blob.id.startswith(b"17")), 27):
        vault.write(f"{blob.id.decode()}.txt", blob.data)
    await vault.post("/commit")
    await asyncio.to_thread(repack, vault.root)
    assert vault.git("count-objects").split()[0] in ("0", "1")
    assert (await accept(vault, "bea"))["committed"]
    assert vault.git("fsck", "--no-dangling") == ""


async def test_a_folder_and_a_file_can_take_each_others_place(vault):
    for path in ("a/deep/one.md", "b/one.md", "c"):
        vault.write(path, "x")
    await vault.post("/commit")
    shutil.rmtree(vault.root / "a")
    shutil.rmtree(vault.root / "b")
    (vault.root / "c").unlink()
    vault.write("a", "x")
    vault.write("c/one.md", "x")
    (vault.root / "b").symlink_to("c")
    assert (await vault.post("/commit"))["committed"]
    assert vault.git("status", "--porcelain") == vault.git("fsck", "--no-dangling") == ""


async def test_an_unresolved_conflict_is_never_committed(vault):
    vault.write("a.md", "one")
    await vault.post("/commit")
    vault.write("a.md", "two")
    vault.git("stash")
    vault.write("a.md", "three")
    await vault.post("/commit")
    with pytest.raises(AssertionError):
        vault.git("stash", "pop")
    assert "conflict in 'a.md'" in (await vault.post("/commit"))["reason"]
