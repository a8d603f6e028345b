import asyncio
import os
import re
from random import Random

import pytest

from tests.support.server import in_process
from tests.support.waiting import eventually
from verger.shared import clock, limits
from verger.shared.messages.agents import AppendLog, Propose
from verger.shared.messages.base import Call
from verger.shared.registry import Registry

NOTE = "\ufeff---\r\ntype: person\r\nupdated: {}\r\nid: '007' # x\r\n---\r\n## Log\r\n\r\n- old\r\n"


async def test_an_append_changes_only_updated_and_the_log(server):
    vault = await server.create_vault("v", {"people/ada.md": NOTE.format("2020-01-01")})
    agent = await vault.as_role("agent", "scout")
    for _ in range(2):
        reply = await agent.tool("append_log", note="Ada", entry="called\n## Facts")
        assert reply["path"] == "people/ada.md"
    bullet = f"- {clock.today()} — called ## Facts (scout)\r\n"
    assert vault.read("people/ada.md") == NOTE.format(clock.today()) + bullet
    assert vault.git("rev-list", "--count", "HEAD") == "1"


async def test_mode_and_owner_survive_an_append_and_an_accept(vault, agent):
    file = vault.root / await agent.propose("ada")
    owner = 1234 if os.geteuid() == 0 else os.geteuid()
    os.chown(file, owner, -1)
    file.chmod(0o640)
    assert (await agent.tool("append_log", note="ada", entry="called")).status == 200
    stat = (vault.root / (await vault.post("/inbox/accept", file="ada"))["path"]).stat()
    assert (stat.st_uid, stat.st_mode & 0o777) == (owner, 0o640)


async def test_a_link_by_alias_is_stored_by_file_name(vault, agent):
    await vault.file("tidal-works", "org", "---\naliases: [TW]\n---\n")
    path = await agent.propose("ada", content="At [[TW]].")
    await agent.tool("append_log", note="ada", entry="met [[TW]]")
    assert vault.read(path).count("[[tidal-works|TW]]") == 2


@pytest.mark.parametrize(
    ("note", "status", "code"),
    [
        ("choice", 403, "immutable"),
        ("glossary.md", 403, "forbidden"),
        ("daily/diary.md", 404, "not_found"),
        ("peek", 404, "not_found"),
        ("nobody", 404, "not_found"),
        ("heron", 409, "ambiguous"),
    ],
)
async def test_a_refused_append_changes_nothing(server, tmp_path, note, status, code):
    files = dict.fromkeys(("glossary.md", "daily/diary.md", "a/heron.md", "b/heron.md"), "Text")
    (tmp_path / "folders/v").mkdir(parents=True)
    (tmp_path / "folders/v/peek.md").symlink_to("daily/diary.md")
    vault = await server.create_vault("v", files | {"choice.md": "---\ntype: decision\n---\n"})
    before = vault.snapshot()
    (await vault.tool("append_log", note=note, entry="x")).refused(status, code)
    assert vault.snapshot() == before


async def test_a_note_that_is_not_utf8_is_never_rewritten(server):
    vault = await server.create_vault("v", {"cafe.md": b"caf\xe9"})
    (await vault.tool("append_log", note="cafe", entry="x")).refused(409, "uneditable")
    (await vault.tool("propose", name="cafe", type="org", content="")).refused(409, "duplicate")
    assert (vault.root / "cafe.md").read_bytes() == b"caf\xe9"


async def test_concurrent_appends_all_land_and_concurrent_proposals_make_one_note(vault, agent):
    path = await vault.file("ada")
    await asyncio.gather(*(agent.tool("append_log", note="ada", entry=f"n{n}") for n in range(20)))
    assert vault.read(path).count("(scout)") == 20
    same = {"type": "org", "content": "---\naliases: [Tide]\n---\n"}
    replies = await asyncio.gather(
        *(agent.tool("propose", name=f"t{n}", **same) for n in range(20))
    )
    assert sorted(reply.status for reply in replies) == [200] + [409] * 19


async def test_a_proposal_is_refused_with_what_to_do_instead(vault, agent):
    await vault.file("ada")
    for name, type, status, code, advice in [
        ("ada", "org", 409, "duplicate", "append_log"),
        ("Jane Smith", "person", 400, "invalid", "jane-smith"),
        ("jane", "alien", 400, "invalid", "person, org"),
    ]:
        reply = await agent.tool("propose", name=name, type=type, content="")
        assert advice in reply.refused(status, code)


async def test_a_proposal_names_its_look_alikes(vault, agent):
    await vault.file("jane-smith")
    reply = await agent.tool("propose", name="smith-jane", type="person", content="")
    assert "people/jane-smith.md" in reply["text"]


async def test_a_clash_with_a_forbidden_note_is_staged_in_silence(server):
    vault = await server.create_vault("v", {"daily/surprise.md": "Party"})
    reply = await vault.tool("propose", name="surprise", type="project", content="")
    assert reply["path"] == "inbox/surprise.md"
    assert "daily" not in reply["text"]


async def test_a_full_inbox_takes_no_more_proposals(agent, monkeypatch):
    monkeypatch.setattr(limits, "INBOX_PROPOSALS", 1)
    await agent.propose("ada")
    (await agent.tool("propose", name="bea", type="person", content="")).refused(
        429, "limit_reached"
    )


async def test_a_dry_run_names_the_path_and_writes_nothing(server, vault):
    path = await vault.file("ada")
    before = vault.snapshot()
    appended = await server.bus.ask(AppendLog("notes", "ada", "x", dry_run=True), Call())
    proposed = await server.bus.ask(Propose("notes", "bea", "org", "", dry_run=True), Call())
    assert [(r.path, r.wrote) for r in (appended, proposed)] == [
        (path, False),
        ("inbox/bea.md", False),
    ]
    assert vault.snapshot() == before


async def test_the_last_good_guard_outlives_a_malformed_vault_json_and_a_restart(settings):
    async with in_process(settings) as server:
        vault = await server.create_vault("v", {"secret/plan.md": "Plan"})
        vault.write("vault.json", '{"agentForbidden": ["secret"]}')
        await eventually(
            lambda: Registry.load(settings.registry_file).mounts["v"].guard.forbids("secret/a.md")
        )
    vault.write("vault.json", "{")
    async with in_process(settings) as server:
        reply = await server.post(
            "/api/vaults/v/tool", command="append_log", note="plan", entry="x"
        )
        reply.refused(404, "not_found")


async def test_agents_are_refused_where_vault_json_was_never_good(server):
    vault = await server.create_vault("v", {"vault.json": "{"})
    assert "vault.json" in (await vault.tool("propose", name="a", type="org", content="")).refused(
        403, "forbidden"
    )
    assert await vault.file("ada") == "people/ada.md"


async def test_a_forbidden_folder_that_is_a_symlink_closes_its_target(server, tmp_path):
    (tmp_path / "folders/v").mkdir(parents=True)
    (tmp_path / "folders/v/daily").symlink_to("journal")
    vault = await server.create_vault("v", {"journal/diary.md": "Dear diary"})
    (await vault.tool("append_log", note="journal/diary.md", entry="x")).refused(404, "not_found")


async def test_random_agent_writes_add_only_proposals_and_bullets(server):
    note = "---\ntype: {}\nupdated: " + f"{clock.today()}\n---\n# Title\n\n## Log\n\n- old\n"
    closed = {"daily/diary.md": note.format("person"), "choice.md": note.format("decision")}
    vault = await server.create_vault("v", closed | {"ada.md": note.format("person")})
    before, pick = vault.snapshot(), Random(7).choice
    names = ["ada", "diary", "choice", "../ada", "/ada.md", "vault.json", "daily/x", "港口", "bea"]
    texts = ["\n## Log", "---\n", "```", "<!--", "[[diary]]", "\r", "\0", "type: org\n", "word"]
    for _ in range(150):
        name, text = pick(names), pick(texts) + pick(texts) + pick(texts)
        arguments = {"note": name, "entry": text, "name": name, "content": text, "type": "org"}
        reply = await vault.tool(pick(["append_log", "append_log", "propose"]), **arguments)
        assert reply.status < 500
        assert b"daily/diary" not in reply.body
    after = {path: data for path, data in vault.snapshot().items() if not path.startswith("inbox/")}
    bullets = after.pop("ada.md").removeprefix(before.pop("ada.md")).decode().splitlines()
    assert after == before
    assert bullets
    assert all(re.fullmatch(rf"- {clock.today()} — .+ \(owner\)", line) for line in bullets)


async def test_a_utf_16_note_with_no_byte_order_mark_is_never_edited(server):
    text = "# Ada\n\n## Log\n".encode("utf-16-le")
    vault = await server.create_vault("wide", {"people/ada.md": text, "people/bea.md": "# Bea\n"})
    before = vault.snapshot()
    for reply in (
        await vault.tool("append_log", note="ada", entry="called"),
        await vault.post("/refile", path="people/ada.md", name="Ada King"),
        await vault.post("/notes/merge", path="people/ada.md", into="people/bea.md"),
    ):
        assert "not UTF-8" in reply.refused(409, "uneditable")
    assert vault.snapshot() == before


@pytest.mark.parametrize("unset", [0, "0", "", None])
async def test_an_optional_argument_left_blank_takes_its_default(vault, unset):
    path = await vault.file("ada")
    assert path in (await vault.tool("search", query="ada", limit=unset, type=None))["text"]
    assert (await vault.tool("read", note="ada", page=unset))["path"] == path


async def test_a_type_beside_a_query_is_a_filter(vault):
    person, org = await vault.file("ada", content="ferry"), await vault.file("tw", "org", "ferry")
    for query in ("ferry", None):
        found = (await vault.tool("search", query=query, type="person"))["text"]
        assert (person in found, org in found) == (True, False)
