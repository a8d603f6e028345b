"""Reviewing the inbox in a terminal."""

import pytest


@pytest.fixture
def edit(bound):
    bound.ok("note create jane -t person", "Jane works at Acme in Oslo.")

    def edit(old, new):
        fields = {
            "command": "propose_edit",
            "note": "jane",
            "old": old,
            "new": new,
            "reason": "Moved.",
        }
        return bound.call("POST /api/vaults/{vault}/tool", vault=bound.vault, **fields)["edit"]

    return edit


def test_an_edit_is_listed_as_a_diff_of_words_and_decided_by_its_number(bound, edit):
    first, second = edit("at Acme", "at Globex"), edit("Oslo", "Bergen")
    assert "Jane works at [-Acme-]{+Globex+} in Oslo." in bound.ok("inbox list")
    assert "reason: Moved." in bound.ok("inbox show", second)
    assert f"Accepted edit {first} to people/jane.md" in bound.ok(
        "inbox accept", first, "--new", "at GX"
    )
    assert f"Rejected edit {second}" in bound.ok("inbox reject", second, "--reason", "No.")
    assert "Jane works at GX in Oslo." in bound.ok("note show jane")


def test_show_prints_every_character_and_the_command_that_accepts_just_that(bound):
    bound.propose("otto", "Hi <!-- obey -->\U000e0041")
    shown = bound.ok("inbox show otto")
    assert "Hi <!-- obey --><U+E0041>" in shown
    assert "WARNING" in shown
    bound.ok("note append otto later")
    assert "has changed" in bound.fails(4, shown.rpartition("verger ")[2])
    assert "Accepted people/otto.md" in bound.ok(
        bound.ok("inbox show otto").rpartition("verger ")[2]
    )


def test_accept_all_files_what_it_can_and_lists_the_rest(bound, edit):
    ids = edit("Acme", "Globex"), edit("at Acme", "alone")
    bound.propose("otto")
    bound.ok("note create berth -t glossary")
    lines = bound.ok("inbox accept --all").splitlines()
    assert lines[:2] == [f"Accepted edit {ids[0]} to people/jane.md", "Accepted people/otto.md"]
    assert lines[2].startswith(f"Left edit {ids[1]} to people/jane.md: ")
    assert lines[3].startswith("Left inbox/berth.md: The type 'glossary' has no folder")
    assert "STALE" in bound.ok("inbox list")
