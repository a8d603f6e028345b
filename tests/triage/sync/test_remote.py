"""The vault as a git remote."""

import random
import subprocess
from contextlib import AsyncExitStack

import pytest

from tests.support.client import git
from tests.support.nats import nats_server
from tests.support.server import in_process, make_settings
from tests.support.stack import COMPOSE, composed
from tests.support.waiting import eventually
from tests.triage.sync.clones import ADA, NOTE, Clone, assert_sound, remote_url
from verger.shared import limits
from verger.shared.messages.base import Call
from verger.shared.messages.sync import ContinueFetch, StartFetch
from verger.triage.sync import serving


@pytest.fixture(params=["memory", "nats", pytest.param("compose", marks=COMPOSE)])
async def deployment(request, tmp_path):
    async with AsyncExitStack() as stack:
        if request.param == "compose":
            yield await stack.enter_async_context(composed(tmp_path))
        else:
            nats = request.param == "nats"
            more = {"nats_url": stack.enter_context(nats_server(tmp_path / "nats"))} if nats else {}
            yield await stack.enter_async_context(in_process(make_settings(tmp_path, **more)))


async def test_files_larger_than_a_bus_message_travel_both_ways(deployment, tmp_path):
    await deployment.post("/api/vaults/create", id="big")
    url = f"{deployment.url}/api/vaults/big/git".replace("://", f"://me:{deployment.token}@")
    laptop = await Clone.of(url, tmp_path / "laptop")
    notes = {f"notes/n{number}.md": f"Note {number}\n" for number in range(150)}
    await laptop.push(notes | {"scan.pdf": random.Random(1).randbytes(6 * limits.MB), ADA: NOTE})
    hits = (await deployment.get("/api/vaults/big/search", q="ferries"))["hits"]
    assert [hit["path"] for hit in hits] == [ADA]
    assert (await Clone.of(url, tmp_path / "desk")).snapshot() == laptop.snapshot()


async def test_a_push_lands_in_the_folder_the_index_the_events_and_the_ledger(vault, laptop):
    before = vault.snapshot()
    (laptop.root / "daily/monday.md").unlink()
    await laptop.push({ADA: NOTE.replace("ferries", "zeppelins"), "orgs/acme.md": "# Acme\n"})
    assert vault.snapshot() == laptop.snapshot()
    assert vault.git("rev-parse", "HEAD") == await laptop.git("rev-parse", "HEAD")
    assert await vault.search("zeppelins") == [ADA]
    assert_sound(vault)
    events = vault.server.events
    synced = await eventually(lambda: [e for e in events if e.type == "vault.synced"])
    assert [(e.direction, e.pulled) for e in synced] == [("received", 3)]
    written = {e.path for e in events if e.type == "file.written" and e.operation == "push"}
    assert written == {ADA, "orgs/acme.md", "daily/monday.md"}
    latest = (await vault.get("/history", path=ADA))["versions"][0]
    assert (await vault.post("/undo", id=latest["id"]))["committed"]
    await laptop.pull()
    assert laptop.snapshot() == vault.snapshot() == before


async def test_any_fetch_gives_the_notes_as_they_are(vault, laptop, tmp_path):
    proposal = await vault.propose("bo")
    reader = await Clone.of(await vault.as_role("reader"), tmp_path / "reader")
    assert proposal in reader.snapshot()
    await laptop.pull()
    assert laptop.snapshot() == vault.snapshot()
    assert_sound(vault)


async def test_a_reader_cannot_push_and_an_agent_or_a_stranger_cannot_clone(vault, laptop):
    before = vault.snapshot()
    reader, agent = await vault.as_role("reader"), await vault.as_role("agent")
    await laptop.commit({ADA: "Gone.\n"})
    assert "may not change notes" in await laptop.refused("push", remote_url(reader), "HEAD")
    assert "403" in await laptop.refused("ls-remote", remote_url(agent))
    assert "403" in await laptop.refused("push", remote_url(agent), "HEAD")
    assert "Authentication failed" in await laptop.refused("ls-remote", remote_url(vault, "wrong"))
    assert vault.snapshot() == before


async def test_only_the_vaults_own_branch_is_on_offer(vault, laptop):
    vault.write(ADA, "A draft.\n")
    vault.git("stash")
    vault.git("branch", "drafts")
    listed = await laptop.git("ls-remote")
    assert [line.split()[1] for line in listed.splitlines()] == ["HEAD", "refs/heads/main"]
    await laptop.refused("fetch", "origin", vault.git("rev-parse", "stash"))


async def test_history_is_never_rewritten_by_a_push(vault, laptop):
    await laptop.push({"a.md": "One.\n"})
    head = vault.git("rev-parse", "HEAD")
    await laptop.git("commit", "--amend", "--message", "other")
    assert "no forced push" in await laptop.refused("push", "--force")
    assert "only to its branch 'main'" in await laptop.refused("push", "origin", "HEAD:side")
    await laptop.refused("push", "origin", ":main")
    assert vault.git("for-each-ref", "--format=%(objectname)") == head


async def test_a_push_meets_uncommitted_appends_and_both_are_kept(vault, laptop):
    assert (await vault.tool("append_log", note="ada", entry="From an agent")).status == 200
    await laptop.push({ADA: NOTE.replace("here", "away") + "- 2020-02-02 — From the laptop\n"})
    assert "status: away" in vault.read(ADA)
    assert "From the laptop\n- 20" in vault.read(ADA)
    assert "From an agent" in vault.read(ADA)
    await laptop.pull()
    assert laptop.snapshot() == vault.snapshot()
    assert (await vault.get("/inbox"))["proposals"] == []
    assert_sound(vault)


async def test_a_push_for_the_branch_leaves_the_merge_to_the_server(vault, laptop):
    await vault.tool("append_log", note="ada", entry="From an agent")
    await vault.post("/commit")
    await laptop.commit({ADA: NOTE + "- 2020-02-02 — From the laptop\n"})
    await laptop.refused("push")
    await laptop.git("config", "remote.origin.push", "HEAD:refs/for/main")
    await laptop.git("push")
    await laptop.pull()
    await laptop.git("push")
    assert laptop.read(ADA).count(" — From ") == 2
    assert laptop.snapshot() == vault.snapshot()


async def test_a_push_from_a_clone_of_another_vault_is_refused(server, laptop):
    other = await server.create_vault("other")
    told = await laptop.refused("push", remote_url(other), "HEAD:refs/for/main")
    assert "nothing in common" in told


async def test_a_notes_history_follows_a_pushed_rename(vault, laptop):
    await laptop.push({ADA: NOTE + "More.\n"})
    await laptop.git("mv", ADA, "people/lovelace.md")
    await laptop.push()
    assert len((await vault.get("/history", path="people/lovelace.md"))["versions"]) == 2


async def test_a_pushed_version_wins_a_conflict_and_the_pusher_is_told(vault, laptop):
    await vault.save(ADA, NOTE.replace("ferries", "tugs"))
    told = await laptop.push({ADA: NOTE.replace("ferries", "barges")})
    (loser,) = (await vault.get("/inbox"))["proposals"]
    assert loser["path"] in told
    assert vault.read(loser["path"]) == NOTE.replace("ferries", "tugs")
    assert vault.read(ADA) == NOTE.replace("ferries", "barges")
    assert_sound(vault)


async def test_a_fetch_with_many_commits_to_tell_of_is_served(vault, laptop):
    """Git compresses a long request."""
    commit = "commit refs/heads/main\ncommitter Me <me@example.com> 4000000000 +0000\ndata 0\n"
    stream = f"{commit}from refs/heads/main^0\n{commit * 200}"
    subprocess.run(["git", "fast-import"], cwd=laptop.root, input=stream.encode(), check=True)
    await vault.propose("bo")
    await laptop.git("fetch")
    assert await laptop.git("rev-parse", "origin/main") == vault.git("rev-parse", "HEAD")


async def test_a_shallow_clone_can_push(vault, laptop, tmp_path):
    await laptop.push({"a.md": "One.\n"})
    phone = await Clone.of(vault, tmp_path / "phone", "--depth=1")
    await phone.push({"b.md": "Two.\n"})
    assert vault.read("b.md") == "Two.\n"


async def test_a_push_into_a_locked_repository_changes_nothing(vault, laptop):
    before = vault.snapshot()
    (vault.root / ".git/index.lock").touch()
    await laptop.commit({"a.md": "One.\n"})
    assert "index.lock" in await laptop.refused("push")
    assert vault.snapshot() == before


@pytest.mark.parametrize(("limit", "told"), [("PUSH_BYTES", "413"), ("INCOMING_BYTES", "at most")])
async def test_a_push_past_a_limit_is_refused(vault, laptop, monkeypatch, limit, told):
    monkeypatch.setattr(limits, limit, limits.KB)
    await laptop.commit({"scan.pdf": random.Random(1).randbytes(8 * limits.KB)})
    assert told in await laptop.refused("push")
    assert "scan.pdf" not in vault.snapshot()


async def test_a_fetch_that_is_abandoned_gives_its_place_back(server, vault, monkeypatch):
    monkeypatch.setattr(limits, "FETCHES_AT_ONCE", 1)
    want = f"0032want {vault.git('rev-parse', 'HEAD')}\n00000009done\n".encode()

    async def fetch():
        return await vault.send("POST", "/git/git-upload-pack", data=want)

    part = await server.bus.ask(StartFetch(vault.id, want), Call())
    (await fetch()).refused(429, "limit_reached")
    monkeypatch.setattr(serving, "_ABANDONED_SECONDS", 0.5)
    await server.bus.ask(ContinueFetch(vault.id, part.more), Call())

    async def is_served():
        return b"PACK" in (await fetch()).body

    await eventually(is_served)


async def test_a_vault_without_its_own_repository_refuses_a_clone(server, tmp_path):
    plain = await server.create_vault("plain", git=False)
    assert "git init" in await Clone(tmp_path).refused("clone", remote_url(plain))
    git(plain.root, "init")
    assert (await Clone.of(plain, tmp_path / "laptop")).snapshot() == plain.snapshot()


async def test_a_clone_follows_a_rename(server, vault, laptop):
    assert (await server.post("/api/vaults/rename", **{"from": "notes", "to": "brain"}))["ok"]
    await laptop.push({"a.md": "One.\n"})
    assert vault.read("a.md") == "One.\n"


async def test_a_body_that_is_not_gits_is_refused(vault):
    for service in ("git-upload-pack", "git-receive-pack"):
        for body in (b"", b"{}", b"0009oops\n0000", b"ffff", b"0002"):
            (await vault.send("POST", f"/git/{service}", data=body)).refused(400, "invalid")
