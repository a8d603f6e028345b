"""No merge shows agents what a side hid from them, or sends what git was told to ignore."""

import json

import pytest

from tests.support.waiting import eventually
from tests.triage.sync.clones import ADA, NOTE, Clone, assert_sound, holders, set_channel, sync

SECRET = NOTE + "- 2020-02-02 — Walrus\n"
JOURNAL = {"agentForbidden": ["journal"]}


def settings(side, **fields):
    return json.dumps(json.loads(side.read("vault.json")) | fields)


def fences(vault):
    return set(json.loads(vault.read("vault.json"))["agentForbidden"])


async def assert_hidden(vault):
    assert any(b"Walrus" in content for content in vault.snapshot().values())
    assert "Walrus" not in (await vault.tool("search", query="walrus"))["text"]


async def test_a_first_sync_with_an_empty_vault_leaves_the_full_ones_settings(server, other_server):
    schema = JOURNAL | {"inboxDir": "new", "types": {"boat": {"folder": "boats"}}}
    full = await server.create_vault("full", {"journal/a.md": SECRET}, schema=schema)
    empty, before = await other_server.create_vault("empty"), full.snapshot()
    await set_channel(empty, hybrid={"url": f"{full.url}/git", "token": full.token})
    assert (await sync(empty))["conflicts"] == []
    assert empty.snapshot() == full.snapshot() == before
    await assert_hidden(empty)


@pytest.mark.parametrize("prefer", ["local", "remote"])
async def test_two_vaults_made_apart_keep_the_fences_of_both(vault, other_server, prefer):
    twin = await other_server.create_vault("twin", {"journal/a.md": SECRET}, schema=JOURNAL)
    await set_channel(twin, hybrid={"url": f"{vault.url}/git", "token": vault.token})
    assert (await sync(twin, prefer=prefer))["ok"]
    for side in (vault, twin):
        assert {"daily", "journal"} <= fences(side)
        await assert_hidden(side)


@pytest.mark.parametrize("is_malformed", [False, True])
async def test_a_fence_outlives_the_settings_that_lose_a_conflict(vault, laptop, is_malformed):
    vault.write("vault.json", settings(vault, agentForbidden=["daily", "journal"]))
    vault.write("journal/a.md", SECRET)
    theirs = "{" if is_malformed else settings(laptop, appendSection="Diary")
    await laptop.push({"vault.json": theirs})
    assert "journal" in fences(vault)
    assert ("Diary" in vault.read("vault.json")) != is_malformed
    await assert_hidden(vault)
    assert_sound(vault)


async def test_a_fence_is_lifted_unless_the_other_side_has_just_written_behind_it(vault, laptop):
    vault.write("daily/tuesday.md", SECRET)
    await laptop.push({"vault.json": settings(laptop, agentForbidden=[])})
    await assert_hidden(vault)
    await laptop.pull()
    await laptop.push({"vault.json": settings(laptop, agentForbidden=[])})
    assert "Walrus" in (await vault.tool("search", query="walrus"))["text"]


async def test_a_private_edit_does_not_follow_a_rename_into_the_open(vault, laptop):
    await laptop.git("mv", ADA, "daily/ada.md")
    await laptop.push()
    vault.write("daily/ada.md", SECRET)
    await laptop.git("mv", "daily/ada.md", ADA)
    await laptop.push()
    assert vault.read(ADA) == NOTE
    await assert_hidden(vault)


async def test_of_two_renames_the_one_that_hides_the_note_stands(vault, laptop):
    (vault.root / ADA).unlink()
    vault.write("daily/ada.md", SECRET)
    await laptop.git("mv", ADA, "people/ada-lovelace.md")
    await laptop.push()
    assert vault.read("daily/ada.md") == SECRET
    await assert_hidden(vault)


async def test_a_forbidden_note_that_finds_a_folder_in_its_place_stays_out_of_the_inbox(
    vault, laptop
):
    vault.write("daily/a.md/b.md", "Below.\n")
    await laptop.push({"daily/a.md": SECRET})
    assert (await vault.get("/inbox"))["proposals"] == []
    await assert_hidden(vault)


async def test_no_decision_commits_an_ignored_file_whose_path_a_remote_uses(vault, laptop):
    vault.write(".git/info/exclude", "secret.md\n")
    vault.write("secret.md", "Mine, about [[ada]].\n")
    await eventually(lambda: vault.search("secret"))
    await laptop.push({"secret.md": "Theirs.\n"})
    done = await vault.post("/refile", path=ADA, name="lovelace", rewriteLinks=True)
    assert (done["committed"], "secret.md" in done["paths"]) == (True, True)
    assert vault.git("show", "HEAD:secret.md") == "Theirs."


@pytest.mark.parametrize("ours", [None, "mine/\n"])
async def test_an_incoming_gitignore_is_obeyed_as_well_as_the_folders_own(vault, laptop, ours):
    if ours:
        vault.write(".gitignore", ours)
        vault.write("mine/a.md", SECRET)
    await laptop.pull()
    await laptop.push({".gitignore": "orgs/\n"})
    await vault.file("acme", type="org")
    await vault.post("/refile", path="orgs/acme.md", name="anvils")
    await vault.file("bo")
    await laptop.pull()
    assert "people/bo.md" in laptop.snapshot()
    assert not [path for path in laptop.snapshot() if path.startswith(("orgs/", "mine/"))]


PRIVATE = NOTE.replace("source: me", "source: me\nprivate: true")


async def test_a_private_mark_outlives_the_version_that_loses_a_conflict(vault, laptop):
    vault.write(ADA, PRIVATE + "- 2020-02-02 — Walrus\n")
    await laptop.submit({ADA: NOTE.replace("source: me", "source: you")})
    assert "source: you\nprivate: true\n" in vault.read(ADA)
    assert (await vault.get("/inbox"))["proposals"] == []
    await assert_hidden(vault)


async def test_a_private_mark_is_lifted_unless_the_other_side_has_just_written(vault, laptop):
    await laptop.push({ADA: PRIVATE})
    vault.write(ADA, PRIVATE + "- 2020-02-02 — Walrus\n")
    await laptop.submit({ADA: NOTE})
    await assert_hidden(vault)
    await laptop.pull()
    await laptop.push({ADA: SECRET})
    assert "Walrus" in (await vault.tool("search", query="walrus"))["text"]


async def test_a_folder_is_not_allowed_while_the_other_side_writes_in_it(vault, laptop):
    vault.write("Diary/today.md", SECRET)
    await laptop.submit({"vault.json": settings(laptop, agentAllowed=["Diary", "Personal"])})
    assert json.loads(vault.read("vault.json"))["agentAllowed"] == ["Personal"]
    await assert_hidden(vault)


async def test_a_withdrawn_allowance_outlives_the_settings_that_lose_a_conflict(vault, laptop):
    await laptop.push(
        {"vault.json": settings(laptop, agentAllowed=["Diary"]), "Diary/a.md": SECRET}
    )
    vault.write("vault.json", settings(vault, agentAllowed=[]))
    await laptop.submit({"vault.json": settings(laptop, appendSection="Notes")})
    await assert_hidden(vault)


async def test_a_note_that_was_just_forbidden_by_name_is_not_renamed_into_the_open(vault, laptop):
    await laptop.push({ADA: SECRET})
    vault.write("vault.json", settings(vault, agentForbidden=[ADA]))
    await laptop.git("mv", ADA, "people/lovelace.md")
    await laptop.submit()
    assert holders(vault, "Walrus") == [ADA]
    await assert_hidden(vault)


async def test_a_line_that_one_side_moved_to_a_hidden_note_does_not_come_back(vault, laptop):
    text = "# Bo\n\nRows.\nKeeps a Walrus.\n"
    await laptop.push({"bo.md": text})
    vault.write("bo.md", "# Bo\n\nRows.\n")
    vault.write("daily/monday.md", "Keeps a Walrus.\n")
    assert "Conflict" in await laptop.submit({"bo.md": text.replace("Rows", "Sails")})
    await assert_hidden(vault)


async def test_the_daily_notes_folder_of_a_laptops_obsidian_is_hidden(vault, laptop):
    await laptop.push(
        {".obsidian/daily-notes.json": '{"folder": "Days"}', "Days/Monday.md": SECRET}
    )
    assert "Days" in fences(vault)
    await assert_hidden(vault)


async def test_an_editor_pushes_notes_and_no_settings(vault, tmp_path):
    desk = await Clone.of(await vault.as_role("editor", "kim"), tmp_path / "desk")
    before = vault.read("vault.json")
    theirs = settings(desk, agentForbidden=["mine"], agentAllowed=["daily"])
    told = await desk.push({"vault.json": theirs, "a.md": "One.\n", "mine/b.md": SECRET})
    assert "vault.json was not applied" in told
    assert holders(vault, "Walrus")[0] in told
    assert (vault.read("vault.json"), vault.read("a.md")) == (before, "One.\n")
    assert vault.git("log", "-1", "--format=%an") == "kim"
    await assert_hidden(vault)
    await desk.pull()
    assert desk.snapshot() == vault.snapshot()


async def test_a_private_mark_follows_a_short_note_that_was_renamed_and_retitled(vault, laptop):
    await laptop.push({"bo.md": "# Bo\n\nWalrus\n"})
    (vault.root / "bo.md").unlink()
    vault.write("boris.md", "# Boris\n\nWalrus\n")
    await laptop.submit({"bo.md": "---\nprivate: true\n---\n# Bo\n\nWalrus\n"})
    await assert_hidden(vault)


@pytest.mark.parametrize("title", ["Bo", "Boris"])
async def test_a_stale_rename_does_not_bring_back_a_note_that_was_deleted(vault, laptop, title):
    await laptop.push({"bo.md": "# Bo\n\nWalrus\n"})
    for side in (vault, laptop):
        (side.root / "bo.md").unlink()
    assert "Conflict" in await laptop.submit({"boris.md": f"# {title}\n\nWalrus\n"})
    await assert_hidden(vault)
