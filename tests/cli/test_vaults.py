"""Managing vaults, against a running server."""

import json
from pathlib import Path

import pytest

from tests.support.client import git, snapshot, write_files
from tests.support.waiting import wait_until


@pytest.fixture
def id(shell):
    """An id that no other test uses."""
    return Path.cwd().name


def listed(shell, id):
    return next((vault for vault in shell.json("vault list") if vault["id"] == id), None)


def test_a_relative_folder_of_notes_becomes_a_vault_unchanged(shell, id):
    write_files(Path("my notes"), {"Ferry.md": "Leaves at six.\r\n"})
    assert "1 note" in shell.ok("vault create", id, "my notes", "--no-git", "--schema", "minimal")
    assert listed(shell, id)["path"] == str(Path.cwd() / "my notes")
    assert Path("my notes/Ferry.md").read_bytes() == b"Leaves at six.\r\n"
    assert not Path("my notes/.git").exists()
    assert "Leaves at six" in shell.ok("search ferry -v", id)
    shell.fails(4, "vault create", id)


def test_a_schema_comes_from_a_file(shell, id):
    Path("boats.json").write_text('{"types": {"boat": {"folder": "boats"}}', encoding="utf-8-sig")
    assert "boats.json" in shell.fails(2, "vault create --schema boats.json", id)
    Path("boats.json").write_text('{"types": {"boat": {"folder": "boats"}}}', encoding="utf-8-sig")
    shell.ok("vault create --schema boats.json", id)
    assert "boats/tern.md" in shell.ok("note create tern -t boat -v", id)


def test_a_display_name_is_set_and_changed(shell, id):
    shell.ok("vault create --display-name '[b]Harbour' --id", id.upper())
    assert "[b]Harbour" in shell.ok("vault list")
    shell.fails(2, "vault update --id", id)
    shell.ok("vault update --display-name Pier --id", id)
    assert listed(shell, id)["displayName"] == "Pier"


def test_a_repository_finds_the_vault_named_after_its_remote(shell, id):
    git(".", "init")
    git(".", "remote", "add", "origin", f"git@host.example:{id}.git")
    for name in (id, f"host.example-{id}"):
        shell.ok("vault create", name)
    shell.ok("note create ada -t person")
    assert listed(shell, f"host.example-{id}")["noteCount"] == 1
    assert shell.json("status")["vault"] == f"host.example-{id}"


def test_a_binding_to_a_missing_vault_never_falls_back_to_another(bound):
    bound.ok("init --force --project-id missing")
    assert "missing" in bound.fails(3, "note create ada -t person")
    assert "verger vault create missing" in bound.ok("status")


def test_a_binding_follows_a_rename(bound):
    new = f"{bound.vault}-new"
    bound.ok("note create ada -t person")
    bound.ok("vault rename --from", bound.vault, "--to", new)
    assert "people/ada.md" in bound.ok("search ada")
    assert bound.json("status")["projectId"] == new
    assert bound.json("vault update --display-name New")["id"] == new


def test_a_redirect_is_added_and_removed(bound):
    old = f"{bound.vault}-old"
    bound.ok("vault create", old)
    bound.ok("vault alias --from", old, "--to", bound.vault)
    assert f"redirects to {bound.vault}" in bound.ok("vault list")
    bound.fails(2, "vault alias", bound.vault, old)
    bound.ok("vault unalias --from", old)
    bound.fails(3, "vault unalias", old)


def test_a_merge_shows_its_plan_then_copies(bound):
    target = f"{bound.vault}-all"
    bound.ok("note create ada -t person")
    merge = f"vault merge --source {bound.vault} --target {target} --copy-records"
    assert "people/ada.md" in bound.ok(merge, "--dry-run")
    assert listed(bound, target) is None
    assert "1 copied" in bound.ok(merge, "--no-dedup", "--delete-sources")
    assert listed(bound, target)["noteCount"] == 1


def test_a_vault_is_deleted_only_when_confirmed_and_can_be_restored(bound):
    bound.ok("note create ada -t person")
    assert "--confirm" in bound.fails(2, "vault delete", bound.vault)
    bound.ok("vault delete --confirm --id", bound.vault)
    assert listed(bound, bound.vault) is None
    assert bound.vault in bound.ok("vault restore")
    bound.ok("vault restore", bound.vault)
    assert "people/ada.md" in bound.ok("search ada")


def test_a_vault_syncs_with_a_git_remote(bound):
    git(".", "init", "--bare", "-b", "main", "remote.git")
    bound.fails(2, "vault sync")
    bound.ok("vault update --git-remote", Path.cwd() / "remote.git")
    bound.ok("note create ada -t person")
    assert "Would push" in bound.ok("vault sync --dry-run")
    assert "people/ada.md" in bound.ok("vault sync --direction push")
    assert "people/ada.md" in git("remote.git", "ls-tree", "-r", "main")


def test_doctor_examines_a_folder_without_changing_it(shell):
    write_files(Path("loose"), {"a/Pier.md": "[[nowhere]]", "b/pier.md": "", "old.md": b"caf\xe9"})
    before = snapshot(Path("loose"))
    result = shell.run("doctor loose")
    assert all(word in result.stdout for word in ("a/Pier.md", "old.md", "Remedy"))
    findings = json.loads(shell.run("doctor loose --json").stdout)["findings"]
    assert result.exit_code == (8 if "error" in {each["severity"] for each in findings} else 0)
    assert snapshot(Path("loose")) == before


def test_doctor_passes_a_new_vault(bound):
    assert "0 notes" in bound.ok("doctor")


def test_a_fit_that_git_cannot_commit_stands_and_says_so(bound):
    (bound.root / "soup.md").write_text("---\ntype: recipe\n---\n")
    wait_until(lambda: "recipe" in bound.ok("vault fit --dry-run"))
    (bound.root / ".git" / "index.lock").touch()
    result = bound.run("vault fit")
    assert result.exit_code == 0
    assert "recipe" in (bound.root / "vault.json").read_text()
    assert "not committed" in result.stderr
    assert "index.lock" in result.stderr
