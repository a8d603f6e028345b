import json
import os
import random
from collections import Counter


async def test_a_folder_lists_its_notes_and_counts_its_subfolders(server):
    chance = random.Random(7)
    names = ["a", "a b", "a-b", "a0", "B", "é"]
    paths = {
        "/".join([*chance.choices(names, k=chance.randrange(4)), f"n{n}.md"]) for n in range(150)
    }
    vault = await server.create_vault("notes", dict.fromkeys(paths, ""), git=False)
    paths |= {path for path in vault.snapshot() if path.endswith(".md")}
    for folder in {path.rpartition("/")[0] for path in paths} | {"absent"}:
        prefix = f"{folder}/" if folder else ""
        inside = [path.removeprefix(prefix) for path in paths if path.startswith(prefix)]
        listed = await vault.get("/folder", path=folder)
        own = {prefix + path for path in inside if "/" not in path}
        assert {note["path"] for note in listed["notes"]} == own
        counts = Counter(prefix + path.split("/")[0] for path in inside if "/" in path)
        assert {each["path"]: each["notes"] for each in listed["folders"]} == counts


async def test_a_long_folder_is_cut_around_the_note_that_is_asked_for(server):
    vault = await server.create_vault("notes", {f"a/{n}.md": "" for n in range(10)}, git=False)
    for around, shown in {"a/1.md": "012", "a/5.md": "456", "a/9.md": "789", "b.md": "012"}.items():
        listed = await vault.get("/folder", path="a", around=around, limit=3)
        assert "".join(note["title"] for note in listed["notes"]) == shown
        assert (listed["before"], listed["after"]) == (int(shown[0]), 9 - int(shown[-1]))


async def test_a_note_whose_heading_is_a_placeholder_is_listed_by_its_name(server):
    vault = await server.create_vault("notes", {"a/Person.md": "# {{title}}"}, git=False)
    assert (await vault.get("/folder", path="a"))["notes"][0]["title"] == "Person"


async def test_tags_are_counted_with_those_nested_in_them(server):
    files = {"a.md": "#sea/tide #boat", "b.md": "---\ntags: [Sea]\n---\n"}
    vault = await server.create_vault("notes", files, git=False)
    tags = (await vault.get("/tags"))["tags"]
    assert list(tags.items()) == [("sea", 2), ("boat", 1), ("sea/tide", 1)]


async def test_home_has_pinned_notes_and_the_latest_changed_but_no_proposals(server):
    pinned = "---\npinned: true\n---\n"
    vault = await server.create_vault("notes", {"a.md": pinned, "b.md": ""}, git=False)
    vault.write("inbox/c.md", pinned)
    vault.write("old.md", "")
    os.utime(vault.root / "old.md", (1e9, 1e9))
    await vault.save("b.md", "New.")
    for path in ("inbox/c.md", "old.md"):
        await vault.get("/note", path=path)
    home = await vault.get("/home")
    assert [note["path"] for note in home["pinned"]] == ["a.md"]
    assert [note["path"] for note in home["recent"]] == ["b.md", "a.md", "old.md"]


async def test_attachments_belong_where_obsidian_puts_them(server):
    for at, (setting, folder) in enumerate({"": "attachments", "/": "", "./pic": "a/pic"}.items()):
        files = {".obsidian/app.json": json.dumps({"attachmentFolderPath": setting})}
        vault = await server.create_vault(f"v{at}", files, git=False)
        assert (await vault.get("/attachment-folder", path="a/b.md"))["folder"] == folder
