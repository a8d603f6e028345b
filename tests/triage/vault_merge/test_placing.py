"""Where a merge puts the files that it copies, and what their links then mean."""

from random import Random

import pytest

from tests.triage.vaults.vaults import links, listed, merge, metrics, note, notes, pair
from verger.shared import limits


async def test_notes_go_to_the_targets_folders_and_unknown_types_to_its_inbox(server):
    schema = {"inboxDir": "new", "types": {"person": {"folder": "crew/all"}}}
    target = await server.create_vault("t", schema=schema)
    theirs = {
        "people/ada.md": note("person", "[Firm](../orgs/firm.md#Staff) ![[pic.png]] `[[firm]]`"),
        "orgs/firm.md": note("org", "[[people/ada|Ada]], [[ada]] and [[ghost]]"),
        "inbox/bea.md": note("person"),
        "pic.png": b"\x89",
    }
    await server.create_vault("s", theirs)
    reply = await merge(server)
    assert (metrics(reply), reply["attachments"]) == ((3, 0, 0), 1)
    assert notes(target) == {"crew/all/ada.md", "new/firm.md", "new/bea.md", "pic.png"}
    assert "[Firm](../../new/firm.md#Staff) ![[pic.png]] `[[firm]]`" in target.read(
        "crew/all/ada.md"
    )
    assert "[[ada|Ada]], [[ada]] and [[ghost]]" in target.read("new/firm.md")
    assert await links(target, "new/firm.md") == ({"crew/all/ada.md"}, ["ghost"])


async def test_a_link_follows_its_note_into_the_one_that_it_joined(server):
    ours = {"people/ada.md": note("person", "# Ada"), "log.md": "## Log\n\n- Ours\n"}
    theirs = {
        "people/lovelace.md": note("person", "# Ada"),
        "a.md": "Met [[lovelace#Work]].",
        "log.md": "## Log\n\n- Met [[lovelace]]\n",
    }
    target, _ = await pair(server, ours, theirs)
    await merge(server)
    assert target.read("a.md") == "Met [[ada#Work|lovelace]]."
    assert target.read("log.md") == "## Log\n\n- Ours\n- Met [[ada|lovelace]]\n"


async def test_after_a_name_clash_each_sides_links_mean_what_they_meant(server):
    ours = {"people/heron.md": note("person"), "ours.md": "[[heron]]"}
    target, _ = await pair(server, ours, {"orgs/heron.md": note("org"), "theirs.md": "[[heron]]"})
    await merge(server)
    assert await links(target, "ours.md") == ({"people/heron.md"}, [])
    assert await links(target, "theirs.md") == ({"inbox/heron-from-s.md"}, [])


async def test_a_copied_proposal_takes_no_links_from_a_filed_note(server):
    ours = {"people/ada.md": note("person"), "ours.md": "[[ada]]"}
    target, _ = await pair(server, ours, {"inbox/ada.md": note("person", "Proposed")})
    await merge(server)
    assert await links(target, "ours.md") == ({"people/ada.md"}, [])


async def test_a_different_attachment_of_the_same_name_is_renamed_with_its_embeds(server):
    ours = {"img/a.png": "ours", "img/b.png": "same", "deep/er/c.png": "ours"}
    theirs = {"img/a.png": "theirs", "img/b.png": "same", "c.png": "theirs"}
    text = "![[a.png|240]] ![](img/a.png) ![[b.png]] ![[c.png]]"
    target, _ = await pair(server, ours, theirs | {"n.md": text})
    assert (await merge(server))["attachments"] == 2
    assert target.read("n.md") == (
        "![[img/a-from-s.png|240]] ![](img/a-from-s.png) ![[b.png]] ![[c-from-s.png]]"
    )
    assert (target.read("img/a.png"), target.read("img/a-from-s.png")) == ("ours", "theirs")


async def test_no_copy_lands_on_a_folder_under_a_file_or_behind_a_symlink(server):
    theirs = {"a.md": "A", "b/b.md": "B", "link/c.md": "C"}
    target, _ = await pair(server, {"a.md/inner.md": "", "b": "", "open/o.md": ""}, theirs)
    (target.root / "link").symlink_to("open")
    review = (await merge(server))["review"]
    assert {step["to"]: target.read(step["to"]) for step in review} == {
        "inbox/a.md": "A",
        "inbox/b.md": "B",
        "inbox/c.md": "C",
    }


async def test_unreadable_notes_are_copied_and_what_cannot_be_is_reported(server):
    files = {"old.md": b"Caf\xe9", ".obsidian/a.json": "{}", "a.md": "[[to]]"}
    target, source = await pair(server, {}, files)
    (source.root / "to.md").symlink_to("old.md")
    (source.root / "out.md").symlink_to(target.root / "vault-conventions.md")
    reply = await merge(server)
    assert metrics(reply) == (2, 0, 2)
    left = {step["path"] for step in reply["review"] if step["action"] == "leave"}
    assert left == {"to.md", "out.md"}
    assert (notes(target), target.snapshot()["old.md"]) == ({"old.md", "a.md"}, b"Caf\xe9")
    assert target.read("a.md") == "[[old|to]]"


async def test_a_forbidden_note_joins_no_open_note_and_never_enters_the_inbox(server):
    ours = {"people/ada.md": note("person", "Open"), "daily/b.md": note("unknown")}
    theirs = {"daily/ada.md": note("person", "Tamarind"), "daily/b.md": note("odd", "Tamarind")}
    target, _ = await pair(server, ours, theirs)
    await merge(server)
    assert notes(target) == {*ours, "daily/ada-from-s.md", "daily/b-from-s.md"}
    assert len(await target.search("tamarind")) == 2
    assert ".md" not in (await target.tool("search", query="tamarind"))["text"]


@pytest.mark.parametrize("path", ["private/a.md", "private/a.png", "linked.md"])
async def test_a_merge_that_would_show_agents_a_forbidden_file_is_refused(server, path):
    target = await server.create_vault("t")
    files = {path: "Secret", "open.md": "Open"}
    source = await server.create_vault("s", files, schema={"agentForbidden": ["private"]})
    if path == "linked.md":
        (source.root / "private").mkdir()
        (source.root / "private/a.md").symlink_to("../linked.md")
    assert path in (await merge(server)).refused(409, "conflict")
    assert (notes(target), (await listed(server))["s"]["aliasOf"]) == (set(), None)


@pytest.mark.parametrize("seed", range(6))
async def test_in_any_two_vaults_each_link_still_leads_to_its_notes_words(server, seed):
    random = Random(seed)
    paths = [f"{folder}{name}.md" for folder in ("", "x/", "x/y/") for name in "abcd"]

    def vault(side):
        files = {}
        for path in random.sample(paths, 7):
            spelled = (random.choice((to[:-3], to[-4])) for to in random.sample(paths, 3))
            bullet = f"- {side}:{path} " + " ".join(f"[[{target}]]" for target in spelled)
            files[path] = note(random.choice(("person", "org")), f"## Log\n\n{bullet}")
        return files

    theirs = vault("s")
    target, source = await pair(server, vault("t"), theirs)
    meant = {path: (await links(source, path))[0] for path in theirs}
    await merge(server, dedup=seed % 3 > 0)
    went = {
        path: next(each for each in notes(target) if f"- s:{path} " in target.read(each))
        for path in theirs
    }
    for path in theirs:
        wanted = {went[other] for other in meant[path]} - {went[path]}
        assert wanted <= (await links(target, went[path]))[0]


async def test_a_conflict_copy_never_gets_a_name_that_agents_would_see(server):
    path = f"{'a' * (limits.NAME_BYTES - 30)} (conflicted copy 1a2b3c4d).md"
    target, _ = await pair(server, {path: "Seal.\n"}, {path: "Walrus.\n"})
    (await merge(server)).refused(409, "conflict")
    assert notes(target) == {path}


async def test_a_copied_canvas_shows_the_same_notes_at_their_new_paths(server):
    canvas = '{"nodes": [{"type": "file", "file": "People/Ada.md"}]}'
    target = await server.create_vault("t")
    files = {"People/Ada.md": note("person"), "map.canvas": canvas}
    await server.create_vault("s", files, schema="auto")
    await merge(server)
    assert notes(target) == {"people/Ada.md", "map.canvas"}
    assert target.read("map.canvas") == canvas.replace("People/", "people/")
