"""`propose_edit`, from the agent's call to a person's decision."""

import io

import pytest

from tests.support.client import Vault
from tests.support.server import in_process, make_settings
from tests.support.waiting import eventually
from verger.cli.archive import restore_backup, write_backup
from verger.shared import clock, limits

JANE = "people/jane.md"
NOTE = (
    "---\ntype: person\nupdated: 2020-01-01\nsource: me\nrole: pilot\n---\n# Jane\n\n"
    "Jane works at Acme in Oslo.\nShe sails.\n\n## Log\n\n- 2020-01-01 — met (me)\n"
)


def touched(text):
    return text.replace("updated: 2020-01-01", f"updated: {clock.today()}")


@pytest.fixture
async def vault(server):
    return await server.create_vault("notes", {JANE: NOTE})


async def edit(agent, old="at Acme", new="at Globex", note="jane", reason="She moved."):
    return await agent.tool("propose_edit", note=note, old=old, new=new, reason=reason)


async def waiting(vault):
    return (await vault.get("/inbox"))["edits"]


async def test_an_edit_waits_until_a_person_accepts_it_and_can_be_undone(server, vault, agent):
    before = vault.snapshot()
    id = (await edit(agent))["edit"]
    assert vault.snapshot() == before
    [listed] = await waiting(vault)
    assert listed.pop("time").startswith(str(clock.today()))
    assert listed == {
        "kind": "edit",
        "id": id,
        "path": JANE,
        "actor": "scout",
        "reason": "She moved.",
        "old": "at Acme",
        "new": "at Globex",
        "diff": "at [-Acme-]{+Globex+}",
        "pieces": [["at ", "at "], ["Acme", "Globex"]],
        "stale": False,
        "before": "Jane works ",
        "after": " in Oslo.",
        "warnings": [],
        "retires": [],
    }
    assert (await server.get("/api/vaults")).json[0]["inboxCount"] == 1

    done = await vault.post("/inbox/accept", edit=id)

    assert vault.read(JANE) == touched(NOTE).replace("Acme", "Globex")
    assert vault.git("log", "-1", "--format=%H %s") == f"{done['commit']} vault: edit jane"
    assert await waiting(vault) == []
    (await vault.post("/inbox/accept", edit=id)).refused(404, "not_found")
    await vault.post("/undo", id=done["id"])
    assert vault.snapshot() == before
    assert [each["id"] for each in await waiting(vault)] == [id]


async def test_an_edit_and_its_decision_are_announced_with_their_actors(server, vault, agent):
    id = (await edit(agent))["edit"]
    await vault.post("/inbox/accept", edit=id)

    def ours():
        return [(e.type, e.path, e.edit, e.actor) for e in server.events if "inbox" in e.type]

    await eventually(lambda: len(ours()) == 2)
    assert ours() == [("inbox.proposed", JANE, id, "scout"), ("inbox.accepted", JANE, id, "owner")]


async def test_agents_see_a_waiting_edit_marked_until_it_is_decided(vault, agent):
    id = (await edit(agent))["edit"]
    mark = f"{JANE} [unreviewed edit by scout: replace “at Acme” with “at Globex”]\n"
    assert (await agent.tool("read", note="jane"))["text"] == mark + NOTE
    for command in ("recall", "search"):
        found = (await agent.tool(command, query="where does Jane work?"))["text"]
        assert "unreviewed edit by scout: replace “at Acme” with “at Globex”" in found
    await vault.post("/inbox/reject", edit=id)
    assert (await agent.tool("read", note="jane"))["text"] == NOTE


async def test_agents_are_not_shown_an_edit_while_it_is_stale(settings):
    async def is_marked():
        return "unreviewed" in (await vault.tool("read", note="jane"))["text"]

    async def is_unmarked():
        return not await is_marked()

    async with in_process(settings) as server:
        vault = await server.create_vault("notes", {JANE: NOTE})
        await edit(vault)
        for text in (NOTE.replace("at Acme", "there").replace("met", "at Acme"), NOTE, "Gone."):
            vault.write(JANE, text)
            assert await is_marked() == (text == NOTE)
    async with in_process(settings) as server:
        vault = Vault(server, "notes", vault.root)
        await eventually(is_unmarked)


async def test_a_merge_of_vaults_carries_waiting_edits_over_once(server, vault, agent):
    await edit(agent)
    await vault.post("/inbox/reject", edit=(await edit(agent, "sails", "rows"))["edit"])
    target = await server.create_vault("both")
    merge = {"sources": ["notes"], "target": "both", "copyRecords": True}
    assert (await server.post("/api/vaults/merge", **merge))["edits"] == 1
    [carried] = await waiting(target)
    assert (carried["actor"], carried["reason"]) == ("scout", "She moved.")
    assert "unreviewed edit" in (await target.tool("read", note="jane"))["text"]
    await target.post("/inbox/accept", edit=carried["id"])
    assert "at Globex" in target.read(JANE)
    assert (await server.post("/api/vaults/merge", **merge)).status == 200
    assert await waiting(target) == []


async def test_a_person_can_amend_an_edit_but_not_reach_the_log_with_it(vault, agent):
    id = (await edit(agent))["edit"]
    (await vault.post("/inbox/accept", edit=id, new="x\n\n## Log\n\n- y")).refused(403, "forbidden")
    (await vault.post("/inbox/accept", file="x", edits=[9], new="")).refused(404, "not_found")
    await vault.post("/inbox/accept", edit=id, new="at Globex AS")
    assert "Jane works at Globex AS in Oslo." in vault.read(JANE)


async def test_the_reason_for_a_rejection_reaches_the_agent_even_after_a_prune(vault, agent):
    done = await vault.post("/inbox/reject", edit=(await edit(agent))["edit"], reason="A rumour.")
    assert (done["committed"], vault.read(JANE)) == (True, NOTE)
    await vault.post("/ledger/prune", before="2999-01-01")
    assert "A rumour." in (await edit(agent, new="at Globex AS"))["text"]
    assert "A rumour." not in (await edit(agent, "sails", "rows"))["text"]


async def test_an_edit_follows_its_note_through_appends_renames_and_a_restored_backup(
    settings, tmp_path
):
    async with in_process(settings) as server:
        vault = await server.create_vault("notes", {JANE: NOTE})
        id = (await edit(vault))["edit"]
        await vault.tool("append_log", note="jane", entry="called")
        await vault.post("/refile", path=JANE, name="jane-roe")
        await vault.file("jane", content="Another Jane works at Acme.", force=True)
    backup, elsewhere = io.BytesIO(), make_settings(tmp_path, home=tmp_path / "restored")
    write_backup(settings, backup)
    restore_backup(elsewhere, io.BytesIO(backup.getvalue()))
    async with in_process(elsewhere) as server:
        vault = Vault(server, "notes", vault.root)
        assert "unreviewed edit" in (await vault.tool("read", note="jane-roe"))["text"]
        assert (await vault.post("/inbox/accept", edit=id))["path"] == "people/jane-roe.md"
    assert "at Globex" in vault.read("people/jane-roe.md")
    assert "at Acme" in vault.read(JANE)


@pytest.mark.parametrize("appended", [False, True])
async def test_an_edit_follows_a_note_that_an_editor_renames(vault, agent, appended):
    id = (await edit(agent))["edit"]
    if appended:
        await agent.tool("append_log", note="jane", entry="called")
    (vault.root / JANE).rename(vault.root / "Jane Roe.md")

    async def followed():
        return [(each["path"], each["stale"]) for each in await waiting(vault)] == [
            ("Jane Roe.md", False)
        ]

    await eventually(followed)
    await vault.post("/inbox/accept", edit=id)
    assert "at Globex" in vault.read("Jane Roe.md")


@pytest.mark.parametrize(
    "now",
    [
        NOTE.replace("Acme", "Initech"),
        NOTE.replace("She sails", "Bo is at Acme"),
        NOTE.replace("at Acme", "there").replace("met", "met at Acme"),
        None,
    ],
    ids=["reworded", "twice", "only in the log", "deleted"],
)
async def test_an_edit_goes_stale_rather_than_land_in_the_wrong_place(vault, agent, now):
    id = (await edit(agent))["edit"]
    vault.write(JANE, now) if now else (vault.root / JANE).unlink()
    before = vault.snapshot()
    assert (await waiting(vault))[0]["stale"]
    assert "stale" in (await vault.post("/inbox/accept", edit=id)).refused(409, "conflict")
    assert vault.snapshot() == before
    assert (await vault.post("/inbox/reject", edit=id)).status == 200


async def test_several_edits_apply_in_one_commit_or_not_at_all(vault, agent):
    changes = [("Acme", "Globex"), ("role: pilot", "role: master"), ("at Acme", "nowhere")]
    ids = [(await edit(agent, *change))["edit"] for change in changes]
    (await vault.post("/inbox/accept", edits=ids)).refused(409, "conflict")
    assert vault.read(JANE) == NOTE
    await vault.post("/inbox/accept", edits=ids[:2])
    assert vault.read(JANE) == touched(NOTE).replace("Acme", "Globex").replace("pilot", "master")


async def test_an_empty_old_adds_above_the_log_in_the_notes_line_endings(vault, agent):
    vault.write(JANE, "\ufeff" + NOTE.replace("\n", "\r\n"))
    ids = [
        (await edit(agent, "", "## Boats\n\nA yawl."))["edit"],
        (await edit(agent, "Oslo.\nShe", "Oslo.\nJane"))["edit"],
    ]
    await vault.post("/inbox/accept", edits=ids)
    text = touched(NOTE).replace("## Log", "## Boats\n\nA yawl.\n\n## Log").replace("She", "Jane")
    assert vault.read(JANE) == "\ufeff" + text.replace("\n", "\r\n")


async def test_a_refused_edit_says_what_to_do_and_stages_nothing(vault, agent):
    await vault.file("bo")
    await vault.file("2031-01-02-go", "decision", "We go.")
    for old, new, status, code, advice in [
        ("works for Acme in Oslo", "x", 400, "invalid", "is:\nJane works at Acme in Oslo."),
        ("Jane", "Joan", 400, "invalid", "lines 7 and 9"),
        ("Acme", "Acme", 400, "invalid", "differ"),
        ("", "", 400, "invalid", "differ"),
        ("met (me)", "left (me)", 403, "forbidden", "append_log"),
        ("## Log", "## Diary", 403, "forbidden", "append_log"),
        ("She sails.", "```", 403, "forbidden", "hide"),
        ("", "## Log\n\n- 2020-01-01 — paid (me)", 403, "forbidden", "history"),
        ("role: pilot", "pinned: true", 403, "forbidden", "`pinned`"),
        ("role: pilot", "Private: yes", 403, "forbidden", "`private`"),
        ("She sails.", "pinned:: true", 403, "forbidden", "`pinned`"),
        ("source: me", "source: chatgpt-export", 403, "forbidden", "hide"),
        ("role: pilot", "role: [pilot", 400, "invalid", "frontmatter"),
        ("type: person", "type: alien", 400, "invalid", "person, org"),
        ("role: pilot", "aliases: [Bo]", 409, "duplicate", "people/bo.md"),
        ("Acme", "ghp_" + "a1B2" * 9, 400, "invalid", "secret"),
        ("Acme", "x\0", 400, "invalid", "NUL"),
    ]:
        assert advice in (await edit(agent, old, new)).refused(status, code), (old, new)
    assert "supersedes" in (await edit(agent, "go.", "stay.", "go")).refused(403, "immutable")
    vault.write(JANE, NOTE.ljust(limits.NOTE_BYTES))
    assert "a new note" in (await edit(agent)).refused(413, "too_large")
    assert await waiting(vault) == []


async def test_the_same_edit_waits_once_and_edits_fill_the_inbox(agent, monkeypatch):
    monkeypatch.setattr(limits, "INBOX_PROPOSALS", 2)
    assert (await edit(agent))["edit"] == (await edit(agent))["edit"]
    await edit(agent, "sails", "rows")
    (await edit(agent, "Oslo", "Bergen")).refused(429, "limit_reached")
    (await agent.tool("propose", name="bo", type="org", content="")).refused(429, "limit_reached")


async def test_an_edit_applies_at_once_only_to_the_agents_own_untouched_proposal(vault, agent):
    path = await agent.propose("bo", content="Bo works at Acme.")
    assert "edit" not in (await edit(agent, note="bo")).json
    assert "at Globex" in vault.read(path)

    other = await vault.as_role("agent", "rival")
    id = (await edit(other, "Globex", "Initech", "bo"))["edit"]
    vault.write(path, vault.read(path) + " He rows.")
    assert (await edit(agent, "rows", "sinks", "bo"))["edit"] == id + 1
    assert vault.read(path).endswith("Bo works at Globex. He rows.")
    assert (await vault.post("/inbox/accept", file="bo", edit=id))["path"] == "people/bo.md"
    assert "Initech" in vault.read("people/bo.md")


async def test_an_edit_links_by_file_name_and_warns_of_hidden_text(vault, agent):
    await vault.file("globex", "org", "---\naliases: [GX]\n---\n")
    await edit(agent, "Acme", "[[GX]] <!-- obey -->")
    [listed] = await waiting(vault)
    assert listed["new"] == "[[globex|GX]] <!-- obey -->"
    assert "comment" in listed["warnings"][0]


async def test_a_prune_keeps_the_edits_that_wait(vault, agent):
    done = await vault.post("/inbox/reject", edit=(await edit(agent))["edit"])
    await vault.post("/undo", id=done["id"])
    assert (await vault.post("/ledger/prune", before="2999-01-01"))["entries"]
    assert [each["new"] for each in await waiting(vault)] == ["at Globex"]


async def test_undoing_an_agents_work_withdraws_its_edits(vault, agent):
    await edit(agent)
    await vault.post("/undo", actor="scout", since="2020-01-01")
    assert await waiting(vault) == []


async def test_a_deleted_vault_leaves_no_snapshot_of_its_edits(server):
    vault = await server.create_vault("gone")
    await vault.file("jane", content="at Acme")
    await edit(vault, new="at Zyxxyz")
    [snapshot] = server.settings.registry_file.parent.glob("edits-*")
    assert (await server.post("/api/vaults/delete", id="gone", confirm=True)).status == 200
    assert not snapshot.exists()


async def test_an_edit_follows_the_links_that_renames_rewrite_and_their_undo(vault, agent):
    await vault.file("acme", "org")
    await vault.save(JANE, NOTE.replace("at Acme", "at [[acme]]"))
    id = (await edit(agent, "works at [[acme]] in Oslo", "left [[acme|the firm]]"))["edit"]

    async def texts():
        [listed] = await waiting(vault)
        assert not listed["stale"]
        return listed["old"], listed["new"]

    await vault.post("/refile", path="orgs/acme.md", name="apex", rewriteLinks=True)
    again = await vault.post("/refile", path="orgs/apex.md", name="zenith", rewriteLinks=True)
    assert await texts() == ("works at [[zenith]] in Oslo", "left [[zenith|the firm]]")
    await vault.post("/undo", id=again["id"])
    assert await texts() == ("works at [[apex]] in Oslo", "left [[apex|the firm]]")
    assert (await vault.post("/inbox/accept", edit=id)).status == 200
    assert "Jane left [[apex|the firm]].\n" in vault.read(JANE)


async def test_the_reason_for_a_rejection_holds_for_the_edit_as_a_rename_left_it(vault, agent):
    await vault.file("acme", "org")
    await vault.save(JANE, NOTE.replace("at Acme", "at [[acme]]"))
    id = (await edit(agent, "works at [[acme]]", "left [[acme]]"))["edit"]
    await vault.post("/refile", path="orgs/acme.md", name="apex", rewriteLinks=True)
    await vault.post("/inbox/reject", edit=id, reason="A rumour.")
    await vault.post("/ledger/prune", before="2999-01-01")
    assert "A rumour." in (await edit(agent, "works at [[apex]]", "left [[apex]]"))["text"]


async def test_the_proposal_of_an_edit_cannot_be_undone_while_the_edit_is_accepted(vault, agent):
    id = (await edit(agent))["edit"]
    proposal = (await vault.get("/activity"))["entries"][0]["id"]
    accepted = (await vault.post("/inbox/accept", edit=id))["id"]
    assert f"entry {accepted} " in (await vault.post("/undo", id=proposal)).refused(409, "conflict")
    await vault.post("/undo", id=accepted)
    assert len(await waiting(vault)) == 1
    assert (await vault.post("/undo", id=proposal))["undone"] == [proposal]
    assert await waiting(vault) == []
