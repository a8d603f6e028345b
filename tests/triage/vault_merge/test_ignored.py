"""A merge commits nothing that its source kept out of git."""

import pytest

from tests.triage.vaults.vaults import merge, note, notes, pair

SECRET = "Walrus.\n"
IGNORING = {".gitignore": "private/\n"}


def left(reply):
    return {step["path"] for step in reply["review"] if step["action"] == "leave"}


def assert_never_committed(vault):
    assert "Walrus" not in vault.git("log", "--all", "--patch")


@pytest.mark.parametrize("git", [True, False])
async def test_an_ignored_file_waits_until_the_target_ignores_it_too(server, git):
    private = dict.fromkeys(["private/a.md", "private/[b].pdf"], SECRET)
    target = await server.create_vault("t")
    await server.create_vault("s", IGNORING | private | {"open.md": "Open.\n"}, git=git)
    assert left(await merge(server)) == set(private)
    assert notes(target) == {"open.md"}
    target.write(".gitignore", "private/\n")
    assert left(await merge(server)) == set()
    assert set(private) < notes(target)
    await target.post("/commit")
    assert_never_committed(target)


async def test_an_ignored_note_joins_no_committed_one_and_stays_out_of_the_inbox(server):
    theirs = {
        "private/ada.md": note("person", SECRET, updated="2030-01-01"),
        "private/bo.md": note("boat", SECRET),
    }
    ours = IGNORING | {"people/ada.md": note("person")}
    target, _ = await pair(server, ours, IGNORING | theirs, schema={"agentAllowed": ["private"]})
    assert left(await merge(server)) == set(theirs)
    await target.post("/commit")
    assert_never_committed(target)


async def test_a_new_target_gets_no_ignored_note_but_one_that_was_committed_anyway(server):
    source = await server.create_vault("s", {"private/old.md": "Old.\n"})
    source.write(".gitignore", "private/\n")
    source.write("private/new.md", SECRET)
    for dry_run in (True, False):
        done = await merge(server, dryRun=dry_run)
        assert (left(done), done["copied"]) == ({"private/new.md"}, 1)


async def test_a_note_that_the_source_commits_through_a_filter_is_left(server):
    target, source = await pair(server, {}, {".gitattributes": "safe/* filter=crypt\n"})
    source.git("config", "filter.crypt.clean", "rev")
    source.write("safe/a.md", SECRET)
    assert left(await merge(server)) == {"safe/a.md"}
    assert_never_committed(target)
