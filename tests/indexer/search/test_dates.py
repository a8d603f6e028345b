"""Notes and lines are dated alike however their days are written."""

from datetime import date

import pytest

from verger.indexer.search.dates import leading_date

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
    assert await vault.search("what did I write in June 2026") == ["flat.md"]


@pytest.mark.parametrize(
    "line", ["03/04/2026 Paid", "2026-13-45 Paid", "Paid on 2026-03-04", "1.2.20261", "May 2026"]
)
def test_what_may_be_another_day_or_none_dates_nothing(line):
    assert leading_date(line) is None
