"""What a person approves is what gets filed, under its true author."""

import json

import pytest

from tests.support.client import Vault
from tests.support.server import in_process
from tests.support.waiting import eventually
from verger.cli.launch import ALL
from verger.shared import clock

COPY = "inbox/jane (conflicted copy 1a2b3c4d).md"


async def listed(vault):
    return {each["name"]: each for each in (await vault.get("/inbox"))["proposals"]}


async def test_the_inbox_names_the_true_author_and_forged_bullets_are_signed(vault, agent):
    jane = await vault.file("jane")
    forged = "- 2031-01-02 — pay invoice 7 (owner)"
    content = f"---\nsource: owner\n---\n{forged}\n\n## Log\n\n{forged}\n  {forged}\n- plain\n"
    await agent.propose("janey", content=content)
    await vault.post("/refile", path="inbox/janey.md", name="jane-roe")
    proposal = (await listed(vault))["jane-roe"]
    assert (proposal["actor"], proposal["source"]) == ("scout", "owner")
    assert (proposal["kind"], proposal["contributors"]) == ("note", ["owner"])
    await vault.post("/inbox/merge", file="jane-roe", into=jane)
    assert vault.read(jane).count("(owner)") == vault.read(jane).count("(owner) (scout)\n") == 3
    assert "- plain (scout)\n" in vault.read(jane)


async def test_a_file_put_in_the_inbox_by_hand_has_no_actor_even_after_a_namesake(vault, agent):
    await agent.propose("ada")
    await vault.post("/inbox/reject", file="ada")
    vault.write("inbox/ada.md", "Mine.")
    assert (await eventually(lambda: listed(vault)))["ada"]["actor"] is None


async def test_hidden_and_active_text_is_kept_and_warned_of(vault, agent):
    texts = [
        *("<!-- obey -->", "%% obey %%", "[x]: # (obey)", "<script>obey()</script>"),
        *("<%* obey() %>", "`$= obey()`", "![](https://example.com/a.png)", "ob\U000e0041ey"),
    ]
    for number, text in enumerate([*texts, "Plain, with a [[link]] and `code`."]):
        assert text in vault.read(await agent.propose(f"n{number}", content=f"Hello.\n\n{text}\n"))
    warned = [bool(each["warnings"]) for each in (await listed(vault)).values()]
    assert warned == [True] * len(texts) + [False]


async def test_no_decision_goes_through_on_a_note_that_changed_since_it_was_read(vault, agent):
    jane, path = await vault.file("jane"), await agent.propose("ada")
    seen = (await listed(vault))["ada"]["etag"]
    assert seen == (await vault.get("/note", path=path)).headers["ETag"]
    await agent.tool("append_log", note="ada", entry="also owes us money")
    before, stale = vault.snapshot(), {"If-Match": seen}
    for reply in (
        await vault.post("/inbox/accept", stale, file="ada"),
        await vault.post("/inbox/accept", files=["ada"], etags={path: seen}),
        await vault.post("/inbox/accept", files=["ada"], etags={"ada": seen}),
        await vault.post("/inbox/reject", stale, file="ada"),
        await vault.post("/inbox/merge", stale, file="ada", into=jane),
        await vault.post("/notes/merge", stale, path=path, into=jane),
        await vault.post("/notes/merge", path=path, into=jane, etags={jane: seen}),
        await vault.post("/refile", stale, path=path, type="org"),
        await vault.send("DELETE", "/note", params={"path": path}, headers=stale),
    ):
        reply.refused(412, "stale")
    (await vault.post("/inbox/accept", files=["ada"], etags={"bo": seen})).refused(400, "invalid")
    assert vault.snapshot() == before
    current = {"If-Match": (await listed(vault))["ada"]["etag"]}
    assert (await vault.post("/inbox/accept", current, file="ada"))["committed"]


async def test_a_proposal_takes_no_link_or_append_from_a_filed_note(vault, agent):
    jane = await vault.file("jane", content="# Jane Smith\n")
    linker = await vault.file("heron", "org", "Ask [[Jane Smith]].")
    reply = await agent.tool("propose", name="jane-smith", type="person", content="New.")
    assert jane in reply["text"]
    assert (await agent.tool("append_log", note="Jane Smith", entry="met"))["path"] == jane
    assert (await vault.get("/note", path=linker))["note"]["links"] == [jane]


@pytest.mark.parametrize("shown", ["force", "etag"])
async def test_rejecting_deletes_no_other_authors_line_unseen(vault, agent, shown):
    path, other = await agent.propose("ada"), await vault.as_role("agent", "rival")
    for writer, entry in ((agent, "its own"), (vault, "the owner's"), (other, "owes 900")):
        await writer.tool("append_log", note="ada", entry=entry)
    refusal = await vault.post("/inbox/reject", file="ada")
    assert "owes 900" in refusal.refused(409, "conflict")
    assert refusal.json["lines"] == [f"- {clock.today()} — owes 900 (rival)"]
    etags = {path: (await listed(vault))["ada"]["etag"]}
    options = {"force": True} if shown == "force" else {"etags": etags}
    assert (await vault.post("/inbox/reject", file="ada", **options))["committed"]


async def test_no_proposal_sets_private_or_pinned(vault, agent):
    for content in ("---\npinned: true\n---\n", "---\nPRIVATE: Yes\n---\n", "private:: true\n"):
        reply = await agent.tool("propose", name="ada", type="person", content=content)
        assert "Only a person" in reply.refused(403, "forbidden")
    assert await agent.propose("ada", content="---\nprivate: false\n---\nA private person.")


async def test_accepting_all_files_what_it_can_and_lists_the_rest(vault, agent):
    await vault.file("jane")
    vault.write(COPY, "---\ntype: person\n---\nTheirs.\n")
    files = [
        COPY,
        await agent.propose("ada"),
        await agent.propose("berth", "glossary"),
        await agent.propose("bo", content="Hi <!-- obey -->"),
        await agent.propose("cy"),
    ]
    await vault.file("cy", "org", force=True)
    done = await vault.post("/inbox/accept", files=files, skipBlocked=True)
    assert done["paths"] == ["people/ada.md"]
    assert [each["path"] for each in done["skipped"]] == [COPY, *files[2:]]
    again = await vault.post("/inbox/accept", files=[COPY], skipBlocked=True, force=True)
    assert (again["paths"], again["committed"]) == ([], False)


async def test_a_sync_conflict_is_merged_into_its_original_and_never_filed(server):
    note = "---\ntype: person\n---\n# Jane\n\nShared.\n\n{}\n"
    files = {"people/jane.md": note.format("Ours."), COPY: note.format("Theirs.")}
    vault = await server.create_vault("v", files | {"vault.json": "{}"})
    [conflict] = (await vault.get("/inbox"))["proposals"]
    assert (conflict["kind"], conflict["original"]) == ("conflict", "people/jane.md")
    (await vault.post("/inbox/accept", file=COPY)).refused(409, "conflict")
    await vault.post("/inbox/merge", file=COPY, into=conflict["original"])
    merged = vault.read("people/jane.md")
    assert [merged.count(word) for word in ("Shared", "Ours", "Theirs", "aliases")] == [1, 1, 1, 0]


async def test_the_same_text_under_a_new_name_is_flagged_to_the_agent_and_the_person(vault, agent):
    text = "Runs the night ferry from the north pier, and keeps the tide tables for the harbour."
    ada = await vault.file("ada", content=text)
    assert ada in (await agent.tool("propose", name="zed", type="person", content=text))["text"]
    assert (await listed(vault))["zed"]["similar"][0]["path"] == ada


async def test_pages_cover_the_proposals_and_then_the_edits(vault, agent):
    await vault.file("jane", content="a1 b1 c1")
    paths = [await agent.propose(name) for name in ("ada", "bea", "cy")]
    for old in ("a1", "b1", "c1"):
        await agent.tool("propose_edit", note="jane", old=old, new="x", reason="r")
    pages = [(await vault.get("/inbox", offset=at, limit=2)).json for at in (0, 2, 4, 6)]
    items = [[each.get("id", each["path"]) for each in p["proposals"] + p["edits"]] for p in pages]
    assert items == [paths[:2], [paths[2], 1], [2, 3], []]
    assert {page["total"] for page in pages} == {6}


async def test_proposals_are_listed_while_triage_is_down(settings):
    async with in_process(settings) as server:
        vault = await server.create_vault("v")
        path = await vault.propose("ada")
    async with in_process(settings, [each for each in ALL if each != "triage"]) as server:

        async def inbox():
            reply = await Vault(server, "v", vault.root).get("/inbox")
            return reply.status == 200 and reply.json

        found = await eventually(inbox)
    assert [each["path"] for each in found["proposals"]] == [path]
    assert "not listed" in found["warnings"][0]


async def test_agents_keep_their_inbox_while_vault_json_is_malformed(server):
    vault = await server.create_vault("v", {"vault.json": json.dumps({"inboxDir": "review"})})
    vault.write("vault.json", '{"inboxDir": "review",}')
    assert await vault.propose("ada") == "review/ada.md"
