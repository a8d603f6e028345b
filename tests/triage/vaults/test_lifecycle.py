"""Creating, updating, renaming, deleting and restoring a vault."""

import asyncio
import json

import pytest

from tests.support.client import Vault, write_files
from tests.support.server import in_process, make_settings
from tests.support.waiting import eventually
from tests.triage.vaults.vaults import alias, delete, listed, notes, rename, unalias
from verger.indexer.search.full_text import FullTextIndex
from verger.indexer.vault import IndexedVault
from verger.shared.registry import Registry
from verger.shared.state_files import save_json


def redirects(server):
    return Registry.load(server.settings.registry_file).redirects


async def restore(server, id):
    return await server.post("/api/vaults/restore", id=id)


async def test_a_managed_vault_is_made_once_under_its_id_in_lower_case(server):
    reply = await server.post("/api/vaults/create", id=" Work.1_a-B ", displayName="My\nwork")
    assert (reply.status, reply.json) == (201, {"ok": True, "id": "work.1_a-b"})
    info = (await listed(server))["work.1_a-b"]
    assert (info["displayName"], info["managed"]) == ("My work", True)
    (await server.post("/api/vaults/create", id="WORK.1_a-b")).refused(409, "conflict")


@pytest.mark.parametrize("id", ["", "all", "ALL", ".", "..", "a/b", "a b", "é", "x" * 129])
async def test_an_unsafe_id_is_refused(server, vault, id):
    (await server.post("/api/vaults/create", id=id)).refused(400, "invalid")
    (await rename(server, "notes", id)).refused(400, "invalid")
    assert [folder.name for folder in server.settings.vaults.iterdir()] == ["notes"]


@pytest.mark.parametrize("id", ["merge", "alias", ".trash", ".git"])
async def test_an_id_may_be_a_route_word_or_start_with_a_dot(server, id):
    vault = await server.create_vault(id)
    await vault.file("ada")
    assert (await server.send("PATCH", f"/api/vaults/{id}", {"displayName": "X"}))["id"] == id
    await delete(server, id)
    await restore(server, id)
    assert await vault.search("ada") == ["people/ada.md"]


async def test_an_update_takes_its_id_literally(server, vault):
    await server.create_vault("old")
    await alias(server, "old", "notes")
    assert (await server.post("/api/vaults/update", id="old", displayName="Old"))["ok"]
    assert [info["displayName"] for info in (await listed(server)).values()] == ["notes", "Old"]
    (await server.post("/api/vaults/update", id="nowhere", displayName="X")).refused(
        404, "not_found"
    )


async def test_a_rename_moves_a_managed_folder_and_keeps_tokens_history_and_commits(server, vault):
    agent = await vault.as_role("agent")
    path = await agent.propose("ada")
    assert (await rename(server, "Notes", "NEW")).json == {"ok": True, "from": "notes", "to": "new"}
    new = Vault(server, "new", server.settings.vaults / "new")
    assert (vault.root.exists(), notes(new), redirects(server)) == (False, {path}, {"notes": "new"})
    for id in ("notes", "new"):
        assert (
            path in (await Vault(server, id, "", agent.token).tool("search", query="ada"))["text"]
        )
    assert len((await new.get("/history", path=path))["versions"]) == 1
    assert (await new.post("/inbox/accept", file="ada"))["committed"]


async def test_a_display_name_follows_a_rename_only_if_it_was_the_id(server, vault):
    await server.post("/api/vaults/create", id="a", displayName="Mine")
    await rename(server, "a", "b")
    await rename(server, "notes", "new")
    assert [info["displayName"] for info in (await listed(server)).values()] == ["Mine", "new"]


async def test_a_rename_leaves_a_chosen_folder_where_it_is(server):
    vault = await server.create_vault("mine", {"a.md": "A"})
    await rename(server, "mine", "new")
    assert (await listed(server))["new"]["path"] == str(vault.root)


async def test_a_rename_needs_a_vault_and_a_free_id(server, vault):
    await server.create_vault("old")
    await rename(server, "old", "other")
    write_files(server.settings.vaults, {"stray/a.md": "Mine"})
    (await rename(server, "notes", "notes")).refused(400, "invalid")
    (await server.post("/api/vaults/rename", to="new")).refused(400, "invalid")
    for old in ("nowhere", "old"):
        (await rename(server, old, "new")).refused(404, "not_found")
    for new in ("other", "old", "stray"):
        (await rename(server, "notes", new)).refused(409, "conflict")
    assert (vault.root.exists(), redirects(server)) == (True, {"old": "other"})


async def test_a_rename_carries_the_redirects_from_and_to_the_vault(server):
    for id in "abc":
        await server.create_vault(id, git=False)
    await alias(server, "a", "b")
    await alias(server, "b", "c")
    await rename(server, "b", "new")
    assert redirects(server) == {"a": "new", "b": "new", "new": "c"}


async def test_renaming_back_replaces_the_redirect(server, vault):
    await rename(server, "notes", "new")
    await rename(server, "new", "notes")
    assert (vault.root.exists(), redirects(server)) == (True, {"new": "notes"})


async def test_no_write_is_lost_to_a_rename_in_its_midst(server, vault):
    before, after = ([vault.file(f"{side}-{n}") for n in range(5)] for side in "ab")
    *paths, _ = await asyncio.gather(*before, *after, rename(server, "notes", "new"))
    assert notes(Vault(server, "new", server.settings.vaults / "new")) == set(paths)
    assert not vault.root.exists()


async def test_a_delete_needs_confirming_and_a_known_id(server, vault):
    (await server.post("/api/vaults/delete", id="notes")).refused(400, "invalid")
    (await delete(server, "nowhere")).refused(404, "not_found")
    assert list(await listed(server)) == ["notes"]


async def test_a_vault_with_a_redirect_is_deleted_only_by_force_which_prunes_it(server, vault):
    await server.create_vault("old")
    await alias(server, "old", "notes")
    assert "old" in (await delete(server, "notes")).refused(409, "conflict")
    assert "notes" in (await delete(server, "old")).refused(409, "conflict")
    assert (await delete(server, "notes", force=True))["ok"]
    assert (list(await listed(server)), redirects(server)) == (["old"], {})


async def test_a_managed_folder_goes_to_the_trash_and_returns_with_all_that_it_had(server, vault):
    agent, path = await vault.as_role("agent"), await vault.file("ada")
    await rename(server, "notes", "new")
    await delete(server, "new", force=True)
    [trashed] = (await server.get("/api/trash")).json
    assert notes(Vault(server, "new", trashed["path"])) == {path}
    assert [folder.name for folder in server.settings.vaults.iterdir()] == [".trash"]
    (await vault.get("/index")).refused(404, "not_found")
    await restore(server, "new")
    assert path in (await agent.tool("search", query="ada"))["text"]
    assert len((await vault.get("/history", path=path))["versions"]) == 1
    assert (await server.get("/api/trash")).json == []


async def test_a_chosen_folder_is_only_unmounted(server):
    vault = await server.create_vault("mine", {"a.md": "A"})
    before = vault.snapshot()
    await delete(server, "mine")
    assert (await listed(server), vault.snapshot()) == ({}, before)


async def test_a_reused_id_has_none_of_the_old_vaults_tokens_and_blocks_its_return(server, vault):
    agent = await vault.as_role("agent")
    await delete(server, "notes")
    await server.create_vault("notes")
    (await agent.tool("search", query="a")).refused(403, "forbidden")
    (await restore(server, "notes")).refused(409, "conflict")
    (await restore(server, "nowhere")).refused(404, "not_found")


async def test_a_managed_vault_is_restored_even_if_its_folder_is_under_no_root(tmp_path):
    async with in_process(make_settings(tmp_path, roots=tmp_path / "elsewhere")) as server:
        await server.create_vault("v")
        await delete(server, "v")
        assert (await restore(server, "v"))["ok"]


async def test_a_rename_is_answered_though_another_overtakes_its_indexing(server, monkeypatch):
    await (await server.create_vault("one")).file("ada")
    close, until_scanned = FullTextIndex.close, IndexedVault.until_scanned
    may_close, awaited = asyncio.Event(), asyncio.Event()

    async def close_late(text):
        await may_close.wait()
        await close(text)

    async def tell_and_wait(vault):
        awaited.set()
        await until_scanned(vault)

    monkeypatch.setattr(FullTextIndex, "close", close_late)
    monkeypatch.setattr(IndexedVault, "until_scanned", tell_and_wait)
    first = asyncio.create_task(rename(server, "one", "two"))
    await awaited.wait()
    second = asyncio.create_task(rename(server, "two", "three"))
    try:
        await eventually(first.done)
    finally:
        may_close.set()
    assert [(await reply)["to"] for reply in (first, second)] == ["two", "three"]
    assert (await server.get("/api/vaults/three/search", q="ada"))["hits"]


async def test_after_a_rename_vault_json_still_gives_the_display_name(server, vault):
    await rename(server, "notes", "port")
    await unalias(server, "notes")
    assert (await listed(server))["port"]["displayName"] == "port"
    (server.settings.vaults / "port/vault.json").write_text('{"name": "Harbour Works"}')

    async def is_shown():
        return (await listed(server))["port"]["displayName"] == "Harbour Works"

    await eventually(is_shown)


async def test_a_vault_can_be_deleted_just_after_a_rename(server, vault):
    await rename(server, "notes", "port")
    await rename(server, "port", "quay")
    assert (await delete(server, "quay"))["ok"]
    assert redirects(server) == {}


def test_a_registry_of_version_1_is_read_and_then_saved_as_version_2(tmp_path):
    old = {"version": 1, "mounts": {"a": {"uid": "u", "id": "a", "path": "/a"}}, "redirects": {}}
    (file := tmp_path / "registry.json").write_text(json.dumps(old))
    save_json(file, Registry.load(file))
    saved = json.loads(file.read_text())
    assert (saved["version"], saved["mounts"]["a"]["path"]) == (2, "/a")
