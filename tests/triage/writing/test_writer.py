import asyncio
import errno
import os
import shutil
import struct
import time

import pytest

from tests.support.server import in_process, make_settings
from tests.support.waiting import eventually
from verger.shared import limits
from verger.shared.access import Principal, Role
from verger.shared.bus import Bus
from verger.shared.bus.memory import MemoryTransport
from verger.shared.bus.transport import UnreachableError
from verger.shared.errors import Code, VergerError
from verger.shared.messages.base import Call, Service
from verger.shared.messages.writes import CreateNote
from verger.shared.registry import Mount
from verger.triage.storage import disk
from verger.triage.writing.state import Triage
from verger.triage.writing.vault import WritableVault, writing_all


async def test_a_key_replays_the_first_reply_and_belongs_to_one_body(vault):
    await vault.propose("ada")
    key = {"Idempotency-Key": "k"}
    replies = await asyncio.gather(*(vault.post("/inbox/accept", key, file="ada") for _ in "abc"))
    assert replies[0]["committed"]
    assert replies[0].json == replies[1].json == replies[2].json
    assert "another request" in (await vault.post("/inbox/accept", key, file="bea")).refused(
        409, "conflict"
    )


async def test_a_key_covers_creating_a_vault(server):
    first, again = [
        await server.post("/api/vaults", {"Idempotency-Key": "k"}, name="v") for _ in "ab"
    ]
    assert (again.status, again.json) == (201, first.json)


async def test_an_edit_is_redone_when_an_outside_editor_gets_there_first(vault, monkeypatch):
    path = await vault.file("ada")
    sync = disk.fsync_all

    def edit_once(paths):
        monkeypatch.setattr(disk, "fsync_all", sync)
        vault.write(path, "Typed by hand.\n")

    monkeypatch.setattr(disk, "fsync_all", edit_once)
    assert (await vault.tool("append_log", note="ada", entry="called")).status == 200
    assert vault.read(path).startswith("Typed by hand.\n")
    assert vault.read(path).count("called") == 1


async def test_a_rename_that_is_redone_updates_the_links_that_it_took_back(server, monkeypatch):
    notes = {"ada.md": "[[acme]]\n", "bea.md": "[[acme]]\n", "acme.md": "Acme\n"}
    vault = await server.create_vault("v", notes)
    swap, loop = disk.swap, asyncio.get_running_loop()

    async def is_first_link_gone():
        return (await vault.get("/backlinks", path="acme.md"))["total"] == 1

    def edit_the_second(file, change, temporary):
        if change.path == "bea.md":
            monkeypatch.setattr(disk, "swap", swap)
            asyncio.run_coroutine_threadsafe(eventually(is_first_link_gone), loop).result()
            vault.write("bea.md", "[[acme]] by hand\n")
        swap(file, change, temporary)

    monkeypatch.setattr(disk, "swap", edit_the_second)
    assert (await vault.post("/refile", path="acme.md", name="apex", rewriteLinks=True))["path"]
    assert (vault.read("ada.md"), vault.read("bea.md")) == ("[[apex]]\n", "[[apex]] by hand\n")


@pytest.mark.parametrize(
    ("step", "failing"), [("link", 1), ("link", 2), ("fsync", 1), ("fsync", 3)]
)
async def test_a_full_disk_leaves_every_file_as_it_was(vault, monkeypatch, step, failing):
    for name in ("ada", "bea"):
        await vault.propose(name)
    before, calls, real = vault.snapshot(), [], getattr(os, step)

    def fail(*arguments):
        calls.append(arguments)
        if len(calls) == failing:
            raise OSError(errno.ENOSPC, "No space left on device", str(vault.root))
        return real(*arguments)

    monkeypatch.setattr(os, step, fail)
    body = {"files": ["ada", "bea"], "folder": "new/folder"}
    refusal = (await vault.post("/inbox/accept", **body)).refused(503, "storage_failed")
    assert "No space" in refusal
    assert str(vault.root) not in refusal
    assert vault.snapshot() == before
    assert not (vault.root / "new").exists()
    assert (await vault.post("/inbox/accept", **body))["committed"]


async def test_a_vault_that_vanishes_is_an_outage_that_heals(vault):
    path = await vault.file("ada")
    away = vault.root.rename(vault.root.with_name("away"))
    vault.root.mkdir()
    (await vault.post("/notes", name="bea", type="person", force=True)).refused(503, "unavailable")
    assert not list(vault.root.iterdir())
    shutil.copytree(away, vault.root, dirs_exist_ok=True)
    assert (await vault.save(path, "Back")).status == 200


async def test_a_second_verger_cannot_write_to_a_vault(vault, tmp_path):
    async with in_process(make_settings(tmp_path / "second", roots=tmp_path)) as second:
        reply = await second.post("/api/vaults", name="same", path=str(vault.root))
        assert "Another Verger" in reply.refused(503, "unavailable")


async def test_with_the_indexer_down_only_writes_that_need_the_sweep_are_refused(settings):
    async with in_process(settings, (Service.TRIAGE, Service.GATEWAY)) as server:
        vault = await server.create_vault("v", {"ada.md": "A"})
        (await vault.post("/notes", name="bea", type="person")).refused(503, "unavailable")
        (await vault.tool("propose", name="bea", type="person", content="")).refused(
            503, "unavailable"
        )
        assert (await vault.save("ada.md", "B")).status == 200


async def test_events_wait_out_a_bus_outage_and_keep_their_ids(server, vault, monkeypatch):
    publish, lost = MemoryTransport.publish, []

    async def fail(self, subject, payload, id):
        if not subject.endswith("file.written"):
            return await publish(self, subject, payload, id)
        lost.append(id)
        raise UnreachableError

    with monkeypatch.context() as patch:
        patch.setattr(MemoryTransport, "publish", fail)
        paths = [await vault.file(name) for name in ("ada", "bea")]
        await eventually(lambda: lost)

    def written():
        return [event for event in server.events if event.type == "file.written"]

    await eventually(lambda: len(written()) == 2)
    assert [event.path for event in written()] == paths
    assert written()[0].id == lost[0]


async def test_a_token_for_another_vault_is_refused_by_triage_itself(server, vault):
    with pytest.raises(VergerError, match="another vault"):
        await server.bus.ask(
            CreateNote("notes", "ada", "person"),
            Call(principal=Principal("a1", "ann", Role.OWNER, ("other",))),
        )


async def test_a_queue_is_bounded_and_its_requests_expire(monkeypatch):
    one, two = (WritableVault(Mount(uid, uid, "/"), Bus(MemoryTransport()), None) for uid in "ab")

    async def refusal(vault, call):
        with pytest.raises(VergerError) as caught:
            async with vault.writing(call):
                pass
        return caught.value.code

    async with writing_all([two, one], Call()):
        assert await refusal(one, Call(deadline=time.time() + 0.01)) == Code.UNAVAILABLE
        monkeypatch.setattr(limits, "QUEUED_WRITES", 1)
        assert await refusal(two, Call()) == Code.LIMIT_REACHED
    assert await refusal(one, Call(deadline=1)) == Code.UNAVAILABLE
    assert one.queued == two.queued == 0


async def test_metrics_count_the_queue_and_commits(server, vault):
    metrics = (await server.get("/metrics")).body.decode()
    assert 'verger_commits_total{vault="notes"} 1' in metrics
    assert 'verger_queue_depth{vault="notes"}' in metrics


async def test_a_handler_that_blocks_the_loop_is_caught(vault, monkeypatch, blocking_calls):
    monkeypatch.setattr(Triage, "resolve", lambda *_: time.sleep(0.001))
    (await vault.post("/commit")).refused(500, "internal")
    assert "time.sleep" in blocking_calls.pop()


async def test_a_note_keeps_its_extended_attributes(vault):
    path = await vault.file("ada")
    access_list = struct.pack("<I", 2) + b"".join(
        struct.pack("<HHi", *entry)
        for entry in ((1, 6, -1), (2, 4, 1234), (4, 4, -1), (16, 4, -1), (32, 4, -1))
    )
    os.setxattr(vault.root / path, "system.posix_acl_access", access_list)
    await vault.save(path, "Saved.")
    moved = (await vault.post("/refile", path=path, name="Ada Marsh"))["path"]
    assert os.getxattr(vault.root / moved, "system.posix_acl_access") == access_list


async def test_a_note_that_an_editor_has_open_for_writing_is_not_deleted(vault):
    path = await vault.file("ada")
    with (vault.root / path).open("r+b"):
        (await vault.send("DELETE", "/note", params={"path": path})).refused(409, "conflict")
    assert (vault.root / path).exists()


async def test_every_event_of_a_decision_names_who_decided(server, vault):
    await vault.propose("ada")
    await (await vault.as_role("editor", "ann")).post("/inbox/accept", file="ada")
    await eventually(
        lambda: any("accept" in getattr(each, "message", "") for each in server.events)
    )
    named = {event.type for event in server.events if event.actor == "ann"}
    assert named == {"file.written", "inbox.accepted", "vault.committed"}
    assert (await vault.get("/activity"))["entries"][0]["actor"] == "ann"
