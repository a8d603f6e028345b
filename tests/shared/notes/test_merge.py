from datetime import UTC, datetime

import pytest
from hypothesis import given

from tests.shared.notes.test_log import BODIES
from verger.shared.errors import VergerError
from verger.shared.notes.log import entries
from verger.shared.notes.merge import merge_into
from verger.shared.schema import Schema

INTO = """---
type: org
source: me
tags: port
sites: [Oslo]
updated: 2030-01-01
---
# Tidal Works

## Log

- one
"""
OTHER = """---
type: project
status: active
source: bot
aliases: [TW, Tidal Works]
tags: [port, client]
sites: [Bergen]
address:
  zip: 007
---
# Tidal Ltd

Builds piers.

## Log

- one
- two

## Contacts
Ann
"""
MERGED = """---
type: org
source: me
tags: [port, client]
sites: [Oslo, Bergen]
updated: 2031-02-03
aliases: [tidal-ltd, TW]
address:
  zip: 007
---
# Tidal Works

## Merged from Tidal Ltd

- type: project
- status: active
- source: bot

Builds piers.

## Contacts
Ann

## Log

- one
- two
"""


def merge(into, other):
    return merge_into(
        Schema("work"),
        into,
        other,
        "tidal-ltd",
        datetime(2031, 2, 3, tzinfo=UTC),
        into_name="tidal-works",
    )


@pytest.mark.parametrize("ours", ["\n", "\r\n"])
@pytest.mark.parametrize("theirs", ["\n", "\r\n"])
def test_everything_that_the_other_note_says_is_kept(ours, theirs):
    merged = merge(INTO.replace("\n", ours), OTHER.replace("\n", theirs))
    assert merged == MERGED.replace("\n", ours)


def test_merging_the_same_note_again_changes_nothing():
    assert merge(MERGED, OTHER) == MERGED


@pytest.mark.parametrize("other", ["```\nopen", "---\na: [b\n---\n"])
def test_a_note_that_would_damage_the_other_is_refused(other):
    with pytest.raises(VergerError, match=r"tidal-ltd.*line"):
        merge(INTO, other)


@given(BODIES, BODIES)
def test_no_word_and_no_log_bullet_is_lost(ours, theirs):
    into, other = f"# A\n{ours}\n", f"Intro\n\n{theirs}\n"
    try:
        merged = merge(into, other)
    except VergerError:
        return
    assert {*into.split(), *other.split()} - {"##", "Log"} <= set(merged.split())
    united = {bullet.strip() for bullet in entries(merged, "Log")}
    assert {bullet.strip() for bullet in entries(into, "Log") + entries(other, "Log")} <= united
