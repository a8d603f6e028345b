import asyncio
import random

import pytest

from verger.shared.access import Principal, Role
from verger.shared.messages.agents import AppendLog, Propose
from verger.shared.messages.base import Call

JANE = "people/jane.md"


async def latest(vault):
    return (await vault.get("/activity", limit=1))["entries"][0]["id"]


async def append(agent, entry, note="jane"):
    assert (await agent.tool("append_log", note=note, entry=entry))["wrote"]


WRITES = {
    "append": lambda vault: vault.tool("append_log", note="jane", entry="called"),
    "propose": lambda vault: vault.tool("propose", name="new", type="org", content="x"),
    "create": lambda vault: vault.post("/notes", name="New", type="org"),
    "save": lambda vault: vault.save(JANE, "All gone.\n"),
    "accept": lambda vault: vault.post("/inbox/accept", file="j-doe"),
    "reject": lambda vault: vault.post("/inbox/reject", file="j-doe", reason="no"),
    "merge": lambda vault: vault.post("/inbox/merge", file="j-doe", into=JANE),
    "refile": lambda vault: vault.post("/refile", path=JANE, name="Joan", rewriteLinks=True),
    "delete": lambda vault: vault.send("DELETE", "/note", params={"path": JANE}),
}


@pytest.fixture
async def vault(vault):
    await vault.file("jane", content="Runs the pier.")
    await vault.file("heron", "org", "Led by [[jane]].")
    await vault.propose("j-doe")
    return vault


@pytest.mark.parametrize("operation", WRITES)
async def test_any_write_is_undone_byte_for_byte_and_so_is_the_undo(vault, operation):
    before = vault.snapshot()
    assert (await WRITES[operation](vault)).status < 300
    after, id = vault.snapshot(), await latest(vault)
    assert after != before

    undo = await vault.post("/undo", id=id)
    assert (undo["undone"], undo["committed"]) == ([id], True)
    assert vault.snapshot() == before
    assert vault.git("log", "-1", "--format=%s").startswith(f"vault: undo {operation} ")
    assert vault.git("status", "--porcelain", "--", *undo["paths"]) == ""
    (await vault.post("/undo", id=id)).refused(409, "conflict")

    await vault.post("/undo", id=undo["id"])
    assert vault.snapshot() == after
    assert (await vault.post("/undo", id=id))["undone"] == [id]
    assert vault.snapshot() == before


async def test_a_deleted_note_comes_back_with_its_mode_and_is_found_again(vault):
    (vault.root / JANE).chmod(0o640)
    deleted = await WRITES["delete"](vault)
    assert await vault.search("pier") == []
    await vault.post("/undo", id=deleted["id"])
    assert (vault.root / JANE).stat().st_mode & 0o777 == 0o640
    assert await vault.search("pier") == [JANE]


async def test_undoing_an_append_takes_only_its_bullet_even_after_a_refile(vault, agent):
    await append(agent, "first")
    first = await latest(vault)
    await append(agent, "second")
    path = (await vault.post("/refile", path=JANE, type="org"))["path"]
    vault.write(path, edited := vault.read(path).replace("pier", "ferry"))
    await vault.post("/undo", id=first)
    kept = [line for line in edited.splitlines(keepends=True) if "first" not in line]
    assert vault.read(path) == "".join(kept)


async def test_undo_names_the_later_write_that_stands_in_its_way(vault, agent):
    await vault.save(JANE, "---\ntype: person\n---\nRewritten.\n")
    save = await latest(vault)
    await append(agent, "called")
    before, refusal = vault.snapshot(), await vault.post("/undo", id=save)
    assert "append by scout" in refusal.refused(409, "conflict")
    assert refusal.json["entries"] == [await latest(vault)]
    assert vault.snapshot() == before


async def test_undo_never_overwrites_what_was_saved_by_hand(vault):
    deleted = await WRITES["delete"](vault)
    vault.write(JANE, "Another Jane.\n")
    assert "outside Verger" in (await vault.post("/undo", id=deleted["id"])).refused(
        409, "conflict"
    )
    assert vault.read(JANE) == "Another Jane.\n"


async def test_all_that_an_agent_did_since_a_time_is_undone_and_nothing_else(vault, agent):
    await append(agent, "kept, being earlier")
    await asyncio.sleep(0.002)  # Times are told to the millisecond.
    await vault.tool("append_log", note="heron", entry="the owner's own")
    since = (await vault.get("/activity", limit=1))["entries"][0]["time"]
    await append(agent, "wrong one")
    await append(agent, "wrong two", "heron")
    await agent.propose("spam")
    await agent.propose("already-rejected")
    await vault.post("/inbox/reject", file="already-rejected")
    await vault.tool("append_log", note="jane", entry="kept, being later")

    assert len((await vault.post("/undo", actor="scout", since=since))["undone"]) == 3
    everything = b"".join(vault.snapshot().values())
    assert b"wrong" not in everything
    assert everything.count(b"kept, being") == 2
    assert b"the owner's own" in everything
    assert not (vault.root / "inbox/spam.md").exists()


async def test_an_undo_that_changed_no_file_can_itself_be_undone(server):
    vault = await server.create_vault("empty")
    path = await vault.file("ada")
    await vault.send("DELETE", "/note", params={"path": path})
    undo = await vault.post("/undo", actor="owner", since="2020-01-01")
    assert (len(undo["undone"]), undo["paths"]) == (2, [])

    assert (await vault.post("/undo", id=undo["id"]))["undone"] == [undo["id"]]
    entries = (await vault.get("/activity"))["entries"]
    assert [entry["id"] for entry in entries if entry["undone"]] == [undo["id"]]


async def test_a_run_is_undone_whole_or_not_at_all(server, vault):
    before, call = (
        vault.snapshot(),
        Call(principal=Principal("capture:capture", "capture", Role.AGENT), run="run-1"),
    )
    await server.bus.ask(AppendLog("notes", "jane", "moved house"), call)
    await server.bus.ask(Propose("notes", "rook", "org", "A firm."), call)
    accepted = await vault.post("/inbox/accept", file="rook")

    assert "accept" in (await vault.post("/undo", run="run-1")).refused(409, "conflict")
    assert "moved house" in vault.read(JANE)
    await vault.post("/undo", id=accepted["id"])
    await vault.post("/undo", run="run-1")
    assert vault.snapshot() == before


@pytest.mark.parametrize("seed", range(4))
async def test_any_series_of_writes_rewinds_to_where_it_began(vault, seed):
    before, rng = vault.snapshot(), random.Random(seed)
    editor = await vault.server.post("/api/tokens", name="editor", role="owner")
    vault.token = editor["token"]
    for operation in rng.choices(list(WRITES), k=10):
        await WRITES[operation](vault)
    assert (await vault.post("/undo", actor="editor", since="2000-01-01"))["committed"]
    assert vault.snapshot() == before
    vault.git("fsck", "--strict")


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ({}, 400),
        ({"actor": "owner"}, 400),
        ({"id": 2, "run": "x"}, 400),
        ({"actor": "owner", "since": "last week"}, 400),
        ({"id": 999}, 404),
        ({"run": "none"}, 404),
        ({"id": 1}, 409),
    ],
)
async def test_an_unclear_undo_changes_nothing(vault, body, status):
    before = vault.snapshot()
    (await vault.post("/undo", **body)).refused(status)
    assert vault.snapshot() == before


async def test_an_entry_of_another_vault_is_out_of_reach(server, vault):
    other = await server.create_vault("other")
    (await other.post("/undo", id=await latest(vault))).refused(404, "not_found")
    (await other.get("/diff", id=await latest(vault))).refused(404, "not_found")


async def test_undo_works_without_git(server):
    vault = await server.create_vault("plain", git=False)
    path = await vault.file("jane")
    assert not (await vault.post("/undo", id=await latest(vault)))["committed"]
    assert not (vault.root / path).exists()


async def test_pruning_forgets_one_vault_s_old_content_and_keeps_its_record(server, vault):
    other = await server.create_vault("other")
    await other.file("jane", content="Runs the pier.")
    deleted = await vault.send("DELETE", "/note", params={"path": "orgs/heron.md"})
    assert (await vault.post("/ledger/prune", before="2000-01-01"))["entries"] == 0
    assert (await vault.post("/ledger/prune", before="2999-01-01"))["entries"] == 5
    assert "pruned" in (await vault.post("/undo", id=deleted["id"])).refused(409, "conflict")
    assert await latest(vault) == deleted["id"]
    assert "pier" in (await other.get("/diff", id=await latest(other)))["files"][0]["diff"]


async def test_a_pruned_entry_is_not_undone_even_if_another_vault_holds_its_content(server, vault):
    other = await server.create_vault("other")
    await other.file("jane", content="Runs the pier.")
    deleted = await vault.send("DELETE", "/note", params={"path": JANE})
    await vault.post("/ledger/prune", before="2999-01-01")
    assert "pruned" in (await vault.post("/undo", id=deleted["id"])).refused(409, "conflict")


async def test_undo_by_a_name_that_two_tokens_share_asks_for_an_id(server, vault):
    for id, role in (("t1", Role.OWNER), ("t2", Role.AGENT)):
        call = Call(principal=Principal(id, "alice", role))
        await server.bus.ask(AppendLog("notes", "jane", f"from {role}"), call)
    before = vault.snapshot()
    refusal = (await vault.post("/undo", actor="alice", since="2000-01-01")).refused(
        409, "ambiguous"
    )
    assert "t2 (an agent), t1 (a person)" in refusal
    assert vault.snapshot() == before

    assert len((await vault.post("/undo", actor="t2", since="2000-01-01"))["undone"]) == 1
    assert "from owner" in vault.read(JANE)
    assert "from agent" not in vault.read(JANE)


async def test_a_rejections_reason_outlasts_a_redo_and_pruning(vault, agent):
    async def advice():
        reply = await agent.tool("propose", name="j-doe", type="person", content="Again.")
        await vault.post("/inbox/reject", file="j-doe")
        return reply["text"]

    rejection = await vault.post("/inbox/reject", file="j-doe", reason="Not a contact.")
    undo = await vault.post("/undo", id=rejection["id"])
    await vault.post("/undo", id=undo["id"])
    assert "Not a contact." in await advice()
    await vault.post("/ledger/prune", before="2999-01-01")
    assert "Not a contact." in await advice()


async def test_only_an_owner_undoes_a_change_to_the_vaults_settings(vault):
    assert (await vault.post("/privacy", hide=["people"])).status == 200
    id, editor = await latest(vault), await vault.as_role("editor")
    (await editor.post("/undo", id=id)).refused(403, "forbidden")
    assert (await vault.post("/undo", id=id))["paths"] == ["vault.json"]
