"""Queries as people type them."""

import os
import time
from datetime import date, datetime

import pytest

from verger.indexer.search.documents import Document
from verger.indexer.search.parts import Part
from verger.indexer.search.periods import named_period
from verger.indexer.search.queries import Scope, Term
from verger.indexer.search.recent import RecentParts
from verger.shared.notes.name_index import anything


async def found_by(vault, queries):
    return {query: sorted(path[:-3] for path in await vault.search(query)) for query in queries}


async def test_phrases_are_required_and_a_minus_excludes(vault_of):
    vault = await vault_of(
        {
            "apart.md": "Ferry by day. Night bus. Night. Ferry again.",
            "night.md": "---\nstatus: superseded\n---\nWe took the **Night**\nFerry with cargo.",
            "sea.md": "夜のフェリーに乗った and a ferry",
        }
    )
    expected = {
        '"night ferry"': ["night"],
        "“night ferry” cargo": ["night"],
        '"ferry night"': [],
        '"フェリーに乗"': ["sea"],
        "ferry -cargo": ["apart", "sea"],
        "ferry -cargoes -bus": ["sea"],
        'ferry -"night bus"': ["night", "sea"],
        "ferry -status:superseded": ["apart", "sea"],
        "status:superseded -cargo": [],
        "night-ferry -55": ["apart", "night", "sea"],
    }
    assert await found_by(vault, expected) == expected


async def test_a_comparison_with_a_key_that_no_note_has_finds_nothing_and_says_why(server):
    vault = await server.create_vault("notes", {"a.md": "Updated on 2026-12-28."}, git=False)
    no_dates = ("changed:soon", "changed:>2020-13", "changed:>2020-02-31")
    for query in ("updated:>=2026-12-28", "updated:2026-12", *no_dates):
        reply = await vault.get("/search", q=query)
        assert (reply["hits"], "changed:" in reply["notice"]) == ([], True)
    assert "'updated'" in (await vault.tool("search", query="updated:>=2026-12-28"))["text"]


async def test_words_are_found_in_their_other_forms_in_each_language(server):
    forms = {
        "Rechnung": "Rechnungen",
        "Häuser": "Haus",
        "Mueller": "Müller",
        "Schröder": "Schroeder",
        "cheval": "chevaux",
        "hablar": "hablaron",
        "fattura": "fatture",
        "trabalho": "trabalhando",
        "fietsen": "fiets",
        "flicka": "flickorna",
        "bygning": "bygningerne",
        "regning": "regningene",
        "talo": "talossa",
        "asztal": "asztalokon",
        "copil": "copilului",
        "kitap": "kitapları",
        "λογαριασμός": "λογαριασμούς",
        "договор": "договорами",
        "நகரம்": "நகரத்தில்",
    }
    files = {f"n{number}.md": written for number, written in enumerate(forms.values())}
    vault = await server.create_vault("notes", files, git=False)
    expected = {query: [f"n{number}"] for number, query in enumerate(forms)}
    assert await found_by(vault, expected) == expected


async def test_a_german_vault_gives_every_form_of_a_word(server):
    files = {"a.md": "Die Rechnung und der Brief.", "b.md": "Zwei Rechnungen sind offen."}
    vault = await server.create_vault("notes", files, git=False)
    assert await vault.search("Rechnung") == ["a.md", "b.md"]


async def test_identifiers_are_found_by_their_parts_and_versions_in_order(vault_of):
    vault = await vault_of(
        {
            "camel.md": "Call `refreshTideTable` on GitHub.",
            "snake.md": "Call load_tide_table twice.",
            "a.md": "Shipped v2.3.10.",
            "later.md": "We have now at last shipped v2.10.3.",
        }
    )
    assert sorted(await vault.search("tide table")) == ["camel.md", "snake.md"]
    assert await vault.search("refreshTideTable") == await vault.search("github") == ["camel.md"]
    assert (await vault.search("v2.10.3"))[:2] == ["later.md", "a.md"]


async def test_a_typo_finds_the_note_and_says_that_none_has_that_name(vault_of):
    vault = await vault_of({"okafor.md": "Pilot.", "dataview.md": "A plugin.", "coat.md": "Warm."})
    expected = {"Okafr": ["okafor"], "dataveiw": ["dataview"], "Ockafor": ["okafor"], "boat": []}
    assert await found_by(vault, expected) == expected
    text = (await vault.tool("search", query="Okafr"))["text"]
    assert text.startswith("No note has that name")
    assert "propose" not in text


async def test_comments_destinations_and_boilerplate_neither_rank_nor_show(server):
    footer = "Publish your notes as a website for free."
    files = {f"p{n}.md": f"Person {n}.\n\n{footer}" for n in range(30)} | {
        "real.md": f"Quartz turns notes into a website. {'It is well made. ' * 9}\n\n{footer}",
        "hidden.md": "%% walrus %% <!-- walrus --> ![walrus](a.png) [Seal](https://walrus.org/x)",
        "code.md": "```\n%% narwhal %%\n```\nStaging is at https://stage.example.org/login now.",
    }
    vault = await server.create_vault("notes", files, git=False)
    hits = (await vault.get("/search", q="publish notes website"))["hits"]
    assert hits[0]["path"] == "real.md"
    assert not any("for free" in hit["snippet"] for hit in hits)
    expected = {"walrus": [], "seal": ["hidden"], "narwhal": ["code"], "example.org": ["code"]}
    assert await found_by(vault, expected) == expected
    assert (await vault.get("/search", q="staging"))["hits"][0]["snippet"] == "Staging is at now."


async def test_a_note_with_every_word_beats_a_shorter_one_with_some(vault_of):
    long = "Unrelated words. " * 300 + "The mooring fee is 412 crowns."
    vault = await vault_of({"long.md": long, "short.md": "The mooring goes to Ada."})
    assert await vault.search("mooring fee") == ["long.md", "short.md"]


async def test_a_named_period_favours_what_is_dated_in_it(vault_of):
    files = {f"m{n}.md": f"---\ndate: 2025-0{n}-11\n---\nWe met the pilot." for n in range(1, 7)}
    vault = await vault_of(files | {"log.md": "## Log\n- 2024-08-02 — Met the pilot."})
    for query, path in {"in March": "m3", "11 Feb 2025": "m2", "in August": "log"}.items():
        assert (await vault.search(f"who did we meet, the pilot, {query}"))[0] == f"{path}.md"


@pytest.mark.parametrize(
    ("query", "inside", "outside"),
    [
        ("yesterday", "2027-01-12", "2027-01-13"),
        ("last week", "2027-01-04", "2027-01-11"),
        ("this week", "2027-01-11", "2027-01-10"),
        ("last month", "2026-12-31", "2027-01-01"),
        ("last year", "2026-01-01", "2027-01-01"),
        ("the past 10 days", "2027-01-03", "2027-01-02"),
        ("2 months ago", "2026-11-30", "2026-12-01"),
        ("on May 5th, 2023", "2023-05-05", "2023-05-06"),
        ("in 2022", "2022-07-01", "2023-07-01"),
        ("2026-02", "2026-02-28", "2026-03-01"),
    ],
)
def test_a_period_is_read_from_a_query(query, inside, outside):
    period = named_period(f"what happened {query}?", date(2027, 1, 13))
    assert (period.holds(inside), period.holds(outside)) == (True, False)


def test_may_and_march_alone_are_not_months():
    assert named_period("we may march on", date(2027, 1, 13)) is None


async def test_changed_lists_the_last_changed_first_and_combines_with_words(server, tmp_path):
    root = tmp_path / "aged"
    root.mkdir()
    for name, days in {"old": 30, "monday": 3, "today": 0}.items():
        (root / f"{name}.md").write_text("gulls" if days else "terns")
        os.utime(root / f"{name}.md", (time.time() - days * 86400,) * 2)
    vault = await server.create_vault("notes", path=str(root), git=False)
    since = time.strftime("%Y-%m-%d", time.localtime(time.time() - 5 * 86400))
    for query in ("changed:7d", f"changed:>={since}"):
        assert await vault.search(query) == ["today.md", "monday.md"]
    assert await vault.search("changed:7d gulls") == ["monday.md"]
    assert await vault.search("-changed:7d") == ["old.md"]


async def test_tasks_are_listed_with_their_notes_and_the_soonest_due_first(vault_of):
    vault = await vault_of(
        {
            "brightwater-ltd.md": "- [ ] Renew the contract\n- [x] Send the quote",
            "call.md": "With [[brightwater-ltd]].\n\n1. [ ] Book the room 📅 2027-02-01",
            "todo.md": "- [ ] Ring Brightwater, due 2027-01-20\n- [ ] Buy milk\n- [-] Dropped",
        }
    )
    hits = (await vault.get("/search", q="task:open Brightwater"))["hits"]
    assert [(hit["path"], hit.get("due")) for hit in hits] == [
        ("todo.md", "2027-01-20"),
        ("call.md", "2027-02-01"),
        ("brightwater-ltd.md", None),
    ]
    assert len(await vault.search("task:open")) == 4
    assert await vault.search("task:open walrus") == []
    done = (await vault.get("/recall", q="task:done"))["passages"]
    assert [(each["line"], each["text"]) for each in done] == [(2, "- [x] Send the quote")]


async def test_operators_apply_though_a_note_has_the_same_words_as_its_name(server):
    files = {"ferry-cargo.md": "", "a.md": "Cargo goes by ferry.", "b.md": "Ferry.", "x -y.md": ""}
    vault = await server.create_vault("notes", files, git=False)
    expected = {"ferry -cargo": ["b"], '"ferry cargo"': ["ferry-cargo"], "x -y": ["x -y"]}
    assert await found_by(vault, expected) == expected


async def test_changed_takes_a_month_a_day_or_a_time_with_each_comparison(server, tmp_path):
    root = tmp_path / "aged"
    root.mkdir()
    times = {"nov.md": "2025-11-30T23:59", "dec.md": "2025-12-31T23:30", "jan.md": "2026-01-01"}
    for path, written in times.items():
        (root / path).write_text("Gulls.")
        os.utime(root / path, (datetime.fromisoformat(written).timestamp(),) * 2)
    vault = await server.create_vault("notes", path=str(root), git=False)
    expected = {
        "2025-12": ["dec.md"],
        ">2025-12": ["jan.md"],
        ">=2025-12-31": ["jan.md", "dec.md"],
        "<2025-12-31": ["nov.md"],
        "<=2025-12-31": ["dec.md", "nov.md"],
        "2025-12-31T23": ["dec.md"],
        ">2025-12-31T23:30": ["jan.md"],
        "0000-00": [],
    }
    assert {each: await vault.search(f"changed:{each}") for each in expected} == expected


async def test_british_and_american_spellings_find_each_other(vault_of):
    british = ["colour", "neighbours", "licence", "organised", "analyse", "centre", "catalogue"]
    american = ["color", "neighbors", "license", "organized", "analyze", "center", "catalog"]
    files = {"uk.md": " ".join(british), "us.md": " ".join(american), "a.md": "Four tours."}
    vault = await vault_of(files | {"b.md": "For tors."})
    for ours, theirs in zip(british, american, strict=True):
        assert await vault.search(ours) == ["uk.md", "us.md"]
        assert await vault.search(theirs) == ["us.md", "uk.md"]
    assert await vault.search("four tours") == ["a.md"]


async def test_a_name_in_its_other_spelling_comes_before_the_notes_that_mention_it(server):
    files = {"Jonas Müller.md": f"A cyclist.{' He rides.' * 20}", "call.md": "Müller, Müller."}
    files |= {"Eva Schroeder.md": "A cook.", "Michal.md": "", "b.md": "Michael rang."}
    vault = await server.create_vault("notes", files, git=False)
    for query, path in (("Mueller", "Jonas Müller.md"), ("Schröder", "Eva Schroeder.md")):
        assert (await vault.tool("search", query=query))["text"].startswith(f"- {path}")
    hits = (await vault.get("/search", q="Michael"))["hits"]
    assert {hit["match"] for hit in hits} == {"body"}


async def test_a_letter_that_starts_very_many_names_finds_them(server):
    files = {f"a{number}.md": "Gulls." for number in range(600)}
    vault = await server.create_vault("notes", files | {"b.md": "Terns."}, git=False)
    for query, count in (("a", 20), ("a59", 11)):
        hits = (await vault.get("/search", q=query))["hits"]
        assert [hit["path"].startswith(query) for hit in hits] == [True] * count


async def test_filed_notes_lead_a_filters_list_however_many_proposals_come_first(server):
    files = {f"inbox/{number}.md": "#sea" for number in range(30)} | {"zebra.md": "#sea"}
    vault = await server.create_vault("notes", files, git=False)
    hits = (await vault.get("/search", q="tag:sea", limit=2))["hits"]
    assert [hit["path"] for hit in hits] == ["zebra.md", "inbox/0.md"]


def test_a_long_note_that_is_not_yet_committed_is_scored_as_its_parts_would_be():
    parts = [Part(f"gull{' sea' * length}") for length in (5, 50)]
    together = [Document("a.md", "1", parts=parts)]
    apart = [Document(f"{number}.md", "1", parts=[part]) for number, part in enumerate(parts)]

    def scores(documents):
        found = RecentParts(documents, 0, 0).search([Term({"gull": 1}, 1)], Scope(anything), [])
        return [each.score for each in found]

    assert scores(together) == scores(apart)
    assert scores(apart)[0] > scores(apart)[1]
