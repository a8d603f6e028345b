import unicodedata

import pytest

from tests.support.client import write_files
from verger.indexer.catalog.catalog import Catalog
from verger.shared.rules import Rules
from verger.shared.schema import Schema


def catalog_of(root, files):
    write_files(root, files)
    return Catalog.of_folder(root, Rules(Schema("notes"), None))


def aliased(*names):
    return f"---\naliases: [{', '.join(names)}]\n---\n"


HERONS = {"orgs/heron.md": "", "projects/heron.md": "", "a/deep/heron.md": ""}


@pytest.mark.parametrize(
    ("files", "source", "link", "meant"),
    [
        (HERONS, "orgs/x.md", "[[projects/heron]]", "projects/heron.md"),
        (HERONS, "orgs/x.md", "[[Projects/Heron.md]]", "projects/heron.md"),
        (HERONS, "orgs/x.md", "[[../projects/heron]]", "projects/heron.md"),
        (HERONS, "orgs/x.md", "[[deep/heron]]", "a/deep/heron.md"),
        (HERONS, "projects/x.md", "[[heron]]", "projects/heron.md"),
        (HERONS, "x.md", "[[heron]]", "orgs/heron.md"),
        ({"b/n.md": "", "a/n.md": ""}, "x.md", "[[n]]", "a/n.md"),
        ({"n.md": "", "a/n.md": ""}, "a/x.md", "[n](n.md)", "a/n.md"),
        ({"people/jane-smith.md": ""}, "x.md", "[[people/Jane_Smith]]", "people/jane-smith.md"),
        ({"orgs/moved.md": ""}, "x.md", "[[people/moved]]", "orgs/moved.md"),
        ({"price_list.md": "", "z/Price List.md": ""}, "x.md", "[[Price List]]", "z/Price List.md"),
        ({"C.md": "", "z/C++.md": ""}, "x.md", "[[c++]]", "z/C++.md"),
        ({"a.md": aliased("TW"), "z/tw.md": ""}, "x.md", "[[TW]]", "z/tw.md"),
        ({"a.md": "# TW", "z/b.md": aliased("TW")}, "x.md", "[[tw]]", "z/b.md"),
        ({"a.md": "# Tidal Works"}, "x.md", "[[tidal works#Costs|them]]", "a.md"),
        ({"ip.md": "", "net.md": aliased("TCP/IP")}, "x.md", "[[TCP/IP]]", "net.md"),
        ({"Node.js.md": ""}, "x.md", "[[Node.js]]", "Node.js.md"),
        ({"🧭.md": "", "🪁.md": ""}, "x.md", "[[🪁]]", "🪁.md"),
        ({"café.md": ""}, "x.md", unicodedata.normalize("NFD", "[[Café]]"), "café.md"),
        ({"tidal.md": ""}, "x.md", '---\nclient: "[[tidal]]"\n---\n', "tidal.md"),
        ({"tidal.md": ""}, "x.md", "---\nclient: [[tidal]]\n---\n", "tidal.md"),
        ({"tidal.md": ""}, "x.md", "| a |\n|---|\n| [[tidal\\|T]] |\n", "tidal.md"),
    ],
)
def test_a_link_means_the_best_claimant(tmp_path, files, source, link, meant):
    catalog = catalog_of(tmp_path, files | {source: link})
    note = catalog.describe(source)
    assert (note.links, note.unresolved) == ([meant], [])
    assert catalog.describe(meant).backlinks == [source]


def test_code_holds_no_links(tmp_path):
    catalog = catalog_of(tmp_path, {"x.md": "~~~\n[[ -d cache ]]\n~~~\n`[[sample]]` [[real]]"})
    assert catalog.describe("x.md").unresolved == ["real"]


def test_attachments_are_neither_links_nor_ghosts(tmp_path):
    text = "![[dock.png|240]] ![[terms.pdf#page=2]] ![[rates#^day]] [[model.stl]] [[x]]"
    files = {"x.md": text, "rates.md": "", "dock-png.md": "", "i/dock.png": "", "model.stl": ""}
    note = catalog_of(tmp_path, files).describe("x.md")
    assert (note.links, note.unresolved, note.backlinks) == (["rates.md"], [], [])


def test_names_that_normalise_alike_are_all_indexed_and_reported(tmp_path):
    names = ["🧭.md", "🪁.md", "港口.md", "price_list.md", "Price List.md"]
    catalog = catalog_of(tmp_path, dict.fromkeys(names, ""))
    clashing = [name for name in names if "clashes" in " ".join(catalog.describe(name).warnings)]
    assert (catalog.note_count, clashing) == (5, names[3:])


@pytest.mark.parametrize(
    "copy",
    ["pier.sync-conflict-20310203-101500-AAAAAAA.md", "pier (Conflicted copy Phone 2031020310).md"],
)
def test_a_conflict_copy_is_reported_and_claims_no_name(tmp_path, copy):
    catalog = catalog_of(
        tmp_path, {copy: aliased("Jetty") + "# Pier", "x.md": "[[Jetty]] [[pier]]"}
    )
    assert catalog.describe("x.md").unresolved == ["Jetty", "pier"]
    assert "conflict copy" in catalog.describe(copy).warnings[0]


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("café".encode("cp1252"), "not UTF-8"),
        (b"\x00\x01\x02", "not UTF-8"),
        (b"x" * (512 * 1024 + 1), "512 KB"),
    ],
    ids=["legacy", "binary", "large"],
)
def test_a_skipped_file_still_claims_its_name(tmp_path, content, reason):
    catalog = catalog_of(tmp_path, {"odd.md": content, "x.md": "[[odd]]"})
    [skipped] = catalog.skipped()
    assert skipped.path == "odd.md"
    assert reason in skipped.reason
    assert catalog.describe("x.md").links == ["odd.md"]
    assert [clash.path for clash in catalog.clashes("inbox/odd.md", [])] == ["odd.md"]


def test_a_date_is_part_of_a_notes_identity(tmp_path):
    catalog = catalog_of(tmp_path, {"m/2031-01-01-sync.md": aliased("Weekly")})
    assert catalog.clashes("inbox/2031-01-08-sync.md", ["Weekly"]) == []
    assert len(catalog.clashes("inbox/2031-01-01-other.md", ["Weekly"])) == 1
