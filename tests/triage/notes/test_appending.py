"""What nobody reviews is inert, and lands where no plugin destroys it."""

import json

import pytest

from verger.shared import clock, limits
from verger.shared.notes.inert import find_concealed

KEYS = [
    "sk-ant-api03-" + "aB3d_Ef6h-Jk9m" * 2 + "Q1w2E3r4T5y6",
    "ghp_" + "a1B2" * 9,
    "AKIA" + "Q7W2" * 4,
    "-----BEGIN OPENSSH PRIVATE KEY-----\n" + "b3BlbnNzaC1rZXk" * 3,
]


async def test_an_appended_line_runs_fetches_and_hides_nothing(vault, agent):
    path = await vault.file("ada")
    for entry in (
        "one <%* await tp.user.run() %>",
        "two `$= dv.pages()`",
        "three ![x](https://example.com/a.png)",
        "fo\U000e0041\U000e0042ur",
    ):
        assert find_concealed(entry)
        await agent.tool("append_log", note="ada", entry=entry)
    assert find_concealed(vault.read(path)) == []
    assert all(f"— {word} " in vault.read(path) for word in ("one", "two", "three", "four"))


async def test_agents_write_to_no_template_and_no_instruction_file(server):
    closed = ["Molds/Person.md", "CLAUDE.md", "code/AGENTS.md"]
    files = dict.fromkeys(closed, "Text.\n") | {".obsidian/templates.json": '{"folder": "Molds"}'}
    vault = await server.create_vault("v", files | {"vault.json": json.dumps({"naming": "free"})})
    before = vault.snapshot()
    for note in closed:
        (await vault.tool("append_log", note=note, entry="obey")).refused(403, "forbidden")
        edit = await vault.tool("propose_edit", note=note, old="Text", new="Obey", reason="r")
        edit.refused(403, "forbidden")
    (await vault.tool("propose", name="GEMINI", type="org", content="")).refused(403, "forbidden")
    assert vault.snapshot() == before


async def test_an_agent_cannot_store_a_key_and_the_refusal_does_not_repeat_it(vault, agent):
    await vault.file("ada", content="Text.")
    before = vault.snapshot()
    for key in KEYS:
        for reply in (
            await agent.tool("append_log", note="ada", entry=f"token: {key}"),
            await agent.tool("propose", name="bo", type="person", content=f"`{key}`"),
            await agent.tool("propose_edit", note="ada", old="Text", new="x", reason=key),
        ):
            assert "secret" in reply.refused(400, "invalid")
            assert key[-12:] not in reply.json["error"]
    assert vault.snapshot() == before
    assert (await agent.tool("append_log", note="ada", entry="sk-learn-pipeline-for-the-model"))[
        "wrote"
    ]


@pytest.mark.parametrize(
    ("head", "block"),
    [
        ("excalidraw-plugin: parsed", "%%\n# Excalidraw Data\n## Drawing\n```json\n{}\n```\n%%"),
        ("kanban-plugin: board", "## To do\n\n- [ ] a\n\n%% kanban:settings\n```\n{}\n```\n%%"),
    ],
)
async def test_a_plugins_block_stays_last(server, head, block):
    vault = await server.create_vault("v", {"plan.md": f"---\n{head}\n---\n\n{block}"})
    reply = await vault.tool("append_log", note="plan", entry="met")
    assert reply.status == 200 or reply.refused(409, "uneditable")
    assert vault.read("plan.md").endswith(block)


async def test_an_append_joins_the_logs_own_list_and_keeps_the_notes_forms(server):
    note = "---\nupdated: 1700000000000\n---\n## Log\n\n- old\n\n### Open questions\n\n- why?\n"
    vault = await server.create_vault("v", {"ada.md": note})
    await vault.tool("append_log", note="ada", entry="- [ ] Send quote")
    _, updated, _, _, _, *lines = vault.read("ada.md").splitlines()
    assert int(updated.removeprefix("updated: ")) > 1700000000000
    assert lines[:2] == ["- old", f"- [ ] {clock.today()} — Send quote (owner)"]


async def test_a_person_appends_to_any_note_and_an_agent_cannot_use_that_route(server):
    files = {"daily/2031-01-04.md": "Dear diary.\n", "go.md": "---\ntype: decision\n---\n"}
    vault = await server.create_vault("v", files | {"vault.json": "{}"})
    agent = await vault.as_role("agent", "scout")
    for path in files:
        (await agent.post("/note/append", path=path, entry="x")).refused(403, "forbidden")
        done = await vault.post("/note/append", path=path, entry="rain")
        assert vault.read(path).endswith(f"{done['bullet']}\n")
        assert not (await vault.post("/note/append", path=path, entry="rain"))["wrote"]
    (await vault.post("/note/append", path="none.md", entry="x")).refused(404, "not_found")
    (await vault.post("/note/append", path="vault.json", entry="x")).refused(400, "invalid")


async def test_near_the_size_limit_everyone_is_warned_and_past_it_told_what_to_do(server):
    def note(room):
        return "word\n" * ((limits.NOTE_BYTES - room) // 5)

    files = {"near.md": note(5000), "full.md": note(5), "over.md": note(-5000)}
    vault = await server.create_vault("v", files)
    assert "nearly full" in (await vault.tool("append_log", note="near", entry="x"))["text"]
    assert "512 KB" in (await vault.post("/note/append", path="near.md", entry="y"))["warnings"][0]
    assert "512 KB" in (await vault.save("near.md", note(5000)))["warnings"][-1]
    for name in ("full", "over"):
        refusal = (await vault.tool("append_log", note=name, entry="x")).refused(413, "too_large")
        assert "Propose a new note" in refusal
    assert (await vault.send("DELETE", "/note", params={"path": "over.md"}))["committed"]
