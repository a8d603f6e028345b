"""A person's day with one vault, against a running server."""

import json
import subprocess

import pytest

from tests.support.client import git
from tests.support.server import verger
from tests.support.waiting import wait_until


def paths(items):
    return [item["path"] for item in items]


def test_a_note_is_created_found_and_printed_byte_for_byte(bound):
    made = bound.ok("note create 'Ada Marsh' -t person -", input="\ufeffRuns the night ferry.\n")
    assert made == "Created people/ada-marsh.md\n"
    assert "night ferry" in bound.ok("search night ferry")
    assert paths(bound.json("search", "who runs the ferry?")["hits"]) == ["people/ada-marsh.md"]
    for name in ("Ada Marsh", "ada-marsh.md", "people/ada-marsh", "people/ada-marsh.md"):
        assert bound.ok("note show", name) == (bound.root / "people/ada-marsh.md").read_text()
    assert "Nothing in" in bound.ok("search zeppelin")


def test_search_takes_a_first_word_as_the_vault_only_when_nothing_else_names_one(
    bound, monkeypatch
):
    other = f"{bound.vault}-other"
    bound.ok("vault create", other)
    bound.ok("note create ferry -t project -v", other)
    assert bound.json("search", other, "ferry")["hits"] == []
    monkeypatch.chdir("..")
    assert paths(bound.json("search", other, "ferry")["hits"]) == ["projects/ferry.md"]
    assert other in bound.fails(2, "search ferry")


def test_a_name_that_is_only_close_or_is_shared_changes_nothing(bound):
    bound.ok("note create heron-works -t org")
    for near in ("heron", "type:org", "heron-works ferry"):
        assert "No note" in bound.fails(3, "note delete", near)
    bound.ok("note create heron-works -t project --force")
    assert "orgs/heron-works.md" in bound.fails(4, "note delete heron-works")
    assert bound.json("note list")["total"] == 2


def test_a_file_name_comes_before_another_notes_alias(bound):
    bound.ok("note create tern -t project")
    bound.ok("note create gull -t project --force -", input="---\naliases: [tern]\n---\n")
    assert bound.json("note show tern")["note"]["path"] == "projects/tern.md"


def test_refusals_have_their_exit_codes(bound):
    bound.ok("note create ada -t person")
    assert "person" in bound.fails(2, "note create x -t wizard")
    assert "UTF-8" in bound.fails(2, "note create x -t person -", input=b"caf\xe9")
    assert "UTF-8" in bound.fails(2, "search", "caf\udce9")
    assert "empty" in bound.fails(2, "note append ada", input="\n")
    bound.fails(2, "note show ../outside.md")
    bound.fails(3, "search ada -v nowhere")
    clash = json.loads(bound.fails(4, "note create Ada -t org --json"))
    assert clash["path"] == "people/ada.md"


def test_text_from_a_note_never_acts_on_the_terminal(bound):
    bound.ok("note create pier -t project", "# [red]Pier\x1b]0;x\x07\n\nferry \x9b2J\x1b[2J")
    for line in ("search pier", "note list", "search pier --json"):
        printed = bound.ok(line)
        assert "[red]Pier" in printed
        assert not {"\x1b", "\x07", "\x9b"} & set(printed)


def test_links_lists_and_the_graph_agree(bound):
    bound.ok("note create ada -t person", "Works on [[ferry]] and [[old pier]].")
    bound.ok("note create ferry -t project")
    assert bound.ok("note links ada").splitlines() == [
        "Links to:",
        "  projects/ferry.md",
        "Worth writing:",
        "  old pier",
    ]
    assert bound.json("note links ferry")["backlinks"] == ["people/ada.md"]
    assert paths(bound.json("note list type:project")["notes"]) == ["projects/ferry.md"]
    assert "--offset 1" in bound.run("note list -n 1").stderr
    assert "(unwritten)" in bound.ok("graph ada")
    assert bound.ok("overview") == bound.json("overview")["markdown"]


def test_the_inbox_shows_look_alikes_and_takes_decisions_in_bulk(bound):
    bound.ok("note create jane-smith -t person")
    for name in ("jane-smyth", "otto", "pia", "quentin"):
        bound.propose(name)
    row = next(line for line in bound.ok("inbox list").splitlines() if "jane-smyth" in line)
    assert "people/jane-smith.md" in row
    bound.fails(3, "inbox accept otto nobody")
    assert "people/pia.md" in bound.ok("inbox accept otto pia")
    assert git(bound.root, "log", "-1", "--format=%s").startswith("vault: accept")
    bound.fails(2, "inbox reject")
    assert bound.json("inbox reject --all --reason", "Not a person")["committed"]
    assert "is empty" in bound.ok("inbox list")


def test_a_proposal_and_a_note_merge_into_another(bound):
    bound.ok("note create jane-smith -t person")
    bound.ok("note create the-pilot -t person", "Knows the shoals.")
    bound.propose("jane-smyth", "Met at the pier.")
    bound.ok("inbox merge jane-smyth jane-smith")
    bound.ok("note merge the-pilot jane-smith")
    merged = bound.ok("note show jane-smyth")
    assert "Met at the pier." in merged
    assert "Knows the shoals." in merged


def test_a_duplicate_is_flagged_and_merges_into_the_note_of_its_name(bound):
    bound.propose("otto", "Met at the pier.")
    bound.ok("note create otto -t person --force")
    assert "people/otto.md (DUPLICATE)" in bound.ok("inbox list")
    bound.fails(4, "inbox accept otto")
    assert "into people/otto.md" in bound.ok("inbox merge otto otto")


def test_a_decision_that_git_cannot_commit_stands_and_says_so(bound):
    bound.propose("otto")
    (bound.root / ".git" / "index.lock").touch()
    result = bound.run("inbox accept otto")
    assert result.exit_code == 0
    assert "not committed" in result.stderr


def test_refile_previews_then_moves(bound):
    bound.ok("note create heron -t person")
    assert "Would refile" in bound.ok("note refile heron -t org --name 'Heron Works' --dry-run")
    assert (bound.root / "people/heron.md").exists()
    assert "new alias: heron" in bound.ok("note refile heron -t org --name 'Heron Works'")
    assert (bound.root / "orgs/heron-works.md").exists()


def test_an_append_shows_in_the_history_and_is_undone(bound):
    bound.ok("note create ada -t person")
    before = bound.ok("note show ada")
    bound.ok("note append ada", input="took the late ferry\n")
    newest = bound.json("history ada")["versions"][0]
    assert "took the late ferry" in bound.ok("diff", newest["id"])
    assert "took the late ferry" in bound.ok("activity --since 1h --note ada")
    assert bound.json("activity --until 1h")["entries"] == []
    assert "people/ada.md" in bound.ok("provenance")
    assert "people/ada.md" in bound.ok("undo", newest["id"])
    assert bound.ok("note show ada") == before


def test_the_printed_way_back_restores_a_deleted_note_until_the_ledger_is_pruned(bound):
    bound.ok("note create ada -t person")
    bound.ok(bound.ok("note delete ada").rpartition("verger ")[2])
    way_back = bound.ok("note delete ada").rpartition("verger ")[2]
    assert bound.json("ledger prune --before 0s")["entries"] > 0
    bound.fails(4, way_back)


def test_commit_takes_what_is_pending(bound):
    bound.ok("note create ada -t person")
    assert bound.ok("vault commit").split()[-1] == git(bound.root, "rev-parse", "HEAD")
    assert git(bound.root, "status", "--porcelain") == ""
    assert "No commit" in bound.ok("vault commit")


def test_a_capture_with_no_model_proposes_its_text_and_keeps_it_in_a_run(bound):
    message = bound.ok("capture", input="Ada runs the ferry.\n")
    [run], [proposal] = (
        bound.json("runs list -v", bound.vault),
        bound.json("inbox list")["proposals"],
    )
    assert "VERGER_MODEL" in message
    assert run["id"] in message
    assert run["id"] in bound.ok("runs list")
    assert "Ada runs the ferry." in bound.ok("inbox show", proposal["path"])
    assert "Ada runs the ferry." in bound.ok("runs show", run["id"])
    files = bound.json("runs show", run["id"])["files"]
    assert "Ada runs the ferry." in "".join(bound.ok("runs show", run["id"], f) for f in files)
    assert bound.json("runs clean --discard", run["id"])["removed"] == [run["id"]]


@pytest.mark.parametrize("flags", [(), ("--json",)])
def test_events_are_printed_as_they_happen(bound, flags):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with verger(bound.env, "events", "-v", bound.vault, "-n", "2", *flags, **pipes) as process:
        try:
            assert "Listening" in process.stderr.readline()
            bound.ok("note create ada -t person")
            lines = process.stdout.read().splitlines()
        finally:
            process.kill()
    [written] = [line for line in lines if "file.written" in line]
    assert "people/ada.md" in (json.loads(written)["path"] if flags else written)


def test_every_command_takes_an_alias_with_a_slash_and_a_dated_notes_bare_name(bound):
    bound.ok("note create stack -t system -", input="---\naliases: [TCP/IP]\n---\n")
    bound.ok("note create 2031-01-02-retro -t meeting")
    assert bound.json("note show TCP/IP")["note"]["path"] == "systems/stack.md"
    assert bound.json("note show retro")["note"]["path"] == "meetings/2031-01-02-retro.md"
    assert "into systems/stack.md" in bound.ok("note merge retro TCP/IP")


def test_the_owner_appends_to_a_hidden_note_and_an_agent_only_through_the_tool(bound):
    bound.ok("note create ada -t person")
    (bound.root / "2031-01-04.md").write_text("Dear diary.\n")
    wait_until(lambda: bound.json("search diary")["hits"])
    assert "Appended to 2031-01-04.md" in bound.ok("note append 2031-01-04 rain")
    agent = bound.with_env(VERGER_TOKEN=bound.json("token create appender")["token"])
    assert "(appender)" in agent.ok("note append ada met")
    agent.fails(3, "note append 2031-01-04 rain")
