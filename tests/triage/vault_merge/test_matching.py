"""Which notes a merge makes one, and what it keeps of them."""

import pytest

from tests.triage.vaults.vaults import fields, links, merge, metrics, note, notes, pair

TEN = "one two three four five six seven eight nine ten"


async def planned(server, ours, theirs, **options):
    """What would become of each of the source's files."""
    await pair(server, ours, theirs, **options)
    plan = (await merge(server, dryRun=True))["plan"]
    return {step["path"]: (step["action"], step.get("to")) for step in plan}


async def test_the_same_id_is_skipped_unless_the_content_differs(server):
    ours = {"plans/a.md": note("plan", "A", id=1, project="t"), "plans/b.md": note("plan", id=2)}
    theirs = {"plans/x.md": note("plan", "A", id=1, project="s"), "plans/y.md": note("spec", id=2)}
    assert await planned(server, ours, theirs, schema="memo") == {
        "plans/x.md": ("skip", "plans/a.md"),
        "plans/y.md": ("inbox", "inbox/y.md"),
    }


async def test_traps_match_by_name_then_title_then_ground_and_words(server):
    ours = {
        "traps/named.md": note("trap", "Other words"),
        "traps/titled.md": note("trap", "More words", title="Stale Lock"),
        "traps/alike.md": note("trap", TEN, pathPatterns="[src/a, src/b]"),
    }
    alike = {"pathPatterns": "[src/b, src/a]"}
    theirs = {
        "traps/Named.md": note("trap", TEN, title="Stale Lock", **alike),
        "traps/b.md": note("trap", TEN, title='" stale   LOCK "', **alike),
        "traps/seven.md": note("trap", TEN.replace("one two three", "a b c d e f"), **alike),
        "traps/six.md": note("trap", TEN.replace("one two three four", "a b c d"), **alike),
        "traps/elsewhere.md": note("trap", TEN, pathPatterns="[src/a]"),
    }
    assert await planned(server, ours, theirs, schema="memo") == {
        "traps/Named.md": ("deduplicate", "traps/named.md"),
        "traps/b.md": ("deduplicate", "traps/titled.md"),
        "traps/seven.md": ("deduplicate", "traps/alike.md"),
        "traps/six.md": ("copy", "traps/six.md"),
        "traps/elsewhere.md": ("copy", "traps/elsewhere.md"),
    }


async def test_other_notes_match_by_name_or_title_within_one_type(server):
    ours = {
        "plans/a.md": note("plan", TEN),
        "plans/b.md": note("plan", "# Launch"),
        "specs/c.md": note("spec"),
    }
    theirs = {
        "old/a.md": note(kind="plan"),
        "plans/x.md": note("plan", "# launch"),
        "plans/y.md": note("plan", TEN),
        "plans/c.md": note("plan"),
    }
    assert await planned(server, ours, theirs, schema="memo") == {
        "old/a.md": ("deduplicate", "plans/a.md"),
        "plans/x.md": ("deduplicate", "plans/b.md"),
        "plans/y.md": ("copy", "plans/y.md"),
        "plans/c.md": ("inbox", "inbox/c-from-s.md"),
    }


async def test_dated_notes_match_only_on_one_date(server):
    ours = {"meetings/2031-02-03-sync.md": note("meeting", "# Sync")}
    theirs = {
        "meetings/weekly.md": note("meeting", "# Sync", date="2031-02-03"),
        "meetings/2031-02-10-sync.md": note("meeting", "# Sync"),
    }
    plan = await planned(server, ours, theirs)
    assert [plan[path][0] for path in theirs] == ["deduplicate", "copy"]


async def test_notes_that_the_source_keeps_apart_stay_apart(server):
    theirs = {"a/index.md": "A", "b/index.md": "B", "c/index.md": "C"}
    plan = await planned(server, {"a/index.md": "A"}, theirs)
    assert [plan[path][0] for path in theirs] == ["deduplicate", "copy", "copy"]


async def test_a_tie_is_left_to_the_owner(server):
    plan = await planned(server, {"a/index.md": "A", "b/index.md": "B"}, {"index.md": "C"})
    assert plan == {"index.md": ("inbox", "inbox/index-from-s.md")}


async def test_a_proposal_stays_a_proposal_and_swallows_no_filed_note(server):
    ours = {"people/ada.md": note("person"), "inbox/bea.md": note("person")}
    theirs = {"inbox/ada.md": note("person", "New"), "people/bea.md": note("person", "Filed")}
    plan = await planned(server, ours, theirs)
    assert [plan[path][1].partition("/")[0] for path in theirs] == ["inbox", "people"]


async def test_a_trap_keeps_the_targets_substance_and_adds_up_the_rest(server):
    own = {"title": "Lock", "pathPatterns": "[a]", "layer": "db", "severity": "low", "module": "m"}
    ours = note(
        "trap", "Ours.", **own, hits=2, tags="[x]", updated="2031-01-01", lastSeen="2031-03-01"
    )
    other = {"title": "Lock", "pathPatterns": "[b]", "layer": "ui", "severity": "high"}
    times = {"updated": "2031-02-01", "lastSeen": "2031-02-01"}
    theirs = note("trap", "Theirs.", **other, **times, hits=3, occurrences=4, tags="[y, X]")
    target, _ = await pair(server, {"traps/a.md": ours}, {"traps/b.md": theirs}, schema="memo")
    assert metrics(await merge(server)) == (0, 1, 0)
    assert fields(target, "traps/a.md") == own | {
        "type": "trap",
        "pathPatterns": ["a"],
        "hits": "5",
        "occurrences": "5",
        "tags": ["x", "y"],
        "updated": "2031-02-01",
        "lastSeen": "2031-03-01",
        "aliases": ["b"],
    }
    assert target.read("traps/a.md").endswith("---\nOurs.\n")


@pytest.mark.parametrize(("day", "kept", "lost"), [(1, "Ours", "Theirs"), (3, "Theirs", "Ours")])
async def test_the_newer_body_and_both_logs_are_kept_and_history_has_the_other(
    server, day, kept, lost
):
    def ada(whose, day, **more):
        body = f"# Ada\n\n{whose}.\n\n## Log\n\n- Both\n- By {whose.lower()}"
        return note("person", body, updated=f"2031-01-0{day}", **more)

    ours = ada("Ours", 2, hits=1).replace("\n", "\r\n")
    theirs = ada("Theirs", day, hits=2, aliases="[AL]")
    target, _ = await pair(server, {"people/ada.md": ours}, {"people/lovelace.md": theirs})
    await merge(server)
    text = target.read("people/ada.md")
    body = f"# Ada\n\n{kept}.\n\n## Log\n\n- Both\n- By ours\n- By theirs\n"
    assert text.endswith(body.replace("\n", "\r\n"))
    assert fields(target, "people/ada.md") == {
        "type": "person",
        "updated": f"2031-01-0{max(day, 2)}",
        "hits": "3",
        "aliases": ["lovelace", "AL"],
    }
    versions = (await target.get("/history", path="people/ada.md"))["versions"]
    diffs = [(await target.get("/diff", id=each["id"]))["files"][0]["diff"] for each in versions]
    assert any(f"-{lost}." in diff for diff in diffs)


async def test_undoing_the_set_aside_entry_brings_the_sources_version_in(server):
    target, _ = await pair(server, {"a.md": "Ours"}, {"a.md": "Theirs"})
    assert (await merge(server))["setAside"] == 1
    [entry] = (await target.get("/activity", operation="set_aside"))["entries"]
    assert target.read("a.md") == "Ours"
    await target.post("/undo", id=entry["id"])
    assert target.read("a.md") == "Theirs"


async def test_links_by_the_targets_title_survive_the_loss_of_its_body(server):
    ours = {"a.md": note(None, "# Old Title", updated="2031-01-01"), "b.md": "[[Old Title]]"}
    target, _ = await pair(server, ours, {"a.md": note(None, "# New", updated="2031-01-02")})
    await merge(server)
    assert await links(target, "b.md") == ({"a.md"}, [])


async def test_only_a_project_that_names_the_source_is_rewritten(server):
    theirs = {"a.md": note(project="s"), "b.md": note(project="ferry")}
    target, _ = await pair(server, {}, theirs)
    await merge(server)
    assert [fields(target, path)["project"] for path in theirs] == ["t", "ferry"]


async def test_with_dedup_off_a_clash_goes_to_the_inbox_beside_its_rival(server):
    ours = {"people/ada.md": note("person", "Ours"), "same.md": "Same"}
    target, _ = await pair(server, ours, ours | {"people/ada.md": note("person", "Theirs")})
    reply = await merge(server, dedup=False)
    assert metrics(reply) == (1, 0, 1)
    assert [step["to"] for step in reply["review"]] == ["inbox/ada-from-s.md"]
    assert target.read("people/ada.md") == ours["people/ada.md"]
    [proposal] = (await target.get("/inbox"))["proposals"]
    assert proposal["duplicates"] == ["people/ada.md"]


@pytest.mark.parametrize(
    ("path", "ours", "theirs"),
    [
        ("decisions/2031-01-01-a.md", note("decision", "Yes"), note("decision", "No")),
        ("glossary.md", "Ours", "Theirs"),
        ("a.md", "---\ntags: [open\n---\n", note(tags="[x]")),
        ("a.md", note(tags="[x]"), "---\ntags: [open\n---\n"),
        ("a.md", "Ours", b"Caf\xe9"),
    ],
)
async def test_a_note_that_cannot_be_joined_goes_to_the_inbox(server, path, ours, theirs):
    target, _ = await pair(server, {path: ours}, {path: theirs})
    [step] = (await merge(server))["review"]
    assert (step["action"], target.read(path)) == ("inbox", ours)
    assert notes(target) == {path, step["to"]}


async def test_an_identical_immutable_note_is_left_alone(server):
    files = {"decisions/2031-01-01-a.md": note("decision", "Yes", hits=1)}
    target, source = await pair(server, files, files)
    assert metrics(await merge(server)) == (0, 1, 0)
    assert [target.read(path) for path in files] == [source.read(path) for path in files]


async def test_a_retired_note_absorbs_no_live_one(server):
    words, paths = "The ferry cache goes stale at midnight.", "[src/cache.py]"
    ours = {
        "traps/old.md": note("trap", words, status="superseded", pathPatterns=paths),
        "traps/same.md": note("trap", "Replaced."),
        "traps/newer.md": note("trap", "Other.", supersedes='"[[same]]"'),
    }
    theirs = {
        "traps/live.md": note("trap", words, status="active", pathPatterns=paths),
        "traps/same.md": note("trap", "Still bites.", status="active"),
    }
    target, _ = await pair(server, ours, theirs, schema="memo")
    assert metrics(await merge(server)) == (2, 0, 0)
    assert notes(target) == {*ours, "traps/live.md", "inbox/same-from-s.md"}
    assert {path: target.read(path) for path in ours} == ours


async def test_traps_without_paths_that_share_words_go_to_the_inbox(server):
    ours = {"traps/a.md": note("trap", "Never run the migration twice.")}
    theirs = {"traps/b.md": note("trap", "Never run the backup twice.")}
    target, _ = await pair(server, ours, theirs, schema="memo")
    [step] = (await merge(server))["review"]
    assert (step["to"], target.read("traps/a.md")) == ("inbox/b.md", ours["traps/a.md"])
    assert "traps/a.md" in step["reason"]


async def test_a_filed_note_never_becomes_a_proposal_by_its_folders_name(server):
    target = await server.create_vault("t")
    await server.create_vault(
        "s", {"inbox/mine.md": "Mine.", "a.md": "[[inbox/mine]]"}, schema="auto"
    )
    await merge(server)
    assert notes(target) == {"inbox-from-s/mine.md", "a.md"}
    assert target.read("a.md") == "[[mine|inbox/mine]]"
