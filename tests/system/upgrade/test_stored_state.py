"""All that release 0.1.0 stored opens whole, in place or from its backup."""

import json
import shutil
import sqlite3
import tarfile
import time
from contextlib import closing
from pathlib import Path

import pytest

from tests.gateway.callers import bare
from tests.support.client import Client, Vault
from tests.support.model import append, calls, says, scripted_model
from tests.support.server import in_process, make_env, make_settings, verger
from verger.gateway.access.checks import COOKIE

STATE = Path(__file__).with_name("state-0.1.0.tar.xz")


def unpack(archive, folder):
    with tarfile.open(archive) as files:
        files.extractall(folder, filter="tar")


def move_here_and_now(state, old_folder, new_folder):
    """The state names its folders, and its session and idempotency key last only 30 days."""
    for file in (state / "registry/registry.json", *state.glob("triage/channels/*.json")):
        file.write_text(file.read_text().replace(old_folder, str(new_folder)))
    stored = json.loads((state / "gateway/sessions.json").read_text())
    for session in stored["sessions"].values():
        session["expires"] = time.time() + 3600
    (state / "gateway/sessions.json").write_text(json.dumps(stored))
    with closing(sqlite3.connect(state / "triage/ledger.sqlite")) as ledger, ledger:
        ledger.execute("UPDATE replies SET time = ?", (time.time(),))


def restore_from_backup(folder, old_folder):
    shutil.rmtree(folder / "state")
    unpack(folder / "backup.tar.gz", contents := folder / "backup")
    move_here_and_now(contents, old_folder, folder)
    with tarfile.open(folder / "backup.tar.gz", "w:gz") as archive:
        for part in sorted(contents.iterdir(), reverse=True):
            archive.add(part, part.name)
    assert verger(make_env(folder), "restore", folder / "backup.tar.gz").wait() == 0


@pytest.fixture(params=["in place", "from a backup"])
def answers(request, tmp_path):
    """Lays the state out, and gives what 0.1.0 issued and answered."""
    unpack(STATE, tmp_path)
    text = (tmp_path / "answers.json").read_text()
    old_folder = json.loads(text)["folder"]
    if request.param == "in place":
        move_here_and_now(tmp_path / "state", old_folder, tmp_path)
    else:
        restore_from_backup(tmp_path, old_folder)
    return json.loads(text.replace(old_folder, str(tmp_path)))


@pytest.fixture
async def model():
    async with scripted_model() as model:
        yield model


@pytest.fixture
def settings(answers, model, tmp_path):
    return make_settings(tmp_path, **model.settings())


@pytest.fixture
def vault(server):
    return Vault(server, "notes", server.settings.vaults / "notes")


def only_fields_of(old, new):
    """The new reply, less the fields that later releases have added."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: only_fields_of(old[key], new[key]) for key in old if key in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(only_fields_of, old, new))
    return new


async def test_every_record_reads_as_it_did_and_again_after_a_restart(answers, settings):
    # 0.1.0 listed the id that a token's vault had before its rename.
    for token in answers["reads"]["/api/tokens"]:
        token["vault"] = token["vault"] and "notes"
    for _ in range(2):
        async with in_process(settings) as server:
            for route, old in answers["reads"].items():
                assert only_fields_of(old, (await server.get(route)).json) == old, route


async def test_tokens_the_session_and_redirects_let_their_holders_in(answers, server, vault):
    def holding(name, id):
        return Vault(server, id, vault.root, answers["tokens"][name])

    assert "Leith" in (await holding("agent", "first-name").tool("read", note="ada"))["text"]
    (await holding("agent", "adopted").tool("read", note="kelp")).refused(403, "forbidden")
    assert await holding("reader", "notes").search("mornings") == ["people/grace.md"]
    assert "orgs/tidal-works.md" in await holding("twin", "merged").search("ferries")
    twin = Client(server.http, server.url, answers["tokens"]["twin"])
    assert {row["id"] for row in (await twin.get("/api/vaults")).json} >= {"notes", "adopted"}
    cookie = {"Cookie": f"{COOKIE}_{server.settings.port}={answers['session']}"}
    assert (await bare(server, "GET", "/api/session", headers=cookie))["name"] == "reader"


async def test_the_ledger_still_undoes_replays_and_remembers(answers, server, vault):
    agent = Vault(server, "first-name", vault.root, answers["tokens"]["agent"])
    before = vault.snapshot()
    replayed = await agent.post("/tool", {"Idempotency-Key": "once"}, **answers["key"])
    assert only_fields_of(answers["keyed"], replayed.json) == answers["keyed"]
    assert vault.snapshot() == before

    assert (await vault.post("/undo", id=answers["deletion"])).status == 200
    assert "to be brought back" in vault.read("people/dennis.md")
    proposed = await agent.tool("propose", name="ken", type="person", content="Seen again.")
    assert "Not a contact." in proposed["text"]
    assert (await vault.post("/inbox/accept", file="barbara"))["path"] == "people/barbara.md"


async def test_the_trash_the_channel_and_the_failed_run_can_be_used(answers, server, vault, model):
    assert (await server.post("/api/vaults/restore", id="gone")).status == 200
    assert (
        "Only in the trash"
        in (await server.get("/api/vaults/gone/note?path=people/edsger.md"))["content"]
    )

    model.script(calls(append("grace", "Has a new boat.")), says())
    assert (await server.post(f"/api/runs/{answers['failedRun']}/retry")).status == 200
    assert "Has a new boat." in vault.read("people/grace.md")

    assert (await server.post("/api/vaults/sync", id="notes", direction="both")).status == 200
    remote = server.settings.roots[0] / "remote.git"
    assert vault.git("rev-parse", "HEAD") in vault.git("ls-remote", str(remote))
