"""The merge as a whole: its guards, its redirects, and asking twice."""

import asyncio
import json

import pytest

from tests.support.client import Vault, snapshot
from tests.triage.vaults.vaults import (
    alias,
    listed,
    merge,
    metrics,
    note,
    notes,
    pair,
    rename,
    unalias,
)

ADA = {"people/ada.md": note("person", "Ada keeps the ferry.")}


@pytest.mark.parametrize(
    "body",
    [
        {"sources": [], "target": "t"},
        {"sources": ["s"]},
        {"sources": ["s"], "target": "../t"},
        {"sources": ["s"], "target": "all"},
        {"sources": ["s", "t"], "target": "t"},
        {"sources": ["s", "nowhere"], "target": "new"},
        {"sources": ["s"], "target": "t", "deleteSources": True},
    ],
)
async def test_an_invalid_merge_changes_nothing(server, body):
    target, _ = await pair(server, {}, ADA)
    before = await listed(server)
    (await server.post("/api/vaults/merge", **body)).refused(400, "invalid")
    assert (await listed(server), notes(target)) == (before, set())


async def test_one_cycle_refuses_the_whole_merge(server):
    target, _ = await pair(server, {}, ADA)
    await server.create_vault("other")
    await alias(server, "t", "other")
    assert "cycle" in (await merge(server, "s", "other")).refused(400, "invalid")
    assert ((await listed(server))["s"]["aliasOf"], notes(target)) == (None, set())


async def test_without_copying_only_the_redirect_is_written(server):
    target, source = await pair(server, {}, ADA)
    reply = await server.post("/api/vaults/merge", sources=["s"], target="t")
    assert (reply["ok"], reply["target"], reply["sources"]) == (True, "t", ["s"])
    assert metrics(reply) == (0, 0, 0)
    assert (notes(target), notes(source)) == (set(), set(ADA))
    assert (await listed(server))["s"]["aliasOf"] == "t"


async def test_copies_are_committed_and_searchable_and_the_source_stays(server):
    target, source = await pair(server, {}, ADA)
    (source.root / "people/ada.md").chmod(0o600)
    before = source.snapshot()
    reply = await merge(server)
    assert (metrics(reply), reply["committed"], reply["review"]) == ((1, 0, 0), True, [])
    assert await target.search("ferry") == ["people/ada.md"]
    assert target.read("people/ada.md") == ADA["people/ada.md"]
    assert (target.root / "people/ada.md").stat().st_mode & 0o777 == 0o600
    assert target.git("log", "-1", "--format=%s") == "vault: merge s into t"
    assert target.git("status", "--porcelain") == ""
    assert source.snapshot() == before


async def test_a_missing_target_is_made_with_every_sources_types_and_fences(server):
    await server.create_vault("a", ADA)
    schema = {"types": {"trap": {"folder": "traps"}}, "agentForbidden": ["private"]}
    await server.create_vault("b", {"traps/x.md": note("trap"), "private/p.md": "P"}, schema=schema)
    assert metrics(await merge(server, "a", "b", target="New")) == (3, 0, 0)
    new = Vault(server, "new", server.settings.vaults / "new")
    assert notes(new) == {"people/ada.md", "traps/x.md", "private/p.md"}
    assert {"daily", "private"} <= set(json.loads(new.read("vault.json"))["agentForbidden"])
    assert new.git("log", "--format=%s") == "vault: merge a, b into new\nvault: create new"


async def test_a_source_may_be_a_bare_redirect_but_the_target_may_not(server):
    await pair(server, {}, ADA)
    await rename(server, "s", "renamed")
    (await merge(server, "t", target="s")).refused(409, "conflict")
    assert metrics(await merge(server)) == (0, 0, 0)
    assert (await listed(server))["t"]["redirects"] == ["s"]


async def test_the_target_stops_redirecting(server):
    await pair(server, {}, ADA)
    await server.create_vault("other")
    await alias(server, "t", "other")
    await merge(server)
    assert (await listed(server))["t"]["aliasOf"] is None


@pytest.mark.parametrize("target", ["t", "new"])
async def test_a_dry_run_shows_the_plan_and_changes_nothing(server, tmp_path, target):
    await pair(server, {}, ADA)
    before = snapshot(tmp_path / "folders"), await listed(server)
    dry = await merge(server, target=target, dryRun=True, deleteSources=True)
    step = {"source": "s", "path": "people/ada.md", "action": "copy", "to": "people/ada.md"}
    assert dry["plan"] == [step]
    assert (snapshot(tmp_path / "folders"), await listed(server)) == before
    assert not (server.settings.vaults / "new").exists()
    assert metrics(await merge(server, target=target)) == metrics(dry)


async def test_deleted_sources_keep_their_redirects_and_can_be_restored(server):
    target = await server.create_vault("t")
    managed, chosen = await server.create_vault("a"), await server.create_vault("b", ADA)
    await managed.file("bea")
    assert metrics(await merge(server, "a", "b", deleteSources=True)) == (2, 0, 0)
    assert {id: info["redirects"] for id, info in (await listed(server)).items()} == {
        "t": ["a", "b"]
    }
    assert (managed.root.exists(), notes(chosen)) == (False, set(ADA))
    assert await managed.search("ferry") == ["people/ada.md"]
    before = target.snapshot()
    assert metrics(await merge(server, "a", "b", deleteSources=True)) == (0, 0, 0)
    assert target.snapshot() == before
    assert (await server.post("/api/vaults/restore", id="a"))["ok"]
    assert await managed.search("ferry") == []
    assert notes(managed) == {"people/bea.md"}


async def test_merging_again_changes_nothing_even_after_the_owner_has_tidied_up(server):
    trap = {"traps/x.md": note("trap", "Mind the gap.", hits=2)}
    target, _ = await pair(server, trap, trap | {"plans/p.md": note("plan")}, schema="memo")
    assert metrics(await merge(server)) == (1, 1, 0)
    (target.root / "plans/p.md").unlink()
    before = target.snapshot(), target.git("rev-parse", "HEAD")
    assert metrics(await merge(server)) == (0, 0, 2)
    assert (target.snapshot(), target.git("rev-parse", "HEAD")) == before


async def test_a_note_that_changed_since_adds_only_what_is_new(server):
    trap = {"traps/x.md": note("trap", "Gap.", hits=2, occurrences=1)}
    target, source = await pair(server, trap, trap, schema="memo")
    await merge(server)
    source.write("traps/x.md", note("trap", "Gap.", hits=3, occurrences=1))
    assert metrics(await merge(server)) == (0, 1, 0)
    assert target.read("traps/x.md") == note("trap", "Gap.", hits=5, occurrences=2)


async def test_an_undone_merge_can_be_made_again(server):
    target, _ = await pair(server, {}, ADA)
    assert (await target.post("/undo", id=(await merge(server))["id"]))["committed"]
    assert notes(target) == set()
    await unalias(server, "s")
    assert metrics(await merge(server)) == (1, 0, 0)


async def test_later_sources_are_matched_with_earlier_ones(server):
    target = await server.create_vault("t")
    for id in "ab":
        await server.create_vault(
            id, {"people/ada.md": note("person", f"## Log\n\n- Seen by {id}")}
        )
    assert metrics(await merge(server, "a", "b")) == (1, 1, 0)
    assert target.read("people/ada.md").endswith("- Seen by a\n- Seen by b\n")


async def test_a_token_does_not_follow_a_merge(server):
    target, source = await pair(server, {}, ADA)
    theirs, ours = await source.as_role("agent"), await target.as_role("agent", "ours")
    await merge(server)
    (await theirs.tool("search", query="ada")).refused(403, "forbidden")
    assert "ada" in (await ours.tool("search", query="ada"))["text"]


@pytest.mark.parametrize("broken", [0, 1])
async def test_a_malformed_vault_json_refuses_the_merge(server, broken):
    vaults = await pair(server, {}, ADA)
    vaults[broken].write("vault.json", "{")
    assert "Fix the vault" in (await merge(server)).refused(409, "conflict")
    assert notes(vaults[0]) == set()


async def test_a_source_that_is_away_is_not_taken_for_empty(server):
    _, source = await pair(server, {}, ADA)
    source.root.rename(source.root.with_name("away"))
    (await merge(server, deleteSources=True)).refused(503, "unavailable")
    assert (await listed(server))["s"]["aliasOf"] is None


async def test_a_merge_that_is_refused_leaves_no_history(server):
    target, _ = await pair(server, ADA, {"people/ada.md": note("person", "Other.", tags="x")})
    before = (await target.get("/activity")).json
    with (target.root / "people/ada.md").open("r+"):
        (await merge(server)).refused(409, "conflict")
    assert (await target.get("/activity")).json == before
    assert (await merge(server))["setAside"] == 1
    assert len((await target.get("/activity", operation="set_aside"))["entries"]) == 1


async def test_a_merge_with_large_attachments_is_one_undo(server):
    target, source = await pair(server, {}, ADA | {"a.png": bytes(40 << 20), "b.png": "b"})
    reply = await merge(server)
    assert (reply["attachments"], notes(target)) == (2, notes(source))
    assert metrics(await merge(server)) == (0, 0, 1)
    assert (await target.post("/undo", id=reply["id"])).status == 200
    assert notes(target) == set()


async def test_no_write_to_a_source_is_stranded_by_a_merge_in_its_midst(server):
    target, source = await pair(server, {}, ADA)
    writes = [source.file(f"note-{number}") for number in range(10)]
    replies = await asyncio.gather(*writes[:5], merge(server, deleteSources=True), *writes[5:])
    assert notes(target) == {*ADA, *replies[:5], *replies[6:]}
