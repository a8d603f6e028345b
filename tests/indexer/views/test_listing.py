import asyncio
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from verger.indexer.catalog.catalog import Catalog
from verger.indexer.catalog.sorted_notes import sorted_notes_of
from verger.indexer.disk.entries import Entry
from verger.shared.notes.parse import parse_note
from verger.shared.rules import Rules
from verger.shared.schema import Schema

FILES = {
    "people/jane-smith.md": "---\ntype: person\nupdated: 2031-02-03\naliases: [Skipper]\n---\n",
    "people/Mary Janeway.md": "---\ntype: person\nupdated: 2031-03-01\n---\n",
    "people/old/heron.md": "---\nupdated: '{{date}}'\n---\nJane was here.",
    "people/zoë.md": "---\ntype: person\n---\n",
    "projects/heron.md": "---\ntype: project\nstatus: active\n---\n# Harbour survey",
    "inbox/janet.md": "---\ntype: person\nupdated: 2032-01-01\n---\n",
}


@pytest.fixture
async def vault(server):
    return await server.create_vault("notes", FILES)


async def paths(vault, route, **params):
    return [note["path"] for note in (await vault.get(route, **params))["notes"]]


async def test_pages_list_each_filed_note_once_with_folders_kept_together(vault):
    pages = [await paths(vault, "/notes", offset=offset, limit=3) for offset in (0, 3, 2**53)]
    assert pages == [
        ["people/jane-smith.md", "people/Mary Janeway.md", "people/zoë.md"],
        ["people/old/heron.md", "projects/heron.md"],
        [],
    ]
    page = await vault.get("/notes", limit=1)
    assert (page["total"], page["types"]) == (5, {"person": 3, "project": 1, "": 1})


async def test_filters_narrow_the_list_and_its_total(vault):
    assert await paths(vault, "/notes", q="type:project status:active") == ["projects/heron.md"]
    assert await paths(vault, "/notes", q='type:""') == ["people/old/heron.md"]
    page = await vault.get("/notes", q="type:person", offset=2)
    assert (page["total"], len(page["notes"])) == (3, 1)


async def test_words_are_refused_rather_than_ignored(vault):
    assert "'tpye:person'" in (await vault.get("/notes", q="tpye:person")).refused(400, "invalid")


async def test_the_list_follows_writes(vault):
    await vault.get("/notes")
    await vault.file("adam")
    await vault.send("DELETE", "/note", params={"path": "projects/heron.md"})
    page = await vault.get("/notes")
    assert (page["notes"][0]["path"], page["types"]) == ("people/adam.md", {"person": 4, "": 1})


async def test_names_are_completed_as_they_are_typed(vault):
    for typed, expected in {
        "jane": ["inbox/janet.md", "people/jane-smith.md", "people/Mary Janeway.md"],
        "Jane S": ["people/jane-smith.md"],
        "skip": ["people/jane-smith.md"],
        "harb": ["projects/heron.md"],
        "zoe": ["people/zoë.md"],
        "newa": ["people/Mary Janeway.md"],
        "old/her": ["people/old/heron.md", "projects/heron.md"],
        "projects/": ["projects/heron.md"],
        '(.*"': [],
    }.items():
        assert await paths(vault, "/suggest", q=typed) == expected, typed


async def test_a_suggested_link_means_only_its_note(vault):
    for typed, links in {
        "skipper": ["jane-smith"],
        "heron": ["people/old/heron", "projects/heron"],
    }.items():
        assert [note["link"] for note in (await vault.get("/suggest", q=typed))["notes"]] == links


async def test_nothing_typed_suggests_the_latest_filed_notes(vault):
    latest = await paths(vault, "/suggest", limit=2)
    assert latest == ["people/Mary Janeway.md", "people/jane-smith.md"]


PATHS = st.sampled_from(["a.md", "A.md", "b/a.md", "b/c/a.md", "b/d.md"])


@given(st.lists(st.lists(st.tuples(PATHS, st.sampled_from([None, "org", "person"])))))
def test_the_roster_matches_the_catalog_after_any_changes(monkeypatch, rounds):
    monkeypatch.setattr("verger.indexer.catalog.sorted_notes._CHANGES_PER_STEP", 3)

    async def check():
        catalog = Catalog(Rules(Schema("notes"), None))
        clock = count()
        for changes in rounds:
            for path, kind in changes:
                note = kind and parse_note(path, f"---\ntype: {kind}\n---\n")
                catalog.put(path, note and Entry(path, 0, note=note, modified=next(clock)))
            roster = await sorted_notes_of(catalog)
            assert sorted(roster.by_path) == sorted(catalog.notes)
            assert roster.newest_first == sorted(catalog.notes)
            by_time = sorted(catalog.notes, key=catalog.entries.modified.get, reverse=True)
            assert roster.last_changed_first == by_time
            table, tally = catalog.facets.table("type"), roster.tally(())
            assert tally.types == {kind: len(table[kind]) for kind in table}
            assert tally.top_folders["b"] == len(catalog.facets.table("folder").get("b", ()))

    asyncio.run(check())


async def test_a_filter_with_a_minus_leaves_notes_out_of_the_list(vault):
    page = await vault.get("/notes", q="-type:person")
    assert [note["path"] for note in page["notes"]] == ["people/old/heron.md", "projects/heron.md"]
    assert (page["total"], page["types"]["person"]) == (2, 3)
    (await vault.get("/notes", q="task:open")).refused(400, "invalid")
