import errno
import json
import os

import pytest

from tests.support.client import git, snapshot, write_files
from tests.support.server import in_process


async def test_a_new_vault_has_its_schema_folders_conventions_and_first_commit(server):
    reply = await server.post("/api/vaults", name="Work")
    root = server.settings.vaults / "work"
    assert reply.status == 201
    assert reply.json == {
        "name": "work",
        "path": str(root),
        "noteCount": 0,
        "inboxCount": 0,
        "created": True,
        "git": {"initialized": True, "committed": True},
        "schema": json.loads((root / "vault.json").read_text()),
        "hidden": [],
        "hiddenGroups": [],
        "skipped": [],
    }
    assert json.loads((root / "vault.json").read_text())["types"]["glossary"] == {"folder": None}
    assert {"inbox", "people", "decisions"} <= {folder.name for folder in root.iterdir()}
    assert "| decision | `decisions/` |" in (root / "vault-conventions.md").read_text()
    assert git(root, "log", "--format=%D %s") == "HEAD -> main vault: create work"
    assert git(root, "status", "--porcelain") == git(root, "fsck", "--no-dangling") == ""


async def test_existing_notes_are_committed_unchanged_in_one_pack(server):
    files = {f"old/note {number}.md": f"Note {number}\r\n" for number in range(150)}
    files |= {"vault-conventions.md": "Mine.", ".gitignore": "*.tmp\n", "old/pic.png": b"\x89\0"}
    left_out = {".obsidian/app.json": "{}", "a.tmp": "", ".env": "KEY=1"}
    vault = await server.create_vault("old", files | left_out)
    assert vault.read("vault-conventions.md") == "Mine."
    assert vault.read("old/note 7.md") == "Note 7\r\n"
    assert set(vault.git("ls-tree", "-r", "--name-only", "HEAD").splitlines()) == {
        *files,
        "vault.json",
    }
    assert len(list(vault.root.glob(".git/objects/pack/*.pack"))) == 1
    assert vault.git("status", "--porcelain", "-uno") == vault.git("fsck", "--no-dangling") == ""


async def test_a_folder_with_a_vault_json_is_adopted_untouched(server, tmp_path):
    write_files(tmp_path / "kept", {"vault.json": "{}", "a.md": "A"})
    reply = await server.post("/api/vaults", name="kept", path=str(tmp_path / "kept"))
    assert (reply["created"], reply["noteCount"]) == (False, 1)
    assert sorted(file.name for file in (tmp_path / "kept").iterdir()) == ["a.md", "vault.json"]


async def test_in_an_existing_repository_only_the_new_files_are_committed(server, tmp_path):
    root = tmp_path / "repo"
    write_files(root, {"a.md": "A"})
    git(root, "init", "-b", "trunk")
    reply = await server.post("/api/vaults", name="repo", path=str(root))
    assert reply["git"] == {"initialized": False, "committed": True}
    assert git(root, "status", "--porcelain") == "?? a.md"


async def test_a_vault_inside_a_repository_gets_no_commits_and_says_why(server, tmp_path):
    write_files(tmp_path / "code", {"a.py": ""})
    git(tmp_path / "code", "init")
    reply = await server.post("/api/vaults", name="docs", path=str(tmp_path / "code/docs"))
    assert not reply["git"]["initialized"]
    assert not reply["git"]["committed"]
    assert f"inside the repository at {tmp_path / 'code'};" in reply["git"]["warning"]
    assert "inside the repository" in (await server.post("/api/vaults/docs/commit"))["reason"]


async def test_without_git_a_decision_stands_uncommitted(server):
    vault = await server.create_vault("plain", git=False)
    await vault.propose("ada")
    reply = await vault.post("/inbox/accept", file="ada")
    assert (reply["path"], reply["committed"]) == ("people/ada.md", False)
    assert "no git repository" in reply["reason"]


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ({"name": "notes"}, 409),
        ({"name": "all"}, 400),
        ({"name": "a/b"}, 400),
        ({"path": "notes"}, 409),
        ({"path": "notes/people/deeper"}, 409),
        ({"path": "."}, 409),
        ({"path": "../state/inner"}, 400),
        ({"path": "../file"}, 400),
        ({"path": "../file/below"}, 400),
        ({"path": "../../elsewhere"}, 400),
        ({"path": "../out/elsewhere"}, 400),
        ({"path": "../alias"}, 409),
        ({"path": "a\0b"}, 400),
        ({"path": "../blocked"}, 400),
        ({"schema": "baroque"}, 400),
        ({"schema": {"types": {"a": {"folder": "../a"}}}}, 400),
        ({"schema": {"inboxDir": "vault.json"}}, 400),
    ],
)
async def test_a_refused_vault_leaves_nothing_on_disk(server, vault, tmp_path, body, status):
    write_files(tmp_path, {"file": "", "blocked/people": ""})
    (tmp_path / "out").symlink_to(tmp_path.parent)
    (tmp_path / "alias").symlink_to(vault.root)

    def listing():
        return {path for path in tmp_path.rglob("*") if "state" not in path.parts}

    before, code = listing(), {400: "invalid", 409: "conflict"}[status]
    (await server.post("/api/vaults", **{"name": "new", **body})).refused(status, code)
    assert listing() == before
    assert not (tmp_path.parent / "elsewhere").exists()


async def test_vaults_are_mounted_again_after_a_restart(settings):
    async with in_process(settings) as server:
        before = (await server.create_vault("notes")).snapshot()
    async with in_process(settings) as server:
        assert snapshot(settings.vaults / "notes") == before
        reply = await server.post("/api/vaults/notes/notes", name="Ada", type="person")
        assert reply["path"] == "people/ada.md"


async def test_places_name_the_roots(server, tmp_path):
    places = {"vaults": str(tmp_path / "vaults"), "roots": [str(tmp_path)]}
    assert (await server.get("/api/places")).json == places


async def test_a_vault_that_cannot_be_written_leaves_nothing_on_disk(server, monkeypatch):
    def fail(*_):
        raise OSError(errno.EROFS, "Read-only file system")

    monkeypatch.setattr(os, "link", fail)
    (await server.post("/api/vaults", name="v")).refused(503, "storage_failed")
    assert not (server.settings.vaults / "v").exists()
    assert (await server.get("/api/vaults")).json == []
