"""Syncing with a git remote, and with another Verger."""

import asyncio
import socket
import subprocess
from base64 import b64encode

import pytest

from tests.support.client import git
from tests.support.waiting import eventually
from tests.triage.sync.clones import ADA, NOTE, Clone, assert_sound, remote_url, set_channel, sync
from verger.triage.sync import incoming
from verger.triage.sync.remote import Remote

TUGS, BARGES = NOTE.replace("ferries", "tugs"), NOTE.replace("ferries", "barges")


@pytest.fixture
async def bare(vault, tmp_path):
    """A repository that the vault syncs with, and has pushed to."""
    git(tmp_path, "init", "--bare", "--initial-branch=main", "bare.git")
    await set_channel(vault, vaultGit={"enabled": True, "remoteUrl": str(tmp_path / "bare.git")})
    assert ADA in (await sync(vault, "push"))["pushed"]
    return tmp_path / "bare.git"


@pytest.fixture
async def laptop(bare, tmp_path):
    return await Clone.of(str(bare), tmp_path / "laptop")


@pytest.fixture
async def twin(vault, other_server):
    """A vault made apart on another Verger, whose hybrid channel leads to `vault`."""
    twin = await other_server.create_vault("twin")
    await set_channel(twin, hybrid={"url": f"{vault.url}/git", "token": vault.token})
    return twin


@pytest.fixture
def closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


def state(vault):
    return vault.snapshot(), vault.git("for-each-ref"), vault.git("status", "--porcelain")


async def test_sync_needs_one_known_vault_a_direction_and_a_channel(server, vault):
    (await server.post("/api/vaults/sync", id="all", direction="both")).refused(400, "invalid")
    (await server.post("/api/vaults/sync", id="nobody", direction="both")).refused(404, "not_found")
    (await server.post("/api/vaults/sync", id=vault.id)).refused(400, "invalid")
    assert "direction" in (await sync(vault, "sideways")).refused(400, "invalid")
    assert "prefer" in (await sync(vault, prefer="mine")).refused(400, "invalid")
    gap = (await sync(vault)).refused(400, "invalid")
    assert "vaultGit" in gap
    assert "hybrid" in gap


async def test_a_vault_without_its_own_repository_refuses_sync(server, tmp_path):
    plain = await server.create_vault("plain", git=False)
    await set_channel(plain, vaultGit={"enabled": True, "remoteUrl": str(tmp_path / "bare.git")})
    assert "git init" in (await sync(plain)).refused(409, "conflict")


async def test_both_commits_what_is_pending_pulls_pushes_and_announces_it(vault, laptop):
    await laptop.push({"orgs/acme.md": "Makes anvils.\n"})
    proposal = await vault.propose("bo")
    done = await sync(vault)
    assert (done["pulled"], done["pushed"], done["conflicts"]) == (["orgs/acme.md"], [proposal], [])
    assert await vault.search("anvils") == ["orgs/acme.md"]
    await laptop.pull()
    assert laptop.snapshot() == vault.snapshot()
    assert_sound(vault)
    (entry,) = (await vault.get("/history", path="orgs/acme.md"))["versions"]
    assert entry["operation"] == "pull"
    events = vault.server.events
    (event,) = await eventually(lambda: [e for e in events if getattr(e, "pulled", 0)])
    assert (event.type, event.direction, event.pushed) == ("vault.synced", "both", 1)
    settled = state(vault)
    again = await sync(vault)
    assert (again["pulled"], again["pushed"], state(vault)) == ([], [], settled)


async def test_a_pull_sends_nothing_and_a_push_never_forces(vault, laptop, bare):
    await laptop.push({"a.md": "One.\n"})
    await vault.propose("bo")
    theirs = git(bare, "rev-parse", "main")
    assert "Pull first" in (await sync(vault, "push")).refused(502, "sync_failed")
    assert "a.md" not in vault.snapshot()
    assert (await sync(vault, "pull"))["pulled"] == ["a.md"]
    assert git(bare, "rev-parse", "main") == theirs


async def test_a_remote_that_rewrote_its_history_loses_the_vault_nothing(vault, laptop):
    await laptop.push({"a.md": "One.\n"})
    await sync(vault)
    await laptop.git("push", "--force", "origin", "HEAD~:main")
    assert (await sync(vault))["pushed"] == ["a.md"]


async def test_a_dry_run_tells_what_the_sync_then_does_and_changes_nothing(vault, laptop, bare):
    await laptop.push({ADA: BARGES, "a.md": "One.\n"})
    await vault.save(ADA, TUGS)
    await vault.propose("bo")
    before = state(vault), git(bare, "for-each-ref")
    planned = (await sync(vault, dryRun=True)).json
    assert (state(vault), git(bare, "for-each-ref")) == before
    assert all(planned[part] for part in ("pulled", "pushed", "conflicts"))
    assert (await sync(vault)).json == planned | {"dryRun": False}


@pytest.mark.parametrize(
    ("options", "winner", "loser"), [({}, TUGS, BARGES), ({"prefer": "remote"}, BARGES, TUGS)]
)
async def test_in_a_conflict_prefer_wins_and_the_loser_goes_to_the_inbox(
    vault, laptop, options, winner, loser
):
    await laptop.push({ADA: BARGES})
    await vault.save(ADA, TUGS)
    (copy,) = (await sync(vault, **options))["conflicts"]
    assert (vault.read(ADA), vault.read(copy)) == (winner, loser)
    assert [each["path"] for each in (await vault.get("/inbox"))["proposals"]] == [copy]
    assert (await vault.post("/inbox/reject", file=copy))["committed"]
    assert_sound(vault)


@pytest.mark.parametrize("path", ["daily/monday.md", "scans/plan.pdf"])
async def test_the_loser_of_a_forbidden_note_or_an_attachment_stays_beside_it(vault, laptop, path):
    await laptop.push({path: "Walrus.\n"})
    vault.write(path, "Seal.\n")
    (copy,) = (await sync(vault))["conflicts"]
    assert copy.startswith(path.partition(".")[0] + " (conflicted copy")
    assert (vault.read(path), vault.read(copy)) == ("Seal.\n", "Walrus.\n")
    assert "conflicted" not in (await vault.tool("search", query="walrus"))["text"]


@pytest.mark.parametrize("prefer", ["local", "remote"])
async def test_an_edit_survives_a_deletion_on_the_other_side(vault, laptop, prefer):
    (laptop.root / ADA).unlink()
    await laptop.push()
    await vault.save(ADA, TUGS)
    (kept,) = (await sync(vault, prefer=prefer))["conflicts"] or [ADA]
    assert (vault.read(kept), kept == ADA) == (TUGS, prefer == "local")


async def test_an_edit_of_a_proposal_follows_its_acceptance(vault, laptop):
    proposal = await vault.propose("bo")
    await sync(vault)
    await laptop.pull()
    await laptop.push({proposal: laptop.read(proposal) + "\nRows.\n"})
    filed = (await vault.post("/inbox/accept", file=proposal))["path"]
    assert (await sync(vault))["pulled"] == [filed]
    assert vault.read(filed).endswith("Rows.\n")


@pytest.mark.parametrize("prefer", ["local", "remote"])
async def test_a_merge_cut_off_before_its_commit_is_finished_without_doubles(
    vault, laptop, monkeypatch, prefer
):
    await laptop.push({ADA: BARGES + "- 2020-03-03 — There\n", ".obsidian/app.json": "{}"})
    await vault.save(ADA, TUGS + "- 2020-02-02 — Here\n")
    with monkeypatch.context() as broken:
        broken.setattr(incoming, "advance_branch", lambda *_: 1 / 0)
        (await sync(vault, prefer=prefer)).refused(500, "internal")
    written = vault.snapshot()
    assert b"There" in written[ADA]
    assert (await sync(vault, prefer=prefer))["ok"]
    assert vault.snapshot() == written
    assert_sound(vault)


async def test_a_push_that_someone_overtakes_is_merged_and_sent_again(vault, laptop, monkeypatch):
    push, rivals = Remote.push, [{"a.md": "One.\n"}]

    async def overtaken(remote, commit):
        if rivals:
            await laptop.push(rivals.pop())
        await push(remote, commit)

    monkeypatch.setattr(Remote, "push", overtaken)
    proposal = await vault.propose("bo")
    done = await sync(vault)
    assert (done["pulled"], done["pushed"]) == (["a.md"], [proposal])


async def test_a_channel_may_name_its_branch(vault, bare):
    await set_channel(vault, vaultGit={"enabled": True, "branch": "backup/notes"})
    await sync(vault)
    assert git(bare, "rev-parse", "backup/notes") == vault.git("rev-parse", "HEAD")


async def test_no_hook_or_setting_of_either_repository_takes_effect(vault, bare, tmp_path):
    for hook in (vault.root / ".git/hooks/pre-push", bare / "hooks/pre-receive"):
        hook.parent.mkdir(exist_ok=True)
        hook.write_text("#!/bin/sh\nexit 1\n")
        hook.chmod(0o755)
    vault.git("config", f"url.{tmp_path}/elsewhere.insteadOf", str(bare))
    proposal = await vault.propose("bo")
    assert (await sync(vault))["pushed"] == [proposal]


async def test_the_timer_syncs_by_itself(vault, laptop):
    await laptop.push({"a.md": "One.\n"})
    await set_channel(vault, syncEvery=1)
    await eventually(lambda: any(getattr(event, "pulled", 0) for event in vault.server.events))
    assert vault.read("a.md") == "One.\n"


async def test_a_failing_timer_shows_until_a_sync_succeeds_or_it_is_stopped(server, vault, bare):
    async def warnings():
        return (await server.get("/api/vaults")).json[0]["warnings"]

    async def findings():
        return {each["kind"]: each for each in (await vault.get("/doctor"))["findings"]}

    away = bare.rename(bare.with_name("away"))
    await set_channel(vault, syncEvery=1)
    (warning,) = await eventually(warnings)
    assert "vaultGit remote has no such repository" in warning
    assert (await findings())["sync_failing"]["cases"][0]["detail"] in warning
    assert b'verger_sync_failing{vault="notes"} 1' in (await server.get("/metrics")).body
    await set_channel(vault, syncEvery=0)
    assert await warnings() == []
    await set_channel(vault, syncEvery=1)
    await eventually(warnings)
    await set_channel(vault, syncEvery=3600)
    away.rename(bare)
    assert (await sync(vault))["ok"]
    assert await warnings() == []
    assert "sync_failing" not in await findings()


async def test_the_reply_names_what_is_not_checked_out(vault, laptop):
    await laptop.push({".obsidian/app.json": "{}"})
    assert (await sync(vault))["held"] == [".obsidian/app.json"]


async def test_an_unreachable_remote_is_a_502_that_changes_and_reveals_nothing(
    vault, laptop, closed_port, capfd, monkeypatch
):
    commands, popen = [], subprocess.Popen.__init__

    def recording(self, command, *more, **options):
        commands.append(" ".join(map(str, command)))
        popen(self, command, *more, **options)

    await laptop.push({"a.md": "One.\n"})
    await vault.propose("bo")
    url = f"http://127.0.0.1:{closed_port}/api/vaults/hidden-name/git"
    await set_channel(vault, hybrid={"url": url, "token": "hunter2-hunter2"})
    before = state(vault)
    monkeypatch.setattr(subprocess.Popen, "__init__", recording)
    reply = await sync(vault)
    assert "hybrid remote cannot be reached" in reply.refused(502, "sync_failed")
    assert state(vault) == before
    assert any("ls-remote" in command for command in commands)
    said = " ".join((reply.body.decode(), *capfd.readouterr(), *commands))
    login = b64encode(b"verger:hunter2-hunter2").decode()
    assert not [word for word in ("hunter2", "hidden-name", login) if word in said]


async def test_writes_go_on_while_a_remote_keeps_the_sync_waiting(vault):
    connected = asyncio.Future()
    silent = await asyncio.start_server(lambda _, out: connected.set_result(out), "127.0.0.1", 0)
    async with silent:
        url = f"http://127.0.0.1:{silent.sockets[0].getsockname()[1]}/notes.git"
        await set_channel(vault, vaultGit={"enabled": True, "remoteUrl": url})
        syncing = asyncio.create_task(sync(vault))
        connection = await connected
        assert await vault.file("bo") == "people/bo.md"
        assert not syncing.done()
        connection.close()
        (await syncing).refused(502, "sync_failed")


async def test_two_vergers_join_and_keep_the_appends_of_both(vault, twin):
    first = await sync(twin)
    assert (ADA in first["pulled"], first["conflicts"]) == (True, [])
    await vault.tool("append_log", note="ada", entry="Seen at home")
    await twin.tool("append_log", note="ada", entry="Seen at work")
    filed = await twin.file("bo", content="Rows a skiff.")
    assert (await sync(twin))["conflicts"] == []
    assert twin.snapshot() == vault.snapshot()
    assert twin.git("rev-parse", "HEAD") == vault.git("rev-parse", "HEAD")
    assert all(f"Seen at {place}" in vault.read(ADA) for place in ("home", "work"))
    assert await vault.search("skiff") == [filed]
    assert_sound(vault)
    assert_sound(twin)


async def test_two_vergers_may_sync_with_each_other_at_once(vault, twin):
    await sync(twin)
    await set_channel(vault, hybrid={"url": f"{twin.url}/git", "token": twin.token})
    await vault.tool("append_log", note="ada", entry="Seen at home")
    await twin.tool("append_log", note="ada", entry="Seen at work")
    for reply in await asyncio.gather(sync(vault), sync(twin)):
        assert reply.status in (200, 502)
    assert (await sync(twin))["conflicts"] == []
    assert twin.snapshot() == vault.snapshot()
    assert vault.read(ADA).count("Seen at") == 2


async def test_a_readers_token_pulls_and_cannot_push(vault, twin):
    reader = await vault.as_role("reader")
    await set_channel(twin, hybrid={"url": f"{vault.url}/git", "token": reader.token})
    assert ADA in (await sync(twin, "pull"))["pulled"]
    assert "refused the credentials" in (await sync(twin, "push")).refused(502, "sync_failed")
    await set_channel(twin, hybrid={"url": f"{vault.url}/git", "token": "wrong"})
    assert "refused the credentials" in (await sync(twin, "pull")).refused(502, "sync_failed")


async def test_a_remote_url_may_hold_its_credentials(vault, other_server):
    twin = await other_server.create_vault("twin")
    await set_channel(twin, vaultGit={"enabled": True, "remoteUrl": remote_url(vault)})
    assert ADA in (await sync(twin))["pulled"]
    assert vault.token not in (await other_server.get("/api/vaults")).body.decode()
    assert vault.token not in twin.read(".git/config")


async def test_an_ssh_remote_uses_the_ssh_of_the_servers_user(vault, bare, tmp_path, monkeypatch):
    (tmp_path / "ssh").write_text('exec sh -c "$2"\n')
    settings = f"[core]\nsshCommand = sh {tmp_path}/ssh\n[ssh]\nvariant = simple\n"
    (tmp_path / "gitconfig").write_text(settings)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    await set_channel(vault, vaultGit={"enabled": True, "remoteUrl": f"me@127.0.0.1:{bare}"})
    proposal = await vault.propose("bo")
    assert (await sync(vault))["pushed"] == [proposal]
    assert git(bare, "rev-parse", "main") == vault.git("rev-parse", "HEAD")


async def test_two_channels_are_both_served(vault, twin, laptop):
    await twin.file("bo")
    await laptop.push({"a.md": "One.\n"})
    await set_channel(vault, hybrid={"url": f"{twin.url}/git", "token": twin.token})
    planned = await sync(vault, dryRun=True)
    assert {"a.md", "people/bo.md"} <= set(planned["pulled"])
    assert (await sync(vault))["pulled"] == planned["pulled"]
    await laptop.pull()
    assert laptop.snapshot() == vault.snapshot() == twin.snapshot()


async def test_a_remote_that_is_set_syncs_every_five_minutes_unless_told_otherwise(
    server, tmp_path
):
    remote = {"vaultGit": {"enabled": True, "remoteUrl": str(tmp_path / "remote.git")}}
    steps = {
        "plain": [remote],
        "told": [remote | {"syncEvery": 0}, remote],
        "told-first": [{"syncEvery": 0}, remote],
        "hourly": [{"syncEvery": 3600}, remote],
    }
    for id, updates in steps.items():
        vault = await server.create_vault(id)
        for update in updates:
            await set_channel(vault, **update)
    timers = {each["id"]: each["syncEvery"] for each in (await server.get("/api/vaults")).json}
    assert timers == {"plain": 300, "told": 0, "told-first": 0, "hourly": 3600}


async def test_a_sync_that_pulls_nothing_is_in_the_activity(vault, laptop):
    await sync(vault, dryRun=True)
    await vault.save(ADA, TUGS)
    await sync(vault)
    await sync(vault, "pull")
    entries = (await vault.get("/activity"))["entries"][:3]
    assert [(each["operation"], each.get("detail")) for each in entries] == [
        ("pull", "nothing to pull"),
        ("pull", "nothing to pull, sent 1 file"),
        ("save", None),
    ]


async def test_the_timer_does_not_push_back_what_was_purged_from_the_remote(vault, laptop, bare):
    await laptop.push({"password.md": "Oops.\n"})
    await sync(vault)
    await laptop.git("push", "--force", "origin", "HEAD~:main")
    purged = git(bare, "rev-parse", "main")
    await set_channel(vault, syncEvery=1)
    await eventually(lambda: any(event.type == "sync.failed" for event in vault.server.events))
    assert "rewritten" in str((await vault.get("/doctor")).json)
    assert git(bare, "rev-parse", "main") == purged
