import asyncio
import io
import subprocess
import tarfile

import pytest

from tests.support.client import Vault, snapshot, write_files
from tests.support.server import make_env, make_settings, served, verger
from verger.cli.archive import restore_backup, write_backup
from verger.shared.errors import VergerError

MANIFEST = {"verger-backup.json": b'{"version": 1}'}


async def run(env, *arguments):
    process = verger(env, *arguments, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    output, _ = await asyncio.to_thread(process.communicate)
    return process.returncode, output


def archive_of(files):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w:gz") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size, member.mode = len(content), 0o600
            archive.addfile(member, io.BytesIO(content))
    return stream.getvalue()


async def test_a_backup_taken_during_writes_restores_tokens_vaults_and_history(tmp_path):
    env, file = make_env(tmp_path), tmp_path / "backup.tar.gz"
    async with served(env) as server:
        vault = await server.create_vault("notes")
        path = await vault.file("Ann", content="First.")
        original, reader = vault.read(path), await vault.as_role("reader")
        await vault.save(path, "Second.\n")
        saved = (await vault.get("/history", path=path))["versions"][0]

        await vault.file("Busy")
        backing_up = asyncio.create_task(run(env, "backup", file))
        for number in range(2000):
            await vault.tool("append_log", note="busy", entry=f"Entry {number}.")
            await asyncio.wait([backing_up], timeout=0.01)
            if backing_up.done():
                break
        assert (await backing_up)[0] == 0
        assert file.stat().st_mode & 0o777 == 0o600
        assert "exists" in (await run(env, "backup", file))[1]
        assert await run(env, "restore", file) == (
            4,
            "verger: Verger is running. Stop it, then restore.\n",
        )
    notes = vault.snapshot()

    elsewhere = make_env(tmp_path, home=tmp_path / "new-state")
    assert (await run(elsewhere, "restore", file))[0] == 0
    async with served(elsewhere) as server:
        assert vault.snapshot() == notes
        assert await Vault(server, "notes", vault.root, reader.token).search("second") == [path]
        await Vault(server, "notes", vault.root).post("/undo", id=saved["id"])
        assert vault.read(path) == original


def test_a_restore_keeps_what_it_replaces_and_this_machines_passwords(tmp_path):
    settings, stream = make_settings(tmp_path), io.BytesIO()
    files = {"gateway/tokens.json": "old", "gateway/nats-password": "a", "agents/clerk.md": "Hi."}
    write_files(settings.home, files | {"indexer/cache": "big"})
    write_backup(settings, stream)
    write_files(settings.home, {"gateway/tokens.json": "new", "gateway/nats-password": "b"})

    aside = restore_backup(settings, io.BytesIO(stream.getvalue()))

    assert snapshot(settings.home) == {
        "agents/clerk.md": b"Hi.",
        f"agents/{aside}/clerk.md": b"Hi.",
        "gateway/tokens.json": b"old",
        f"gateway/{aside}/tokens.json": b"new",
        "gateway/nats-password": b"b",
        "indexer/cache": b"big",
    }


WHOLE = archive_of(MANIFEST | {"gateway/tokens.json": b"other"})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        pytest.param(b"", "not a whole", id="empty"),
        pytest.param(b"# A note\n", "not a whole", id="not-an-archive"),
        pytest.param(WHOLE[:-4], "not a whole", id="cut-short"),
        pytest.param(WHOLE[:-8] + bytes(4) + WHOLE[-4:], "CRC", id="damaged"),
        pytest.param(archive_of({"gateway/tokens.json": b""}), "no manifest", id="foreign"),
        pytest.param(archive_of({"verger-backup.json": b'{"version": 2}'}), "Upgrade", id="newer"),
        pytest.param(archive_of(MANIFEST | {"gateway/../../x": b""}), "belong", id="leads-out"),
        pytest.param(archive_of(MANIFEST | {"vaults/x": b""}), "belong", id="not-state"),
    ],
)
def test_a_bad_backup_is_refused_and_changes_nothing(tmp_path, content, cause):
    settings = make_settings(tmp_path)
    write_files(settings.home, {"gateway/tokens.json": "mine"})
    before = snapshot(tmp_path)
    with pytest.raises(VergerError, match=cause):
        restore_backup(settings, io.BytesIO(content))
    assert snapshot(tmp_path) == before


async def test_backing_up_the_wrong_folder_is_refused_and_leaves_no_file(tmp_path):
    status, output = await run(make_env(tmp_path), "backup", tmp_path / "backup.tar.gz")
    assert (status, "VERGER_HOME" in output) == (3, True)
    assert snapshot(tmp_path) == {}
