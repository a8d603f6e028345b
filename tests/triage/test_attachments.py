"""Uploading attachments: through the ledger, with undo, and in little memory."""

import io
import random
import shutil
import tracemalloc

import pytest

from tests.support.server import in_process, make_settings
from tests.support.waiting import eventually
from verger.cli.archive import restore_backup, write_backup
from verger.shared import limits
from verger.shared.messages.attachments import PutAttachment
from verger.shared.messages.uploads import PART_BYTES

PHOTO = "pics/dock ö.png"


async def put(vault, path, data, **headers):
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    body = io.BytesIO(data) if isinstance(data, bytes) else data
    return await vault.send("PUT", "/attachment", data=body, params={"path": path}, headers=named)


def state_files(server, folder):
    return list((server.settings.state("triage") / folder).glob("*"))


@pytest.mark.parametrize("bus", ["memory", "nats"])
async def test_a_file_of_any_size_goes_in_and_comes_out(bus, tmp_path, request):
    more = {"nats_url": request.getfixturevalue("nats_url")} if bus == "nats" else {}
    async with in_process(make_settings(tmp_path, **more)) as server:
        vault = await server.create_vault("v")
        for size in (0, 1, PART_BYTES, 2 * PART_BYTES + 1, limits.BODY_BYTES + 1):
            data, path = random.Random(size).randbytes(size), f"a/b/{size}.bin"
            stored = await put(vault, path, data)
            assert (stored.status, stored["path"], stored["size"]) == (201, path, size)
            fetched = await vault.get("/attachment", path=path)
            assert (fetched.body, fetched.headers["ETag"]) == (data, stored["etag"])
        assert not state_files(server, "uploads")


async def test_a_file_is_replaced_only_by_its_etag_and_undo_brings_it_back(server, vault):
    vault.write(PHOTO, b"by hand")
    tag = (await vault.get("/attachment", path=PHOTO)).headers["ETag"]
    (await put(vault, PHOTO, b"new")).refused(409, "conflict")
    (await put(vault, PHOTO, b"new", If_Match='"older"')).refused(412, "stale")
    (await put(vault, "other.png", b"new", If_Match=tag)).refused(412, "stale")
    replaced = await put(vault, PHOTO, b"new", If_Match=tag)
    assert vault.read(PHOTO) == "new"

    undo = await vault.post("/undo", id=replaced["id"])
    assert vault.read(PHOTO) == "by hand"
    await vault.post("/undo", id=undo["id"])
    assert vault.read(PHOTO) == "new"
    [*_, first] = (await vault.get("/history", path=PHOTO))["versions"]
    assert (first["operation"], first["paths"]) == ("upload", [PHOTO])

    assert len(state_files(server, "files")) == 2
    await vault.post("/ledger/prune", before="2999-01-01")
    assert not state_files(server, "files")


async def test_an_upload_is_made_once_for_its_key_and_its_undo_spares_later_work(vault):
    first = await put(vault, PHOTO, b"one", Idempotency_Key="k")
    assert (await put(vault, PHOTO, b"one", Idempotency_Key="k")).json == first.json
    (await put(vault, PHOTO, b"two", Idempotency_Key="k")).refused(409, "conflict")
    vault.write(PHOTO, b"retouched")
    (await vault.post("/undo", id=first["id"])).refused(409, "conflict")
    vault.write(PHOTO, b"one")
    await vault.post("/undo", id=first["id"])
    assert not (vault.root / PHOTO).exists()


async def test_what_is_no_place_for_an_attachment_is_refused(server, vault, agent, monkeypatch):
    vault.write("a.png", b"png")
    (vault.root / "settings.txt").symlink_to("vault.json")
    before = vault.snapshot()
    refusals = {
        "a.MD": (400, "invalid"),
        "Vault.JSON": (400, "invalid"),
        "settings.txt": (400, "invalid"),
        ".obsidian/app.json": (400, "outside_vault"),
        "../a.png": (400, "outside_vault"),
        "people": (409, "conflict"),
        "scans/": (409, "conflict"),
        "A.PNG": (409, "conflict"),
        "a.png/b.png": (409, "conflict"),
    }
    for path, refusal in refusals.items():
        (await put(vault, path, b"{}", If_Match="*")).refused(*refusal)
    for caller in (agent, await vault.as_role("reader")):
        (await put(caller, PHOTO, b"png")).refused(403, "forbidden")

    async def of_unstated_length():
        for _ in range(3):
            yield bytes(PART_BYTES)

    monkeypatch.setattr(PutAttachment, "body_limit", 2 * PART_BYTES)
    for body in (bytes(2 * PART_BYTES + 1), of_unstated_length()):
        (await put(vault, PHOTO, body)).refused(413, "too_large")
    assert vault.snapshot() == before
    await eventually(lambda: not state_files(server, "uploads"))


async def test_a_large_file_is_never_whole_in_memory(vault):
    async def megabytes():
        for _ in range(24):
            yield bytes(limits.MB)

    tracemalloc.start()
    try:
        assert (await put(vault, "film.mp4", megabytes()))["size"] == 24 * limits.MB
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 12 * limits.MB


async def test_a_replaced_file_survives_a_backup_and_goes_with_a_purge(settings):
    async with in_process(settings) as server:
        vault = await server.create_vault("v")
        await put(vault, PHOTO, b"first")
        replaced = await put(vault, PHOTO, b"second", If_Match="*")
    write_backup(settings, backup := io.BytesIO())
    shutil.rmtree(settings.home)
    restore_backup(settings, io.BytesIO(backup.getvalue()))

    async with in_process(settings) as server:
        await server.post("/api/vaults/v/undo", id=replaced["id"])
        assert vault.read(PHOTO) == "first"
        await server.post("/api/vaults/delete", id="v", confirm=True)
        assert (await server.post("/api/trash/purge", id="v", confirm=True)).status == 200
        assert not state_files(server, "files")
