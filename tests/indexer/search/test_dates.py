"""Notes and lines are dated alike however their days are written."""

import time
from datetime import date, timedelta

import pytest

from verger.indexer.search.dates import leading_date, local_day

FORMS = ["%Y-%m-%d", "%Y_%m_%d", "%d.%m.%Y", "%-d %B %Y", "%a, %b %-d, %Y"]


def written(form, *day):
    return date(*day).strftime(form)


@pytest.mark.parametrize("form", [*FORMS, "%Y%m%d1230 Call", "Call on %Y-%m-%d"])
async def test_a_note_is_dated_by_its_name(vault_of, form):
    old, new = (f"{written(form, 2026, *day)}.md" for day in ((3, 13), (11, 2)))
    vault = await vault_of({old: "The quote is 4,200.", new: "The quote is 5,100."})
    hits = (await vault.get("/search", q="what is the quote"))["hits"]
    assert [(hit["path"], hit["updated"]) for hit in hits] == [
        (new, "2026-11-02"),
        (old, "2026-03-13"),
    ]
    assert (await vault.search("what did I do on 13 March"))[0] == old


@pytest.mark.parametrize("form", FORMS)
async def test_a_passage_is_dated_by_its_heading(vault_of, form):
    old, new = written(form, 2025, 3, 13), written(form, 2026, 6, 9)
    vault = await vault_of({"flat.md": f"## {old}\nRent is 900.\n## {new}\nRent is 950."})
    found = (await vault.get("/recall", q="rent"))["passages"]
    assert [each["date"] for each in found] == ["2026-06-09", "2025-03-13"]
    found = (await vault.get("/recall", q="what happened in June 2026"))["passages"]
    assert [each["text"] for each in found] == ["Rent is 950."]


async def test_a_question_that_is_only_a_period_recalls_nothing_from_outside_it(vault_of):
    day = local_day(time.time()) - timedelta(2)
    vault = await vault_of({f"{day}.md": "Sailed.", "chat.md": "What did I do? What did you do?"})
    found = (await vault.get("/recall", q="what did I do in the past 5 days"))["passages"]
    assert [each["text"] for each in found] == ["Sailed."]


@pytest.mark.parametrize(
    "line", ["03/04/2026 Paid", "2026-13-45 Paid", "Paid on 2026-03-04", "1.2.20261", "May 2026"]
)
def test_what_may_be_another_day_or_none_dates_nothing(line):
    assert leading_date(line) is None


async def test_a_snippet_shows_the_newest_mention_or_the_one_from_the_period(vault_of):
    lines = ["2025-11-20 — A fee of 950.", "2026-06-02 — A fee of 1,100.", "2026-07-01 — A card."]
    files = {
        "a.md": "".join(f"- {line}\n" for line in lines),
        "b.md": "".join(f"- {line}\n" for line in reversed(lines)),
    }
    vault = await vault_of(files)
    for query, line in (("fee", lines[1]), ("fee in November", lines[0]), ("in July", lines[2])):
        hits = (await vault.get("/search", q=query))["hits"]
        assert [hit["snippet"] for hit in hits] == [line, line]
