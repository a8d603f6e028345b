"""What a capture leaves behind, and what can be done with it."""

import asyncio
import json

import pytest

from tests.support.client import Vault, snapshot, write_files
from tests.support.model import append, calls, fails, hangs, propose, says
from tests.support.server import in_process, make_settings
from tests.support.waiting import eventually
from verger.shared import limits
from verger.shared.messages.base import Service

JANE = "people/jane-smith.md"
TEXT = "Jane Smith introduced Omar Haddad."
BOTH = calls(append("jane-smith", "introduced Omar"), propose("omar"))
WRITTEN = [JANE, "inbox/omar.md"]


def state(vault):
    return vault.server.settings.state("capture")


async def get_run(vault, id):
    return await vault.server.get(f"/api/runs/{id}")


async def retry(vault, id):
    return await vault.server.post(f"/api/runs/{id}/retry")


async def test_a_run_shows_what_was_read_decided_and_written(vault, model):
    model.script(calls(*BOTH.calls, text="Jane has a note; Omar has none."), says())
    id = (await vault.post("/capture", text=TEXT))["run"]
    run = await get_run(vault, id)
    assert (run["status"], run["vault"], run["written"]) == ("done", "notes", WRITTEN)
    files = {path: data.decode() for path, data in snapshot(state(vault) / "runs" / id).items()}
    expected = {
        "00_plan-trace/trace.md": "Jane has a note; Omar has none.",
        "00_planning/matched-notes.md": JANE,
        "00_planning/task_list.md": TEXT,
        "01_append_log/01_append_log.md": "introduced Omar",
        "02_answer/02_answer.md": "Filed.",
        "98_dispatch/delivery_record.md": "Proposed inbox/omar.md",
        "99_summary/final_answer.md": f"Appended to {JANE}",
    }
    assert run["files"] == sorted(files) == list(expected)
    assert [path for path, words in expected.items() if words not in files[path]] == []
    (event,) = [event for event in vault.server.events if event.type == "capture.finished"]
    assert (event.vault, event.run, event.status, event.written) == ("notes", id, "done", WRITTEN)


async def test_a_runs_files_are_served_as_text_and_no_others_are(vault, model):
    model.script(says())
    id = (await vault.post("/capture", text="```\n<script>alert(1)</script>"))["run"]
    file = await vault.server.get(f"/api/runs/{id}/file", path="00_planning/task_list.md")
    assert "&lt;script&gt;alert(1)" in file["html"]
    outside = await vault.server.get(f"/api/runs/{id}/file", path=f"../../records/{id}.json")
    outside.refused(404, "not_found")
    for unknown in ("nothing", f"..%2Frecords%2F{id}", "a%00b", "x" * 900):
        (await get_run(vault, unknown)).refused(404, "not_found")


async def test_a_verbose_run_keeps_every_exchange_errors_too(vault, model):
    model.script(BOTH, fails())
    id = (await vault.post("/capture", text=TEXT, verbose=True)).json["run"]
    transcripts = snapshot(state(vault) / "runs" / id / "llm_transcripts")
    assert TEXT.encode() in transcripts["capture_1.md"]
    assert b"out of memory" in transcripts["capture_2.md"]


async def test_a_dry_run_writes_nothing_and_says_what_it_would(vault, model):
    before = vault.snapshot()
    model.script(BOTH, says())
    reply = await vault.post("/capture", text=TEXT, dryRun=True)
    assert (reply["written"], vault.snapshot()) == ([], before)
    assert reply["report"].startswith(f"Would append to {JANE}.\n  introduced Omar\nWould propose")
    files = (await get_run(vault, reply["run"]))["files"]
    assert "98_dispatch/delivery_record_dryrun.md" in files


async def test_a_failed_run_is_retried_without_doubling_its_writes(vault, model):
    model.script(BOTH, fails(), calls(append("tidal-works", "met Omar")), says())
    failed = await vault.post("/capture", text=TEXT)
    failed.refused(502, "model_failed")
    id = failed.json["run"]
    assert (await get_run(vault, id))["written"] == WRITTEN
    for _ in range(2):
        assert (await retry(vault, id))["written"] == [*WRITTEN, "orgs/tidal-works.md"]
    assert len(model.requests) == 4
    assert len(model.results) == 3
    assert vault.read(JANE).count("introduced Omar") == 1
    assert (await get_run(vault, id))["status"] == "done"


async def test_writes_whose_replies_were_lost_are_settled_by_a_retry(vault, model):
    model.script(BOTH, fails(), says())
    id = (await vault.post("/capture", text=TEXT)).json["run"]
    file = state(vault) / "records" / f"{id}.json"
    record = json.loads(file.read_text())
    for step in record["turns"][0]["steps"]:
        step["reply"] = None
    file.write_text(json.dumps(record))
    assert "Not confirmed: propose omar" in (await get_run(vault, id))["report"]
    before = vault.snapshot()
    assert (await retry(vault, id))["written"] == WRITTEN
    assert vault.snapshot() == before


async def test_a_run_cut_short_by_a_stop_shows_as_failed_and_can_be_retried(tmp_path, model):
    settings = make_settings(tmp_path, **model.settings())
    model.script(calls(propose("omar")), hangs(), says())
    async with in_process(settings) as server:
        root = (vault := await server.create_vault("notes", git=False)).root
        waiting = asyncio.create_task(vault.post("/capture", text=TEXT))
        await eventually(lambda: len(model.requests) == 2)
        assert [run["status"] for run in (await server.get("/api/runs")).json] == ["running"]
        waiting.cancel()
    async with in_process(settings) as server:
        (run,) = (await server.get("/api/runs")).json
        assert (run["status"], run["text"]) == ("failed", TEXT)
        assert (await retry(Vault(server, "notes", root), run["id"]))["written"] == WRITTEN[1:]


async def test_a_capture_and_its_retry_work_over_nats(nats_url, start, model):
    vault = await start(nats_url=nats_url)
    model.script(BOTH, fails(), says())
    failed = await vault.post("/capture", text=TEXT)
    assert (await retry(vault, failed.json["run"]))["written"] == WRITTEN


async def test_the_text_is_kept_while_the_indexer_is_down(tmp_path, model):
    settings = make_settings(tmp_path, **model.settings())
    async with in_process(settings, (Service.CAPTURE, Service.GATEWAY)) as server:
        reply = await server.post("/api/vaults/notes/capture", text=TEXT)
        reply.refused(503, "unavailable")
        run = await server.get(f"/api/runs/{reply.json['run']}")
        assert (run["status"], run["text"]) == ("failed", TEXT)


@pytest.mark.parametrize("text", ["", " \n", "x" * (limits.CAPTURE_CHARS + 1)], ids=len)
async def test_a_blank_or_overlong_text_is_refused_and_leaves_no_run(vault, text):
    assert (await vault.post("/capture", text=text)).status in (400, 413)
    assert (await vault.server.get("/api/runs")).json == []


async def test_one_idempotency_key_makes_one_run(vault, model):
    model.script(BOTH, says())
    key = {"Idempotency-Key": "once"}
    replies = await asyncio.gather(*(vault.post("/capture", key, text=TEXT) for _ in range(3)))
    replies.append(await vault.post("/capture", key, text=TEXT))
    assert len({reply.body for reply in replies}) == 1
    assert (replies[0]["written"], len(model.requests)) == (WRITTEN, 2)
    (await vault.post("/capture", key, text="Something else.")).refused(409, "conflict")


async def test_captures_wait_their_turn_and_a_full_queue_keeps_the_text(start, model, monkeypatch):
    monkeypatch.setattr(limits, "QUEUED_CAPTURES", 1)
    vault, release = await start(), asyncio.Event()
    model.default = says(after=release)
    posts = [asyncio.create_task(vault.post("/capture", text=f"Text {n}")) for n in range(4)]
    (refused,), waiting = await asyncio.wait(posts, return_when=asyncio.FIRST_COMPLETED)
    refused.result().refused(429, "limit_reached")
    await eventually(lambda: len(model.requests) == limits.CAPTURES_AT_ONCE)
    release.set()
    assert [reply.status for reply in await asyncio.gather(*waiting)] == [200] * 3
    assert (await retry(vault, refused.result().json["run"])).status == 200


async def test_secrets_stay_out_of_the_run_directory_but_not_out_of_a_retry(start, model):
    secret, key = "ghp_" + "a1" * 12, "the-models-own-key"
    vault, text = await start(model_key=key), f"{secret} is Jane Smith's token."
    model.script(fails(401, f"{key} is wrong."), calls(append("jane-smith", text)), says(secret))
    failed = await vault.post("/capture", text=text, verbose=True)
    assert (await retry(vault, failed.json["run"]))["written"] == []
    assert "API key" in model.results[0]
    assert text in model.requests[-1]["messages"][1]["content"]
    shown = repr(snapshot(state(vault) / "runs")) + failed.body.decode()
    assert "a1a1" not in shown
    assert key not in shown


async def test_cleaning_removes_only_runs_whose_text_was_filed(vault, model):
    model.script(BOTH, says(), fails(), says("Nothing to do."))
    ids = [(await vault.post("/capture", text=TEXT)).json["run"] for _ in range(3)]
    assert [run["id"] for run in (await vault.server.get("/api/runs")).json] == ids[::-1]
    runs = state(vault) / "runs"
    write_files(runs, {"data/roll.md": "mine"})
    assert (await vault.server.post("/api/runs/clean", olderThanDays=1))["removed"] == []
    cleaned = await vault.server.post("/api/runs/clean")
    assert cleaned["removed"] == ids[:1]
    kept = {*ids[1:], "data"}
    assert {warning.split()[0] for warning in cleaned["warnings"]} == kept
    assert {entry.name for entry in runs.iterdir()} == kept
    assert (await vault.server.post("/api/runs/clean", discard=[ids[1]]))["removed"] == [ids[1]]


async def test_a_run_that_filed_nothing_begins_afresh_on_a_retry(vault, model):
    model.script(calls(propose("Omar!")), says(), BOTH, says())
    id = (await vault.post("/capture", text=TEXT))["run"]
    assert (await retry(vault, id))["written"] == WRITTEN
    assert len(model.results) == 2


async def test_a_retry_sends_no_note_that_was_hidden_meanwhile(vault, model):
    read = {"command": "read", "note": "tidal-works"}
    model.script(calls(read, {"command": "search", "query": "works"}), BOTH, fails(), says())
    id = (await vault.post("/capture", text=TEXT)).json["run"]
    assert all("A boatyard" in result for result in model.results[:2])
    vault.write("orgs/tidal-works.md", "---\nprivate: true\n---\n# Tidal Works\n\nA boatyard.\n")
    assert (await retry(vault, id))["written"] == WRITTEN
    assert "A boatyard" not in json.dumps(model.requests[-1])


async def test_a_record_of_version_1_becomes_version_2_when_it_is_retried(vault, model):
    model.script(fails(), BOTH, says())
    id = (await vault.post("/capture", text=TEXT)).json["run"]
    file = state(vault) / "records" / f"{id}.json"
    record = json.loads(file.read_text())
    assert record["version"] == 2
    file.write_text(json.dumps(record | {"version": 1}))
    assert (await retry(vault, id))["written"] == WRITTEN
    assert json.loads(file.read_text())["version"] == 2


async def test_a_newer_record_is_refused_and_never_cleaned(vault, model):
    model.script(BOTH, says())
    id = (await vault.post("/capture", text=TEXT))["run"]
    (state(vault) / "records" / f"{id}.json").write_text('{"version": 99}')
    assert "Upgrade" in (await get_run(vault, id)).refused(503, "unavailable")
    assert (await vault.server.post("/api/runs/clean"))["removed"] == []


async def test_a_vaults_runs_follow_its_rename_and_not_its_old_id(start):
    vault = await start(model="")
    server, run = vault.server, (await vault.post("/capture", text="Mine."))["run"]
    await server.post("/api/vaults/rename", **{"from": "notes", "to": "renamed"})
    assert [each["id"] for each in (await server.get("/api/runs", vault="renamed")).json] == [run]
    await server.post("/api/vaults/delete", id="renamed", confirm=True, force=True)
    await server.create_vault("notes", git=False)
    assert (await server.get("/api/runs", vault="notes")).json == []


async def test_an_editors_capture_is_signed_for_them_whoever_retries_it(vault, model):
    editor = await vault.as_role("editor", "alice")
    model.script(fails(), calls(append("jane-smith", "rang")), says())
    run = (await editor.post("/capture", text="Jane rang.")).json["run"]
    await vault.server.post(f"/api/runs/{run}/retry")
    assert "rang (capture for alice)" in vault.read("people/jane-smith.md")
    assert (await vault.get("/activity"))["entries"][0]["actor"] == "capture for alice"
    await editor.post("/undo", run=run)
    assert "rang" not in vault.read("people/jane-smith.md")


async def test_a_model_without_a_server_is_named_with_its_problem(start):
    vault = await start(model_url="")
    found = await vault.server.get("/api/model")
    assert found["name"] == vault.server.settings.model
    assert "No model server is set" in found["problem"]
