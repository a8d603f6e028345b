"""An edit follows a note that the other side moved, or else is reported as a conflict."""

import pytest

from tests.triage.sync.clones import Clone, assert_sound, holders

SHORT = "---\ntype: person\n---\n# Bo\n\nRows at dawn.\n"
TEMPLATE = "---\ntype: org\n---\n# {}\n\nWebsite:\n\nWhat do they do?\n\n## Log\n"


@pytest.mark.parametrize("content", [SHORT, "---\ntype: person\n---\n"])
@pytest.mark.parametrize("path", ["people/bo.md", "inbox/bo.md"])
async def test_an_edit_follows_a_short_note_that_the_server_moved(vault, laptop, path, content):
    await laptop.push({path: content})
    if path.startswith("inbox"):
        path_now = (await vault.post("/inbox/accept", file=path, folder="crew"))["path"]
    else:
        path_now = (await vault.post("/refile", path=path, name="boris", type="org"))["path"]
    last = (await vault.post("/refile", path=path_now, name="skipper"))["path"]
    for line in ("Owns a walrus.", "Sold the narwhal."):
        await laptop.submit({path: f"{laptop.read(path)}\n{line}\n"})
        assert holders(vault, line) == [last]
    assert path not in vault.snapshot()
    assert_sound(vault)


async def test_an_edit_follows_a_note_whose_old_path_has_a_new_one(vault, laptop):
    await laptop.push({"people/bo.md": SHORT})
    await vault.post("/refile", path="people/bo.md", name="boris")
    vault.write("people/bo.md", "# Bo\n\nThe cat.\n")
    await laptop.submit({"people/bo.md": SHORT + "\nOwns a walrus.\n"})
    assert holders(vault, "walrus") == holders(vault, "Rows") == ["people/boris.md"]
    assert holders(vault, "The cat.") == ["people/bo.md"]


@pytest.mark.parametrize("rewritten", [False, True])
async def test_a_note_that_one_laptop_hid_stays_hidden_when_a_stale_one_edits_it(
    vault, laptop, tmp_path, rewritten
):
    await laptop.push({"people/bo.md": SHORT})
    stale = await Clone.of(vault, tmp_path / "stale")
    (laptop.root / "people/bo.md").unlink()
    moved = SHORT.replace("# Bo", "# A bad day").replace("dawn", "dusk" if rewritten else "dawn")
    await laptop.push({"daily/a-bad-day.md": moved})
    told = await stale.submit({"people/bo.md": SHORT + "\nOwns a walrus.\n"})
    (holder,) = holders(vault, "walrus")
    assert (holder in told) == rewritten == (holder != "daily/a-bad-day.md")
    assert "Rows" not in (await vault.tool("search", query="rows walrus"))["text"]


@pytest.mark.parametrize(
    "blank", ["", "---\ntype: org\n---\n", "# {}\n\n## Log\n", "TBD\n", TEMPLATE]
)
async def test_an_append_does_not_land_in_another_blank_note(vault, laptop, blank):
    await laptop.push({"orgs/acme.md": blank.format("Acme")})
    await vault.tool("append_log", note="acme", entry="Bought a walrus")
    (laptop.root / "orgs/acme.md").unlink()
    told = await laptop.submit({"orgs/globex.md": blank.format("Globex")})
    (copy,) = holders(vault, "walrus")
    assert copy.startswith("inbox/acme (conflicted copy")
    assert copy in told
    assert len((await vault.get("/history", path="orgs/globex.md"))["versions"]) == 1


async def test_an_edit_of_a_note_that_the_server_merged_away_is_a_conflict(vault, laptop):
    await laptop.push({"people/bo.md": SHORT})
    assert (await vault.post("/notes/merge", path="people/bo.md", into="ada")).status == 200
    told = await laptop.submit({"people/bo.md": SHORT + "\nOwns a walrus.\n"})
    assert "inbox/bo (conflicted copy" in told
    assert "people/bo.md" not in vault.snapshot()


@pytest.mark.parametrize("dropped", ["", "A long line, which both sides drop as they rename.\n"])
async def test_a_note_that_both_sides_renamed_and_retitled_stays_one(vault, laptop, dropped):
    await laptop.push({"people/bo.md": SHORT + dropped})
    for side, name in ((vault, "Boris"), (laptop, "Bosun")):
        (side.root / "people/bo.md").unlink()
        (side.root / f"people/{name.lower()}.md").write_text(SHORT.replace("Bo", name))
    await laptop.submit()
    assert [path for path in holders(vault, "Rows") if "conflicted" not in path] == [
        "people/bosun.md"
    ]
