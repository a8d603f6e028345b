"""A text that contradicts a note, and a text that no model reads."""

import json

import pytest

from tests.support.client import Client
from tests.support.model import calls, says

TIDAL = "orgs/tidal-works.md"
TEXT = "Tidal Works has become a marina."
EDIT = {"old": "A boatyard.", "new": "A marina."}
REPLIES = {
    "tools": [
        calls({"command": "propose_edit", "note": "tidal-works", "reason": "Said so."} | EDIT),
        says(),
    ],
    "single": [says(json.dumps({"notes": [], "corrections": [EDIT, {"old": "No.", "new": "x"}]}))],
}


@pytest.mark.parametrize("mode", REPLIES)
async def test_a_contradiction_becomes_an_edit_that_waits_for_a_person(start, model, mode):
    vault = await start("openai", mode)
    before = vault.snapshot()
    model.script(*REPLIES[mode] * 2)
    preview = await vault.post("/capture", text=TEXT, dryRun=True)
    assert preview["report"].startswith(f"Would propose an edit to {TIDAL}.")
    assert (await vault.get("/inbox"))["edits"] == []
    reply = await vault.post("/capture", text=TEXT)
    assert reply["report"] == f"Proposed an edit to {TIDAL}.\n  A boatyard. → A marina."
    (edit,) = (await vault.get("/inbox"))["edits"]
    assert (edit["path"], edit["actor"], vault.snapshot()) == (TIDAL, "capture", before)
    await vault.post("/inbox/accept", edit=edit["id"])
    assert "A marina." in vault.read(TIDAL)
    asked = json.dumps(model.requests[0])
    assert ('"enum": ["A boatyard."]' if mode == "single" else "contradicts") in asked


async def test_with_no_model_the_text_becomes_a_proposal_that_a_person_files(start):
    vault = await start(model="", model_url="")
    texts = ["Jane Smith", "---\nprivate: true\n---\nTwo\n\nlines", "港口 ☃", "?", "?"]
    texts.append("long " * 6000 + "text")
    for text in texts:
        reply = await vault.post("/capture", text=text)
        (path,) = reply["written"]
        assert "No model is set" in reply["report"]
        assert f"\n\n{text}\n" in vault.read(path)
        assert (await vault.server.get(f"/api/runs/{reply['run']}"))["status"] == "done"
        assert (await vault.post("/inbox/accept", file=path, folder="lessons")).status == 200


async def test_with_no_model_a_text_is_proposed_without_its_key(start):
    vault = await start(model="")
    for key in ("ghp_" + "a1B2c3D4e5" * 4, "sk_live_" + "a1B2c3D4e5" * 3):
        reply = await vault.post("/capture", text=f"Use {key} to deploy.")
        (path,) = reply["written"]
        assert vault.read(path).endswith("\nUse [redacted] to deploy.\n")
        assert "a1b2" not in (path + vault.read(path)).lower()
        assert "left out" in reply["report"]


@pytest.mark.parametrize("mode", REPLIES)
async def test_the_model_is_shown_a_note_that_the_text_concerns_but_does_not_name(
    start, model, mode
):
    vault = await start("openai", mode)
    about = "Moving the billing database to Postgres. The cutover is on 3 March."
    await vault.file("Apollo", "project", about)
    model.default = says('{"notes": []}')
    await vault.post("/capture", text="The billing database cutover slipped to 10 April.")
    assert "apollo" in model.requests[0]["messages"][-1]["content"]


async def test_an_editor_captures_and_sees_runs_only_in_their_own_vault(start):
    vault = await start(model="")
    other, editor = await vault.server.create_vault("other"), await vault.as_role("editor")
    owners = (await other.post("/capture", text="Not for the editor."))["run"]
    own = (await editor.post("/capture", text="Mine."))["run"]
    client = Client(vault.http, vault.server.url, editor.token)
    (await client.post("/api/vaults/other/capture", text="Hi.")).refused(403, "forbidden")
    assert [run["id"] for run in (await client.get("/api/runs")).json] == [own]
    for reply in (
        await client.get(f"/api/runs/{owners}"),
        await client.get(f"/api/runs/{owners}/file", path="00_planning/task_list.md"),
        await client.post(f"/api/runs/{owners}/retry"),
    ):
        reply.refused(404, "not_found")
    (await client.post("/api/runs/clean")).refused(403, "forbidden")
