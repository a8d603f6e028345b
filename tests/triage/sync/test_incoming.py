"""What incoming commits may and may not do to the folder."""

import os
import random
import subprocess

import pytest

from tests.support.client import git, write_files
from tests.triage.sync.clones import ADA, NOTE, assert_sound
from verger.shared import limits
from verger.triage.git.repository import Repository
from verger.triage.sync import incoming


async def committed(vault):
    """The paths of the last commit, once all that is pending is in it."""
    await vault.post("/commit")
    return vault.git("ls-tree", "-r", "--name-only", "-z", "HEAD").split("\0")


async def test_links_submodules_and_hidden_paths_stay_in_git_and_off_the_disk(
    vault, laptop, tmp_path
):
    before = vault.snapshot()
    (laptop.root / "out").symlink_to(tmp_path)
    (laptop.root / "people/eve.md").symlink_to("../daily/monday.md")
    git(laptop.root, "clone", ".", "module")
    odd = [".obsidian/app.json", "a/.env", "node_modules/x.md", "tab\t.md", "~/x.md"]
    told = await laptop.push(dict.fromkeys(odd, "x") | {"a.md": "One.\n"})
    assert "not checked out on the server: '.obsidian/app.json'" in told
    assert vault.snapshot() == before | {"a.md": b"One.\n"}
    assert not any(os.path.lexists(vault.root / name) for name in ("out", "module"))
    assert_sound(vault)
    await vault.propose("bo")
    assert {*odd, "out", "module", "people/eve.md"} < set(await committed(vault))
    await laptop.pull()
    (laptop.root / "a/.env").unlink()
    await laptop.push({".obsidian/app.json": "y"})
    assert vault.git("show", "HEAD:.obsidian/app.json") == "y"
    assert "a/.env" not in await committed(vault)
    assert_sound(vault)


async def test_a_name_that_is_not_utf8_is_held_back(vault, laptop):
    before = vault.snapshot()
    await laptop.push({os.fsdecode(b"caf\xe9.md"): "x"})
    assert vault.snapshot() == before
    assert_sound(vault)


async def test_a_note_written_where_a_link_was_held_back_is_committed(vault, laptop):
    (laptop.root / "people/eve.md").symlink_to("ada.md")
    await laptop.push()
    path = await vault.file("eve")
    await laptop.pull()
    assert not (laptop.root / path).is_symlink()
    assert laptop.read(path) == vault.read(path)


@pytest.mark.parametrize("name", [".git", "..", "git~1"])
async def test_a_path_that_git_itself_forbids_refuses_the_push(vault, laptop, name):
    before, head = vault.snapshot(), vault.git("rev-parse", "HEAD")
    inner = await laptop.git("rev-parse", "HEAD:people")
    listing = f"{await laptop.git('ls-tree', 'HEAD')}\n040000 tree {inner}\t{name}\n"
    made = subprocess.check_output(["git", "mktree"], cwd=laptop.root, input=listing, text=True)
    tree = made.strip()
    commit = await laptop.git("commit-tree", tree, "-p", "HEAD", "-m", "odd")
    assert "remote rejected" in await laptop.refused("push", "origin", f"{commit}:refs/heads/main")
    assert (vault.snapshot(), vault.git("rev-parse", "HEAD")) == (before, head)


async def test_nothing_is_written_through_a_link_in_the_vault(vault, laptop, tmp_path):
    (tmp_path / "outside").mkdir()
    (vault.root / "firms").symlink_to(tmp_path / "outside")
    await laptop.push({"firms/acme.md": "# Acme\n"})
    assert not list((tmp_path / "outside").iterdir())
    (kept,) = (await vault.get("/inbox"))["proposals"]
    assert vault.read(kept["path"]) == "# Acme\n"
    assert_sound(vault)


async def test_an_ignored_file_is_neither_replaced_nor_sent(vault, laptop):
    vault.write(".git/info/exclude", "secret.md\n")
    vault.write("secret.md", "Mine.\n")
    for text in ("Theirs.\n", "Theirs again.\n"):
        await laptop.push({"secret.md": text})
        await laptop.pull()
        assert (vault.read("secret.md"), laptop.read("secret.md")) == ("Mine.\n", text)


async def test_vault_json_outlives_its_deletion(vault, laptop):
    (laptop.root / "vault.json").unlink()
    await laptop.push()
    assert await vault.search("ferries") == [ADA]
    await laptop.pull()
    assert laptop.snapshot() == vault.snapshot()


async def test_an_append_follows_a_note_that_was_renamed_on_the_other_side(vault, laptop):
    await vault.tool("append_log", note="ada", entry="Seen today")
    await laptop.git("mv", ADA, "people/ada-lovelace.md")
    await laptop.push()
    assert "Seen today" in vault.read("people/ada-lovelace.md")
    assert ADA not in vault.snapshot()
    assert_sound(vault)


async def test_an_append_does_not_follow_a_note_into_the_trash(vault, laptop):
    await vault.tool("append_log", note="ada", entry="Seen today")
    (laptop.root / ".trash").mkdir()
    await laptop.git("mv", ADA, ".trash/ada.md")
    await laptop.push()
    (kept,) = (await vault.get("/inbox"))["proposals"]
    assert "Seen today" in vault.read(kept["path"])
    assert ADA not in vault.snapshot()


async def test_a_note_stays_when_the_disk_takes_its_new_name_for_the_old(vault, laptop):
    vault.write(".git/info/exclude", "Ada.md\n")
    os.link(vault.root / ADA, vault.root / "people/Ada.md")
    await laptop.git("mv", ADA, "people/Ada.md")
    await laptop.push({"people/Ada.md": "New.\n"})
    assert vault.read(ADA) == "New.\n"


async def test_a_file_that_replaces_a_folder_is_kept(vault, laptop):
    await laptop.git("rm", "-r", "people")
    await laptop.push({"people": "A list.\n"})
    assert b"A list.\n" in vault.snapshot().values()
    assert_sound(vault)


async def test_line_endings_that_git_converts_are_no_conflict(vault, laptop):
    vault.write(".gitattributes", "* text=auto\n")
    vault.write("a.md", "One.\r\n")
    await laptop.pull()
    await laptop.push({"a.md": "Two.\n"})
    assert vault.read("a.md") == "Two.\n"
    assert_sound(vault)


async def test_an_edit_saved_during_the_merge_is_not_lost(vault, laptop, monkeypatch):
    commit_or_refuse, edits = incoming.commit_or_refuse, [NOTE.replace("black", "green")]

    def then_an_editor_saves(vault_in_use):
        head = commit_or_refuse(vault_in_use)
        if edits:
            vault.write(ADA, edits.pop())
        return head

    monkeypatch.setattr(incoming, "commit_or_refuse", then_an_editor_saves)
    await laptop.push({ADA: NOTE.replace("ferries", "barges")})
    assert vault.read(ADA) == NOTE.replace("black", "green").replace("ferries", "barges")


async def test_edits_saved_while_the_files_are_read_are_not_lost(vault, laptop, monkeypatch):
    vault.write(".git/info/exclude", "0.md\n")
    vault.write("0.md", "Ignored.\n")
    edits = [{ADA: NOTE.replace("black", "green"), "new.md": "Mine.\n"}]
    pending, plan_checkout = Repository.pending, incoming.plan_checkout

    def then_an_editor_saves(repository):
        paths = pending(repository)
        write_files(vault.root, edits.pop() if edits else {})
        return paths

    def watched(*arguments):
        monkeypatch.setattr(Repository, "pending", then_an_editor_saves)
        return plan_checkout(*arguments)

    monkeypatch.setattr(incoming, "plan_checkout", watched)
    theirs = {"0.md": "x", "new.md": "Theirs.\n", ADA: NOTE.replace("ferries", "barges")}
    await laptop.push(theirs)
    assert vault.read(ADA) == NOTE.replace("black", "green").replace("ferries", "barges")
    await laptop.pull()
    assert {b"Mine.\n", b"Theirs.\n"} <= set(laptop.snapshot().values())


async def test_an_edit_that_git_is_told_to_overlook_is_not_overwritten(vault, laptop):
    vault.git("update-index", "--assume-unchanged", ADA)
    vault.write(ADA, "Mine.\n")
    await laptop.commit({ADA: "Theirs.\n"})
    assert ADA in await laptop.refused("push")
    assert vault.read(ADA) == "Mine.\n"


@pytest.mark.parametrize("rules_arrive_too", [False, True])
async def test_a_file_under_a_git_filter_refuses_the_push(vault, laptop, rules_arrive_too):
    ran, rules = vault.root.parent / "ran", {".gitattributes": "safe/* filter=crypt\n"}
    for stage in ("clean", "smudge"):
        vault.git("config", f"filter.crypt.{stage}", f"touch {ran}; cat")
    write_files(vault.root, {} if rules_arrive_too else rules)
    await laptop.pull()
    before = vault.snapshot(), vault.git("rev-parse", "HEAD")
    await laptop.commit(rules | {"safe/a.md": "Ciphertext.\n", "b.md": "Plain.\n"})
    assert "'safe/a.md' through a filter" in await laptop.refused("push")
    assert (vault.snapshot(), vault.git("rev-parse", "HEAD")) == before
    assert not ran.exists()


async def test_lfs_files_are_left_alone_though_the_server_has_no_lfs(vault, laptop):
    pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 3\n".format
    vault.write(".gitattributes", "*.md text\n")
    await laptop.pull()
    await laptop.push({".gitattributes": "*.pdf filter=lfs -text\n", "a.pdf": pointer("1")})
    for path in ("a.pdf", "b.pdf"):
        vault.write(path, "Raw")
    assert "b.pdf" not in await committed(vault)
    told = await laptop.submit({"a.pdf": pointer("2"), "note.md": "One.\n"})
    assert "not checked out on the server: 'a.pdf'" in told
    assert (vault.read("a.pdf"), vault.read("note.md")) == ("Raw", "One.\n")
    await committed(vault)
    assert vault.git("show", "HEAD:a.pdf") == pointer("2").strip()


async def test_pushed_attachments_stay_out_of_the_ledger_and_can_be_undone(vault, laptop):
    chance = random.Random(3)
    first, second = (
        {"big.jpg": chance.randbytes(2 * limits.MB), "small.png": chance.randbytes(300 * limits.KB)}
        for _ in range(2)
    )
    await laptop.push(first)
    await laptop.push(second)
    state = vault.server.settings.state("triage")
    stored = b"".join(file.read_bytes() for file in state.rglob("*") if file.is_file())
    assert not any(
        content[1000:1064] in stored for each in (first, second) for content in each.values()
    )
    latest = (await vault.get("/history", path="big.jpg"))["versions"][0]
    assert (await vault.post("/undo", id=latest["id"]))["committed"]
    assert vault.snapshot().items() >= first.items()


async def test_a_changed_executable_bit_is_applied_and_not_reverted(vault, laptop):
    await laptop.push({"run.sh": "true\n"})
    (vault.root / "run.sh").chmod(0o640)
    for pushed, applied, text in ((0o755, 0o750, "true\n"), (0o644, 0o640, "false\n")):
        (laptop.root / "run.sh").chmod(pushed)
        await laptop.push({"run.sh": text})
        assert (vault.root / "run.sh").stat().st_mode & 0o777 == applied
        assert_sound(vault)
