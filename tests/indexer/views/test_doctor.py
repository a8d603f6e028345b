import os
import sqlite3
from contextlib import closing

from tests.support.client import git, snapshot, write_files
from tests.support.waiting import eventually


def note(kind="person", more="", body="[[jane]]"):
    return f"---\ntype: {kind}\nupdated: 2031-02-03\nsource: me\n{more}---\n{body}\n"


AILING = {
    "people/jane.md": note(more="aliases: [Skipper]\n", body="[[Harbour]] [[pier]]"),
    "people/skipper.md": note(body="[[jane]] [[harbour]] ![[gone.png]]"),
    "people/heron.md": note(),
    "orgs/heron.md": note("org"),
    "people/jane (Conflicted copy Phone 203102031015).md": "",
    "people/latin.md": b"caf\xe9",
    "people/open.md": note(more="aliases: [Tidal\n"),
    "people/Tom Rook.md": note(),
    "people/alone.md": note(body=""),
    "people/retired.md": note(more="status: done\n"),
    "projects/ferry.md": note("project", "status: sunk\n"),
    "meetings/kickoff.md": note("meeting", "date: soon\n"),
    "stray.md": note(),
    "soup.md": note("recipe"),
    "bare.md": "[[jane]]",
}
EXPECTED = {
    "skipped": [["people/latin.md"]],
    "conflict_copies": [["people/jane (Conflicted copy Phone 203102031015).md"]],
    "frontmatter": [["people/open.md"]],
    "duplicates": [["orgs/heron.md", "people/heron.md"]],
    "invalid_values": [["people/retired.md"], ["meetings/kickoff.md"], ["projects/ferry.md"]],
    "misfiled": [["stray.md"]],
    "unknown_types": [["soup.md"]],
    "unresolved": [["people/jane.md", "people/skipper.md"], ["people/jane.md"]],
    "missing_attachments": [["people/skipper.md"]],
    "shared_aliases": [["people/jane.md", "people/skipper.md"]],
    "file_names": [["people/Tom Rook.md"], ["meetings/kickoff.md"]],
    "missing_keys": [["bare.md"]],
    "orphans": [["people/alone.md"]],
}


def by_kind(report):
    return {finding["kind"]: finding for finding in report["findings"]}


def paths_in(report):
    return [
        (kind, [case["paths"] for case in each["cases"]])
        for kind, each in by_kind(report).items()
        if kind != "schema_fit"
    ]


async def findings(vault):
    return by_kind(await vault.get("/doctor"))


async def has(vault, kind):
    return kind in await findings(vault)


async def test_a_sound_vault_has_no_findings(vault):
    assert (await vault.get("/doctor")).json == {"noteCount": 0, "findings": []}


async def test_each_problem_is_found_and_the_most_pressing_come_first(server):
    vault = await server.create_vault("notes", AILING)
    assert paths_in(await vault.get("/doctor")) == list(EXPECTED.items())


async def test_shared_names_that_make_links_ambiguous_come_first(server):
    files = {f"{folder}/{name}.md": "" for folder in "ab" for name in ("heron", "tern")}
    vault = await server.create_vault("notes", files | {"c.md": "[[a/heron]] [[tern]]"})
    assert [case["detail"] for case in (await findings(vault))["duplicates"]["cases"]] == [
        "'tern' names 2 notes. Links in 1 note are ambiguous.",
        "'heron' names 2 notes. No link is ambiguous.",
    ]


async def test_a_folder_is_examined_as_if_mounted_and_left_as_it_was(server, tmp_path):
    write_files(folder := tmp_path / "folder", AILING | {"vault.json": "{}"})
    before = snapshot(folder), sorted(folder.iterdir())
    assert paths_in(await server.post("/api/doctor", path=str(folder))) == list(EXPECTED.items())
    assert (snapshot(folder), sorted(folder.iterdir())) == before
    assert (await server.get("/api/vaults")).json == []


async def test_examining_a_repository_writes_nothing_in_it(server, tmp_path):
    write_files(
        folder := tmp_path / "folder", {"a.md": "", "vault.json": '{"requiredFrontmatter": []}'}
    )
    git(folder, "init")
    git(folder, "add", "vault.json")
    before = {path: path.stat().st_mtime_ns for path in folder.rglob("*")}
    assert set(by_kind(await server.post("/api/doctor", path=str(folder)))) == {
        "uncommitted",
        "orphans",
    }
    assert {path: path.stat().st_mtime_ns for path in folder.rglob("*")} == before


async def test_only_a_folder_that_could_be_mounted_is_examined(server, vault, tmp_path):
    (tmp_path / "file").touch()
    (tmp_path / "up").symlink_to(tmp_path.parent)
    statuses = {
        "..": 400,
        "up": 400,
        "state": 400,
        "file": 400,
        "gone": 404,
        "vaults/notes/people": 409,
    }
    for path, status in statuses.items():
        code = {400: "invalid", 404: "not_found", 409: "conflict"}[status]
        (await server.post("/api/doctor", path=f"{tmp_path}/{path}")).refused(status, code)
    assert (await server.post("/api/doctor", path=str(vault.root)))["findings"] == []


async def test_the_remedies_that_verger_can_apply_clear_their_findings(server):
    vault = await server.create_vault("notes", AILING)
    for route, body in (
        ("/refile", {"path": "stray.md", "type": "person"}),
        ("/refile", {"path": "soup.md", "type": "lesson"}),
        ("/notes/merge", {"path": "orgs/heron.md", "into": "people/heron.md"}),
        ("/notes/merge", {"path": "people/skipper.md", "into": "people/jane.md"}),
    ):
        assert (await vault.post(route, **body))["committed"]
    cleared = set(EXPECTED) - set(await findings(vault))
    assert cleared == {"misfiled", "unknown_types", "duplicates", "shared_aliases"}


async def test_many_notes_with_one_fault_are_one_case(server):
    vault = await server.create_vault("notes", {f"n{at}.md": "" for at in range(120)})
    found = await findings(vault)
    [case] = found["missing_keys"]["cases"]
    assert case["detail"] == "120 notes: The frontmatter lacks type, updated, source."
    assert (found["orphans"]["count"], len(found["orphans"]["cases"])) == (120, 50)


async def test_malformed_settings_are_reported_without_the_noise_that_they_cause(server):
    vault = await server.create_vault("notes", {"a.md": "[[b]]", "b.md": ""})
    vault.write("vault.json", '{"types": ')
    found = await findings(vault)
    assert "not valid JSON" in found["settings"]["cases"][0]["detail"]
    assert set(found) == {"settings", "uncommitted"}


async def test_an_outage_is_a_finding(vault):
    (vault.root / "vault.json").unlink()
    assert list(await findings(vault)) == ["unavailable"]


async def test_a_stray_lock_and_the_decisions_behind_it_are_reported(vault):
    proposal = await vault.propose("jane")
    assert (await findings(vault))["uncommitted"]["cases"][0]["paths"] == [proposal]
    (vault.root / ".git/index.lock").touch()
    assert "index.lock" in (await findings(vault))["git_blocked"]["cases"][0]["detail"]
    assert not (await vault.post("/inbox/accept", file=proposal))["committed"]
    assert "jane" in (await findings(vault))["commits_waiting"]["cases"][0]["detail"]
    (vault.root / ".git/index.lock").unlink()

    async def is_mended():
        return list(await findings(vault)) == ["orphans"]

    await eventually(is_mended)


async def test_an_interrupted_write_is_listed_until_its_file_is_written_again(server, vault):
    path = await vault.file("jane")
    with closing(sqlite3.connect(server.settings.state("triage") / "ledger.sqlite")) as db, db:
        db.execute("UPDATE entries SET state = 'unsure' WHERE id = (SELECT max(id) FROM entries)")
    assert (await findings(vault))["interrupted"]["cases"][0]["paths"] == [path]
    await vault.save(path, "Checked.")
    assert not await has(vault, "interrupted")


async def test_an_unfinished_cherry_pick_blocks_commits(vault):
    vault.git("update-ref", "CHERRY_PICK_HEAD", "HEAD")
    assert "cherry-pick" in (await findings(vault))["git_blocked"]["cases"][0]["detail"]


async def test_a_detached_head_blocks_commits(vault):
    vault.git("checkout", "--detach")
    assert "detached" in (await findings(vault))["git_blocked"]["cases"][0]["detail"]


async def test_a_vault_without_git_is_told_so(server):
    assert list(await findings(await server.create_vault("notes", git=False))) == ["no_git"]


async def test_a_read_only_folder_is_reported(vault, monkeypatch):
    # Root may write whatever a folder's mode says.
    monkeypatch.setattr(os, "access", lambda path, mode: os.stat(path).st_mode & 0o200)
    (vault.root / "people").chmod(0o555)
    assert (await findings(vault))["unwritable"]["cases"][0]["paths"] == ["people/"]


async def test_a_watcher_that_cannot_start_is_reported(server, monkeypatch):
    def refuse(*_, **__):
        raise OSError("OS file watch limit reached")

    monkeypatch.setattr("watchfiles.watch", refuse)
    vault = await server.create_vault("notes")
    await eventually(lambda: has(vault, "watcher"))
    assert "max_user_watches" in (await findings(vault))["watcher"]["cases"][0]["detail"]


async def test_a_note_near_the_size_limit_is_reported_in_time(server):
    files = {"big.md": "a" * (450 * 1024), "small.md": "a" * (300 * 1024), "old.markdown": ""}
    found = await findings(await server.create_vault("notes", files))
    assert found["large_notes"]["cases"] == [{"paths": ["big.md"], "detail": "It has 450 KB."}]
    assert found["unread"]["cases"][0]["paths"] == ["old.markdown"]
