import os

import pytest

from verger.shared import clock, limits


async def test_a_person_files_a_note_straight_into_its_folder_without_a_commit(vault):
    assert await vault.file("Jane Smith", content="Runs the ferry.") == "people/jane-smith.md"
    assert f"updated: {clock.today()}" in vault.read("people/jane-smith.md")
    assert await vault.search("ferry") == ["people/jane-smith.md"]
    assert vault.git("rev-list", "--count", "HEAD") == "1"


async def test_the_date_is_part_of_a_dated_notes_identity(vault):
    assert await vault.file("2031-02-03-sync", "meeting") == "meetings/2031-02-03-sync.md"
    assert await vault.file("2031-02-10-sync", "meeting") == "meetings/2031-02-10-sync.md"


async def test_a_type_with_no_folder_goes_to_the_inbox(vault):
    assert await vault.file("berth", "glossary") == "inbox/berth.md"


async def test_force_passes_a_name_clash_but_never_a_path_clash(vault):
    await vault.file("heron", "org")
    clash = await vault.post("/notes", name="Heron", type="project")
    clash.refused(409, "duplicate")
    assert clash.json["path"] == "orgs/heron.md"
    assert await vault.file("heron", "project", force=True) == "projects/heron.md"
    (await vault.post("/notes", name="heron", type="org", force=True)).refused(409, "duplicate")


async def test_a_save_is_stored_as_sent_and_answers_with_warnings(vault):
    path = await vault.file("ada")
    assert (await vault.save(path, "\ufeffNo frontmatter.\r\n"))["warnings"]
    assert vault.read(path) == "\ufeffNo frontmatter.\r\n"


async def test_a_save_with_an_old_etag_cannot_erase_an_append(vault, agent):
    path = await vault.file("ada")
    read = await vault.get("/note", path=path)
    await agent.tool("append_log", note="ada", entry="called")
    (await vault.save(path, "Mine", {"If-Match": read.headers["ETag"]})).refused(412, "stale")
    assert "called" in vault.read(path)


@pytest.mark.parametrize(
    ("path", "content", "status", "code"),
    [
        ("people/nobody.md", "x", 404, "not_found"),
        ("vault.json", "{}", 400, "invalid"),
        ("../outside.md", "x", 400, "outside_vault"),
        ("out.md", "x", 400, "outside_vault"),
        (".git/x.md", "x", 400, "outside_vault"),
        ("folder.md", "x", 409, "conflict"),
        ("pipe.md", "x", 409, "conflict"),
        pytest.param("ada.md", "x" * (limits.NOTE_BYTES + 1), 413, "too_large", id="large"),
    ],
)
async def test_a_refused_save_changes_nothing(vault, path, content, status, code):
    vault.write("ada.md", "A")
    vault.write("../outside.md", "Outside")
    (vault.root / "out.md").symlink_to("../outside.md")
    (vault.root / "folder.md").mkdir()
    os.mkfifo(vault.root / "pipe.md")
    before = vault.snapshot()
    (await vault.save(path, content)).refused(status, code)
    assert vault.snapshot() == before


async def test_a_save_through_a_symlink_keeps_the_link(vault):
    path = await vault.file("ada")
    (vault.root / "link.md").symlink_to(path)
    assert (await vault.save("link.md", "New")).status == 200
    assert (vault.root / "link.md").is_symlink()
    assert vault.read(path) == "New"
    (await vault.send("DELETE", "/note", params={"path": "link.md"})).refused(409, "uneditable")


async def test_deleting_a_note_commits(vault):
    path = await vault.file("ada")
    await vault.post("/commit")
    assert (await vault.send("DELETE", "/note", params={"path": path}))["committed"]
    assert vault.git("show", "--format=%s", "--name-status") == f"vault: delete ada\n\nD\t{path}"


async def test_refiling_moves_retypes_and_keeps_the_old_name_as_an_alias(vault):
    path = await vault.file("old-pier", "project", "---\nstatus: paused\n---\nPiles.\n")
    before = vault.snapshot()
    body = {"path": path, "type": "system", "name": "North Pier"}
    preview = await vault.post("/refile", **body, dryRun=True)
    assert vault.snapshot() == before
    done = await vault.post("/refile", **body)
    for reply in (preview, done):
        assert reply["path"] == "systems/north-pier.md"
        assert (reply["aliasAdded"], reply["statusDropped"]) == ("old-pier", "paused")
    assert (preview["committed"], done["committed"]) == (False, True)
    assert vault.git("log", "-1", "--format=%s") == "vault: refile old-pier as north-pier"
    assert vault.git("status", "--porcelain") == ""


async def test_a_refile_never_overwrites(vault):
    await vault.file("ada")
    path = await vault.file("bea")
    (await vault.post("/refile", path=path, name="ada", force=True)).refused(409, "duplicate")


async def test_a_proposal_is_retyped_where_it_is(vault):
    path = await vault.propose("heron")
    assert (await vault.post("/refile", path=path, type="org"))["path"] == path
    assert "type: org" in vault.read(path)


async def test_rewritten_links_keep_their_words_and_share_the_refiles_commit(vault):
    path = await vault.file("old-pier", "project", "---\naliases: [OP]\n---\n[[old-pier#Costs]]\n")
    links = (
        "[[{0}#Costs|pier]] `[[old-pier]]` [[OP]] [[{1}]] [a](../{1}.md)\n\n|[[{0}\\|p]]|\n|-|\n"
    )
    linker = await vault.file("ada", content=links.format("old-pier", "projects/old-pier"))
    reply = await vault.post("/refile", path=path, type="system", name="quay", rewriteLinks=True)
    assert vault.read(linker).endswith(links.format("quay", "systems/quay"))
    assert "[[quay#Costs]]" in vault.read(reply["path"])
    assert vault.git("show", "--format=", "--name-only").split() == [linker, "systems/quay.md"]


RELATIVE = (
    "![]({0}map.png) [a]({0}ada.md#Log) [[{1}ada]] [[ada]] [b](../people/ada.md) [c](gone.md)\n"
)


@pytest.fixture
async def linking(vault):
    await vault.file("ada")
    vault.write("people/map.png", "")
    return await vault.file("heron", content=RELATIVE.format("", "./"))


async def test_rewriting_keeps_a_moved_notes_own_relative_links_true(vault, linking):
    reply = await vault.post("/refile", path=linking, type="org", rewriteLinks=True)
    assert vault.read("orgs/heron.md").endswith(RELATIVE.format("../people/", "../people/"))
    assert "warnings" not in reply.json


async def test_relative_links_that_a_refile_leaves_as_they_are_are_named(vault, linking):
    reply = await vault.post("/refile", path=linking, type="org")
    assert vault.read("orgs/heron.md").endswith(RELATIVE.format("", "./"))
    assert reply["warnings"][0].endswith(": map.png, ada.md, ./ada.")


async def test_merged_text_keeps_its_relative_links_true(vault, linking):
    into = await vault.file("tidal", "org")
    await vault.post("/notes/merge", path=linking, into=into)
    assert RELATIVE.format("../people/", "../people/") in vault.read(into)


async def test_a_link_that_cannot_be_rewritten_is_reported(vault):
    vault.write("C# tips.md", "# Tips\n")
    path = await vault.file("tips", "lesson")
    linker = await vault.file("ada", content="[[tips]]")
    reply = await vault.post("/notes/merge", path=path, into="C# tips.md", rewriteLinks=True)
    assert reply["warnings"][0].endswith(f": {linker}.")


async def test_content_that_could_not_be_read_back_is_refused(vault):
    path, content = await vault.file("ada"), "One\nT\0w\0o"
    before = vault.snapshot()
    for reply in (
        await vault.save(path, content),
        await vault.post("/notes", name="bea", type="person", content=content),
        await vault.tool("propose", name="bea", type="person", content=content),
    ):
        assert "Line 2 holds a NUL" in reply.refused(400, "invalid")
    assert vault.snapshot() == before


async def test_refiling_a_forbidden_note_to_where_agents_read_it_gives_a_warning(vault):
    vault.write("daily/monday.md", "Private.\n")
    moved = await vault.post("/refile", path="daily/monday.md", type="lesson", dryRun=True)
    assert "can read it as 'lessons/monday.md'" in moved["warnings"][0]
    renamed = await vault.post("/refile", path="daily/monday.md", name="tuesday")
    assert "warnings" not in renamed.json
