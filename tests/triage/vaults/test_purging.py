import json
import os

from tests.support.waiting import eventually
from tests.triage.vaults.vaults import delete

SECRET = "zq" + os.urandom(12).hex()


async def purge(server, id, confirm=True):
    return await server.post("/api/trash/purge", id=id, confirm=confirm)


def holders(folder, word):
    files = (file for file in folder.rglob("*") if file.is_file())
    return [file for file in files if word.encode() in file.read_bytes()]


async def is_found(vault, path):
    return path in await vault.search(SECRET)


async def test_a_purge_removes_every_byte_of_a_deleted_vault(server, vault, tmp_path):
    other = await server.create_vault("other")
    kept = await other.file("ada", content="Stays.")
    await vault.file("bo", content=SECRET)
    await vault.propose("cy")
    await vault.tool("propose_edit", note="bo", old=SECRET, new="x", reason="Wrong.")
    vault.write(
        "board.canvas", json.dumps({"nodes": [{"id": "a", "type": "text", "text": SECRET}]})
    )
    await eventually(lambda: is_found(vault, "board.canvas"))
    await vault.post("/capture", text=f"Bo said {SECRET}.")
    await other.post("/capture", text="Ada stays.")
    await vault.post("/inbox/reject", file="cy", reason=SECRET)
    remote = {"enabled": True, "remoteUrl": f"https://example.invalid/{SECRET}.git"}
    assert (await server.post("/api/vaults/update", id="notes", vaultGit=remote, syncEvery=0))["ok"]
    await delete(server, "notes")
    assert len(holders(tmp_path, SECRET)) >= 3

    reply = await purge(server, "notes")
    assert reply.json == {"ok": True, "id": "notes", "keptFolder": None}
    await eventually(lambda: not holders(tmp_path, SECRET))
    assert (await server.get("/api/trash")).json == []
    (await server.post("/api/vaults/restore", id="notes")).refused(404, "not_found")
    assert [run["vault"] for run in (await server.get("/api/runs")).json] == ["other"]
    assert len((await other.get("/history", path=kept))["versions"]) == 1


async def test_a_purge_takes_every_vault_deleted_under_the_id_and_no_own_folder(server, tmp_path):
    await (await server.create_vault("v")).file("bo", content=SECRET)
    await delete(server, "v")
    mine = await server.create_vault("v", {"a.md": "Mine"})
    await delete(server, "v")
    assert (await purge(server, "v"))["keptFolder"] == str(mine.root)
    assert mine.read("a.md") == "Mine"
    await eventually(lambda: not holders(tmp_path, SECRET))
    assert (await server.get("/api/trash")).json == []


async def test_a_purge_refuses_what_is_unconfirmed_unknown_or_in_use(server, vault):
    (await purge(server, "notes")).refused(409, "conflict")
    (await purge(server, "nowhere")).refused(404, "not_found")
    await delete(server, "notes")
    (await purge(server, "notes", confirm=False)).refused(400, "invalid")
    [trashed] = (await server.get("/api/trash")).json
    await server.create_vault("again", path=trashed["path"])
    (await purge(server, "notes")).refused(409, "conflict")
    assert os.path.exists(f"{trashed['path']}/vault.json")


async def test_a_purge_that_is_repeated_under_its_key_gets_the_same_reply(server, vault):
    await delete(server, "notes")
    sent = {"body": {"id": "notes", "confirm": True}, "headers": {"Idempotency-Key": "k"}}
    for _ in range(2):
        assert (await server.send("POST", "/api/trash/purge", **sent))["ok"]
