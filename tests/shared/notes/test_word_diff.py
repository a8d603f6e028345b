import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from verger.shared.notes.word_diff import word_diff


@pytest.mark.parametrize(
    ("old", "new", "diff"),
    [
        ("at [[Tidal Works]].", "at [[Elk Ferry]].", "at [-[[Tidal Works]]-]{+[[Elk Ferry]]+}."),
        ("see [a b](a.md)", "see [a c](a.md)", "see [-[a b](a.md)-]{+[a c](a.md)+}"),
        ("is a deck hand now", "is the pilot now", "is [-a deck hand-]{+the pilot+} now"),
        ("€1,200.50 a day", "€1,450.50 a day", "€[-1,200.50-]{+1,450.50+} a day"),
        ("due 2031-02-03.", "due 2031-04-03.", "due [-2031-02-03-]{+2031-04-03+}."),
        ("a: 1\nb: 2", "a: 3\nb: 4", "a: [-1-]{+3+}\nb: [-2-]{+4+}"),
        ("", "New.", "{+New.+}"),
        ("वह दिल्ली में है।", "वह दिल्लू में है।", "वह [-दिल्ली-]{+दिल्लू+} में है।"),
        ("by 👩\u200d🔧.", "by 👩\u200d🍳.", "by [-👩\u200d🔧-]{+👩\u200d🍳+}."),
    ],
)
def test_a_change_is_shown_in_whole_words_links_and_phrases(old, new, diff):
    assert word_diff(old, new) == diff


TEXTS = st.lists(st.sampled_from(["a", "bc", " ", "\n", ".", "[[a b]]"])).map("".join)


@given(TEXTS, TEXTS)
def test_a_diff_holds_every_character_of_both_texts(old, new):
    diff, change = word_diff(old, new), re.compile(r"\[-(.*?)-\]|\{\+(.*?)\+\}", re.DOTALL)
    assert (change.sub(r"\1", diff), change.sub(r"\2", diff)) == (old, new)
