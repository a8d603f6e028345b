"""Reviewing what an agent did, and taking it back."""

import pytest


@pytest.fixture
def agent(bound):
    bound.ok("note create ada -t person", "# Ada Marsh")
    token = bound.json("token create rover")
    agent = bound.with_env(VERGER_TOKEN=token["token"])
    agent.vault = bound.vault
    agent.ok("note append ada took the late ferry")
    yield agent
    bound.ok("token revoke", token["id"])


def test_an_agents_work_is_undone_though_it_proposed_a_rejected_name_again(bound, agent):
    agent.propose("spam")
    bound.ok("inbox reject spam")
    agent.propose("spam")
    undone = bound.ok("undo --actor rover --since 1h")
    assert "is empty" in bound.ok("inbox list")
    assert "late ferry" not in bound.ok("note show ada")
    bound.ok(undone.rpartition("verger ")[2])
    assert "late ferry" in bound.ok("note show ada")


def test_what_a_person_accepted_blocks_an_undo_until_it_is_skipped(bound, agent):
    agent.propose("otto")
    bound.ok("inbox accept otto")
    assert "--skip-blocked" in bound.fails(4, "undo --actor rover --since 1h")
    assert "late ferry" in bound.ok("note show ada")
    [proposal] = bound.json("activity --operation propose")["entries"]
    assert bound.json("undo --actor rover --since 1h --skip-blocked")["kept"] == [proposal["id"]]
    assert "late ferry" not in bound.ok("note show ada")
    assert (bound.root / "people/otto.md").exists()


@pytest.mark.parametrize(
    "line", ["undo", "undo --actor rover", "undo --since 1h", "undo 1 --run x"]
)
def test_an_undo_that_names_too_little_or_too_much_says_what_to_give(bound, line):
    assert "--actor and --since" in bound.fails(2, line)


def test_activity_lists_a_moved_note_once_and_offers_the_next_page(bound, agent):
    agent.propose("otto")
    id = bound.json("inbox accept otto")["id"]
    result = bound.run("activity -n 1")
    assert "people/otto.md" in result.stdout
    assert "inbox/" not in result.stdout
    assert f"--before {id}" in result.stderr
    assert "--- /dev/null" in bound.ok("diff", id - 1)


def test_a_note_is_found_by_its_title(bound, agent):
    assert "late ferry" in bound.ok("history", "ada marsh")


def test_a_refile_that_changes_nothing_says_so_and_warns_of_nothing(bound, agent):
    result = bound.run("note refile ada -t person")
    assert (result.stdout, result.stderr) == ("people/ada.md is already filed so.\n", "")


def test_an_agents_append_is_marked_until_it_is_seen(bound, agent):
    assert "append (unseen)" in bound.ok("activity")
    [entry] = bound.json("activity --unseen")["entries"]
    assert "Left to review: 0 appends" in bound.ok(f"seen {entry['id']}")
    assert "unseen" not in bound.ok("activity")
