"""Recall and related, by words alone."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verger.indexer.search.parts import Part
from verger.indexer.search.passages import passages
from verger.shared.messages.recall import RecalledPassage
from verger.shared.search_text import RecallText

LINES = [
    "",
    "## A",
    "### B",
    "**Loft**",
    "Use:",
    "2026-01-02",
    "- a",
    "\t- b",
    "Text.",
    "> [!tip] c",
]


async def recalled(vault, query, **more):
    return (await vault.tool("recall", query=query, **more))["text"]


async def test_a_fact_at_the_end_of_a_long_note_comes_with_its_heading_and_line(vault_of):
    filler = "".join(f"## Part {n}\n\n{'Nothing happened here. ' * 40}\n\n" for n in range(220))
    head = "---\nstatus: active\nupdated: 2026-05-01\n---\n"
    text = f"{head}{filler}## Keys\n\nThe safe code is 4711.\n"
    vault = await vault_of({"diary-of-works.md": text})
    first = (await vault.get("/recall", q="what is the safe code?"))["passages"][0]
    assert {key: first[key] for key in ("path", "heading", "line", "date", "status", "text")} == {
        "path": "diary-of-works.md",
        "heading": "Keys",
        "line": text.count("\n"),
        "date": "2026-05-01",
        "status": "active",
        "text": "The safe code is 4711.",
    }
    hit = (await vault.get("/search", q="safe code"))["hits"][0]
    assert (hit["heading"], hit["snippet"]) == ("Keys", "The safe code is 4711.")
    assert (await recalled(vault, "safe code", tokens=25)).splitlines() == [
        "# diary-of-works.md (active, 2026-05-01)",
        "## Keys",
        "The safe code is 4711.",
    ]


async def test_a_passage_under_no_heading_is_marked_only_where_it_follows_one(vault_of):
    vault = await vault_of({"quay.md": "Gulls and terns nest here.\n\n## Count\n\nGulls and auks."})
    assert (await recalled(vault, "gulls terns")).splitlines()[1:] == [
        "Gulls and terns nest here.",
        "## Count",
        "Gulls and auks.",
    ]
    assert (await recalled(vault, "count gulls auks")).splitlines()[1:] == [
        "## Count",
        "Gulls and auks.",
        "## (under no heading)",
        "Gulls and terns nest here.",
    ]


async def test_a_large_budget_is_filled_from_many_long_notes(vault_of):
    filler = "".join(f"港口第{n}天没有船只到达也没有任何消息传来。\n\n" for n in range(200))
    files = {f"{n}.md": f"{filler}灯塔{n}号已经修好。" for n in range(9)}
    vault = await vault_of({path: text.replace("港口", path) for path, text in files.items()})
    text = await recalled(vault, "灯塔 消息", tokens=8000)
    assert all(f"灯塔{n}号已经修好。" in text for n in range(9))


async def test_the_whole_reply_fits_the_budget_and_no_passage_is_cut(server):
    def note(n):
        return f"Gulls nest on pier {n}.\n\n## Count {n}\n\n- {n} gulls{' flew by' * n}\n"

    files = {f"birds/{n}.md": note(n) for n in range(40)}
    vault = await server.create_vault("notes", files, git=False)
    for tokens in (1, 12, 50, 333, 1500, 8000):
        text = await recalled(vault, "gulls", tokens=tokens)
        passages = (await vault.get("/recall", q="gulls", tokens=tokens))["passages"]
        assert len(text) <= tokens * 4
        assert bool(passages) == (tokens > 1)
        assert all(f"{each['text']}\n" in files[each["path"]] for each in passages)
        assert all(each["text"] in text.splitlines() for each in passages)
        scores = [each["score"] for each in passages]
        assert scores == sorted(scores, reverse=True)
    (await vault.get("/recall", q="gulls", tokens=8001)).refused(400)
    for query in ("", "zeppelin", '"', "\0", "task:open", "-gulls type:x"):
        assert (await vault.get("/recall", q=query))["passages"] == []


async def test_a_line_that_many_notes_share_is_given_only_where_it_is_the_answer(server):
    files = {f"c{n}.md": f"Client {n} sells rope.\n\nInvoices are paid monthly." for n in range(12)}
    vault = await server.create_vault("notes", files, git=False)
    assert "monthly" not in await recalled(vault, "who sells rope")
    assert "monthly" in await recalled(vault, "when are invoices of c3 paid")


async def test_a_shared_field_of_the_best_note_is_given_and_a_repeated_name_is_not(server):
    files = {f"boat{n}.md": f"ID: boat{n}\nLicensed: yes\n\nBuilt in 19{n}." for n in range(10, 22)}
    vault = await server.create_vault("notes", files | {"law.md": "Get licensed."}, git=False)
    text = await recalled(vault, "is boat12 licensed?")
    assert ("Licensed: yes" in text, "ID:" in text) == (True, False)


async def test_the_newer_of_two_passages_that_answer_alike_comes_first(vault_of):
    log = [("2025-01-10", 900), ("2026-03-01", 1250), ("2025-07-01", 1100)]
    files = {"tidal.md": "## Log\n" + "".join(f"- {d} — Agreed a price of {p}.\n" for d, p in log)}
    files |= {f"call{p}.md": f"---\ndate: {d}\n---\nThe mooring costs {p}." for d, p in log}
    vault = await vault_of(files)
    passages = (await vault.get("/recall", q="the agreed price"))["passages"]
    assert [each["date"] for each in passages] == ["2026-03-01", "2025-07-01", "2025-01-10"]
    assert await vault.search("mooring costs") == ["call1250.md", "call1100.md", "call900.md"]


@pytest.mark.parametrize("route", ["search", "recall"])
async def test_retired_unreviewed_and_excluded_notes_step_back_and_templates_do_not_rank(
    server, route
):
    files = {
        ".obsidian/app.json": json.dumps({"userIgnoreFilters": ["Archive/"]}),
        ".obsidian/templates.json": json.dumps({"folder": "Templates"}),
        "Archive/queue-notes.md": "The queue, the queue.",
        "Templates/decision.md": "Which queue? The queue.",
        "queue.md": "The queue is Kafka: one queue.",
        "second-thoughts.md": '---\nsupersedes: "[[queue]]"\n---\nWe moved to NATS.',
    }
    vault = await server.create_vault("notes", files, git=False)
    proposal = await vault.propose("queue-plan", "project", "A queue for every queue.")
    reply = (await vault.get(f"/{route}", q="queue")).json
    marks = {each["path"]: each["marks"] for each in reply.get("hits") or reply["passages"]}
    assert list(marks.items()) == [
        ("second-thoughts.md", []),
        ("queue.md", ["retired: superseded by second-thoughts.md"]),
        (proposal, ["unreviewed"]),
        ("Archive/queue-notes.md", []),
    ]
    assert "superseded by second-thoughts.md" in (await vault.tool(route, query="queue"))["text"]


async def test_a_question_about_a_note_finds_the_notes_linked_with_it(server):
    files = {f"other{n}.md": "Somebody works somewhere." for n in range(8)} | {
        "tidal-works.md": "A shipyard, led by [[ada]].",
        "ada.md": "Keeps bees.",
    }
    vault = await server.create_vault("notes", files, git=False)
    passages = (await vault.get("/recall", q="Who runs Tidal Works?"))["passages"]
    assert {each["path"] for each in passages[:2]} == {"tidal-works.md", "ada.md"}


async def test_related_gives_linked_notes_and_those_with_the_same_rare_words(server):
    files = {
        "pier.md": "Cormorants roost by the lighthouse. See [[ada]].",
        "birds.md": "The lighthouse has cormorants.",
        "ada.md": "Keeps bees.",
        "tax.md": "Due in May.",
    }
    vault = await server.create_vault("notes", files, git=False)
    notes = (await vault.get("/related", path="pier.md"))["notes"]
    assert {each["path"] for each in notes} == {"birds.md", "ada.md"}
    (await vault.get("/related", path="none.md")).refused(404)


async def test_an_inline_field_is_given_once(server):
    files = {"jonas.md": "---\nrate: 90\n---\nPhone:: 030 123\nRate:: 80\n\nA cyclist."}
    vault = await server.create_vault("notes", files, git=False)
    lines = (await recalled(vault, "Jonas phone rate")).splitlines()
    assert [each for each in lines if "030" in each] == ["Phone:: 030 123"]
    assert {"rate: 90", "Rate:: 80"} <= set(lines)


async def test_a_checkbox_in_a_code_block_is_no_task(server):
    files = {"a.md": "- [ ] Before\n\n```md\n- [ ] An example\n```\n\n- [ ] After"}
    vault = await server.create_vault("notes", files, git=False)
    assert (await recalled(vault, "task:open")).splitlines()[1:] == ["- [ ] Before", "- [ ] After"]


async def test_a_links_label_loses_its_html_but_not_its_code(server):
    files = {"a.md": "Gulls: [<button id=go>Open</button>](app://go) or [`<td>`](https://a.org)."}
    vault = await server.create_vault("notes", files, git=False)
    assert "Gulls: Open or `<td>`." in await recalled(vault, "gulls")


async def test_an_item_comes_with_the_sentence_that_introduces_it(vault_of):
    text = "Paint that we like:\n\n- linseed\n\nPaint that we must never use:\n\n- tributyltin\n"
    vault = await vault_of({"hull.md": text})
    assert (await recalled(vault, "tributyltin", tokens=16)).splitlines() == [
        "# hull.md",
        "Paint that we must never use:",
        "- tributyltin",
    ]
    found = (await vault.get("/recall", q="tributyltin"))["passages"][0]
    assert (found["text"], found["intro"]) == ("- tributyltin", ["Paint that we must never use:"])


async def test_a_section_reads_in_its_own_order_and_an_intro_stands_once(vault_of):
    lines = ["Launching takes an hour. Do this:", "1. Check the winch.", "2. Grease the slipway."]
    vault = await vault_of({"boat.md": "\n".join(lines)})
    question = "grease slipway launching winch"
    assert (await vault.get("/recall", q=question))["passages"][0]["text"] == lines[2]
    assert (await recalled(vault, question)).splitlines()[1:] == lines


async def test_sections_of_one_name_stay_apart_and_the_newer_leads(vault_of):
    calls = "## 2026-03-02\n### Acme\n- day rate is 600\n## 2026-11-20\n### Acme\n- day rate is 750"
    hosts = "2025-02-01\n- site runs on Heroku\n\n2026-12-01\n- site runs on Hetzner"
    vault = await vault_of({"calls.md": calls, "hosts.md": hosts})
    assert (await recalled(vault, "Acme day rate")).splitlines()[1:] == [
        "## 2026-11-20 > Acme",
        "- day rate is 750",
        "## 2026-03-02 > Acme",
        "- day rate is 600",
    ]
    assert (await recalled(vault, "what does the site run on")).splitlines()[1:] == [
        "2026-12-01",
        "- site runs on Hetzner",
        "2025-02-01",
        "- site runs on Heroku",
    ]


async def test_what_follows_a_callout_or_a_labelled_list_does_not_seem_part_of_it(vault_of):
    text = (
        "> [!warning] Outdated\n> Before the move.\n>\n> The gate code is 11.\n\nThe gate is red."
    )
    vault = await vault_of({"office.md": text})
    assert (await recalled(vault, "gate")).endswith("> The gate code is 11.\n…\nThe gate is red.")
    hit = (await vault.get("/search", q="code"))["hits"][0]
    assert hit["snippet"] == "Outdated: The gate code is 11."


async def test_a_task_is_found_and_shown_with_its_parent_item(vault_of):
    text = "- Kitchen\n\t- [ ] get quote\n- Tax return\n\t- [ ] get quote\n"
    vault = await vault_of({"todo.md": text})
    assert await recalled(vault, "task:open kitchen") == "# todo.md\n- Kitchen\n\t- [ ] get quote"
    hits = (await vault.get("/search", q="task:open tax"))["hits"]
    assert [hit["snippet"] for hit in hits] == ["- [ ] get quote (under Tax return)"]


async def test_a_question_that_is_only_a_day_gets_that_day_s_note_first(vault_of):
    files = {
        "days/2026-03-04.md": "Parked at the airport.",
        "plans.md": "In March, the 4th form goes to camp. March is wet.",
        "bills.md": "Paid on 2026-03-04.",
    }
    vault = await vault_of(files)
    assert (await vault.search("what did I do on March 4th"))[:2] == [
        "days/2026-03-04.md",
        "bills.md",
    ]


async def test_a_property_that_is_true_or_false_answers_and_a_query_block_does_not(vault_of):
    files = {
        "dune.md": "---\nread: false\n---\n",
        "list.md": "```dataview\nLIST WHERE read AND dune\n```",
    }
    vault = await vault_of(files)
    assert await recalled(vault, "have I read Dune yet") == "# dune.md\nread: false"
    assert "LIST WHERE" in await recalled(vault, "dataview list")


@settings(max_examples=100)
@given(st.lists(st.sampled_from(LINES), max_size=25), st.integers(5, 80), st.randoms())
def test_passages_in_any_order_fit_the_budget_and_keep_their_intros(lines, tokens, random):
    found = [
        RecalledPassage(
            "a.md", "a", p.heading, p.line, p.date, None, p.text, 0, [], None, [], intro
        )
        for p in passages(Part("\n".join(lines)))
        for intro in [list(p.intro)]
    ]
    random.shuffle(found)
    text = RecallText(tokens)
    added = list(filter(text.add, found))
    assert len(str(text)) <= tokens * 4
    assert all(line in str(text) for each in added for line in (*each.intro, each.text))
