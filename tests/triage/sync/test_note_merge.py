"""Merging two versions of one note."""

from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.client import git
from tests.triage.sync.clones import NOTE
from verger.shared.notes.log import append_entry, entries
from verger.triage.git.program import Git
from verger.triage.sync.note_merge import three_way_merge

NO_LOG = NOTE.partition("\n## Log")[0]
BASES = [NOTE, NO_LOG, f"{NO_LOG}\n## Log\n", f"{NOTE}\n## After\n\nMore.\n", "Bare", NOTE[:-1]]


@pytest.fixture
def merge(tmp_path):
    git(tmp_path, "init")
    program = Git(tmp_path)

    def merge(*texts):
        merged, clean = three_way_merge(program, "Log", *(text.encode() for text in texts))
        return merged.decode(), clean

    return merge


def appended(text, *days, by="a"):
    for day in days:
        text = append_entry(text, "Log", f"Day {day}", by, datetime(2021, 1, day, tzinfo=UTC)).text
    return text


days = st.lists(st.integers(1, 28), min_size=1, max_size=3, unique=True).map(sorted)


@given(st.sampled_from(BASES), st.sampled_from(["\n", "\r\n"]), days, days)
def test_appends_on_two_sides_read_as_if_made_in_order_on_one(merge, base, newline, here, there):
    base = expected = base.replace("\n", newline)
    for day, by in sorted([(day, "a") for day in here] + [(day, "b") for day in there]):
        expected = appended(expected, day, by=by)
    one, other = appended(base, *here), appended(base, *there, by="b")
    assert merge(base, one, other) == merge(base, other, one) == (expected, True)


@pytest.mark.parametrize(
    ("base", "edit"),
    [
        (NOTE, NOTE.replace("here", "away")),
        (NOTE, NOTE.replace("Met her", "Met Ada")),
        (NOTE, NOTE.replace("black", "green")),
        (NO_LOG, f"{NO_LOG}\nA new last paragraph.\n"),
    ],
)
def test_an_append_and_an_edit_are_both_kept(merge, base, edit):
    assert merge(base, edit, appended(base, 5)) == (appended(edit, 5), True)
    assert merge(base, appended(base, 5), edit) == (appended(edit, 5), True)


def test_the_winner_of_a_conflict_gains_the_losers_appends(merge):
    winner, loser = (NOTE.replace("ferries", boats) for boats in ("tugs", "barges"))
    merged, clean = merge(NOTE, appended(winner, 2), appended(loser, 3))
    assert (clean, "tugs" in merged, "barges" in merged) == (False, True, False)
    assert entries(merged, "Log") == entries(appended(NOTE, 2, 3), "Log")


def test_a_bullet_that_both_sides_gained_in_different_places_is_kept_once(merge):
    base = appended(NOTE, 1)
    merged, clean = merge(base, appended(NOTE, 2, 1), appended(base, 2))
    assert clean
    assert sorted(entries(merged, "Log")) == entries(appended(base, 2), "Log")


def test_a_deleted_bullet_stays_deleted(merge):
    base = appended(NOTE, 1)
    merged, _ = merge(base, NOTE, appended(base, 2))
    assert entries(merged, "Log") == entries(appended(NOTE, 2), "Log")


def test_one_key_added_in_two_places_is_a_conflict(merge):
    one, other = NOTE.replace("type:", "tags: a\ntype:"), NOTE.replace("me\n-", "me\ntags: b\n-")
    assert merge(NOTE, one, other) == (one, False)


def test_bytes_that_are_not_text_are_never_mixed():
    assert three_way_merge(None, "Log", b"\xff", b"\xff1", b"2\xff") == (b"\xff1", False)
