"""Every way of hiding a note, crossed with every operation that shows or moves its text."""

import json

import pytest

from tests.support.client import write_files
from verger.shared.messages.agents import FindMentions
from verger.shared.messages.base import Call

SETTINGS = {"agentForbidden": ["daily", "Board", "**/pay-*", "people/hr-link.md", "vault.json"]}
SYMLINKS = {
    "daily": "logbook",
    "people/hr-link.md": "../staff/review.md",
    "people/shortcut.md": "../board/plan.md",
    "open-door": "board",
}
# For each way: the path that callers use, and the file behind it if that is another.
HIDDEN = {
    "forbidden folder, in another case": ("board/minutes.md", None),
    "forbidden pattern": ("people/pay-scale.md", None),
    "forbidden folder that is a symlink": ("daily/monday.md", "logbook/monday.md"),
    "target of a forbidden symlink to a folder": ("logbook/tuesday.md", None),
    "target of a forbidden symlink to a file": ("staff/review.md", None),
    "symlink to a forbidden file": ("people/shortcut.md", "board/plan.md"),
    "symlink to a forbidden folder": ("open-door/budget.md", "board/budget.md"),
    "folder with a private name": ("Work/05 - Journal/mood.md", None),
    "Obsidian's daily folder": ("Days/standup.md", None),
    "named by a date": ("people/2031-01-04.md", None),
    "marked private": ("people/marked.md", None),
    "marked private in the body": ("people/inline.md", None),
    "marked private in a broken block": ("people/broken.md", None),
    "imported conversation": ("chats/advice.md", None),
    "conflict copy of a hidden note": ("logbook/friday (conflicted copy 1).md", None),
}
# These lines hide a note wherever it lies.
MARKS = {
    "people/marked.md": "private: Yes\n---\n",
    "people/inline.md": "---\nprivate:: true\n",
    "people/broken.md": "tags: [open\nprivate: true\n---\n",
    "chats/advice.md": "source: chatgpt-export\n---\n",
}
PATHS = [path for path, _ in HIDDEN.values()]
CONFLICT_COPY = "people/ada (conflicted copy 1).md"
ADA = "people/ada.md"
MCP_SEARCH = {"name": "search", "arguments": {"query": "owes money"}}


def name_of(path):
    return path.rpartition("/")[2].removesuffix(".md")


def secret_note(path):
    """No call holds the word "hush", so a reply can only have it from such a note."""
    head = "---\ntype: person\n" + MARKS.get(path, "---\n")
    return f"{head}\n# Hush\n\nOwes [[ada]] hush money for {name_of(path)}.\n"


@pytest.fixture
async def vault(server, tmp_path):
    root = tmp_path / "folders/notes"
    files = {real or path: secret_note(path) for path, real in HIDDEN.values()}
    links = " ".join(f"[[{name_of(path)}]]" for path in PATHS)
    files |= {ADA: f"---\ntype: person\n---\n{links}\n", CONFLICT_COPY: secret_note(ADA)}
    files[".obsidian/daily-notes.json"] = '{"folder": "Days"}'
    write_files(root, files | {"vault.json": json.dumps(SETTINGS)})
    for link, target in SYMLINKS.items():
        (root / link).symlink_to(target)
    return await server.create_vault("notes", {})


@pytest.fixture
async def agent(vault):
    return await vault.as_role("agent", "scout")


async def assert_nothing_shows(agent):
    replies = [
        await agent.get("/prompt"),
        await agent.tool("read", note=ADA),
        await agent.tool("links", note=ADA),
        *[await agent.tool("search", query=query) for query in ("owes money", "type:person")],
        *[await agent.tool("recall", query=query) for query in ("who owes money?", "changed:7d")],
        await agent.post("/mcp", jsonrpc="2.0", id=1, method="tools/call", params=MCP_SEARCH),
    ]
    mentions = await agent.server.bus.ask(FindMentions(agent.id, "Hush, Minutes, Monday"), Call())
    shown = json.dumps([reply.json for reply in replies]) + str(mentions)
    assert "hush" not in shown.lower()
    assert not [path for path in (*PATHS, CONFLICT_COPY) if path in shown]


async def test_no_list_that_an_agent_gets_holds_a_hidden_note(vault, agent):
    assert len(await vault.search("hush")) >= len(HIDDEN)
    await assert_nothing_shows(agent)


@pytest.mark.parametrize(
    ("command", "arguments"),
    [
        ("read", {}),
        ("links", {}),
        ("append_log", {"entry": "met"}),
        ("propose_edit", {"old": "Owes ada", "new": "x", "reason": "r"}),
    ],
)
async def test_a_hidden_note_is_refused_exactly_as_an_absent_one(agent, command, arguments):
    absent = (await agent.tool(command, note="zzz", **arguments)).refused(404, "not_found")
    before = agent.snapshot()
    for path in (*PATHS, CONFLICT_COPY):
        for note in (path, name_of(path)):
            refusal = (await agent.tool(command, note=note, **arguments)).refused(404, "not_found")
            assert refusal.replace(f" Did you mean {ADA}?", "") == absent, note
    assert agent.snapshot() == before


async def test_a_proposal_with_a_hidden_notes_name_learns_nothing_of_it(agent):
    for name in ("minutes", "monday", "tuesday", "review", "shortcut", "budget"):
        reply = await agent.tool("propose", name=name, type="org", content=f"See [[{name}]].")
        assert reply["text"] == f"Proposed inbox/{name}.md. A person will review it."


async def test_a_hidden_note_is_not_merged_into_one_that_agents_read(vault, agent):
    before = vault.snapshot()
    for path in PATHS:
        reply = await vault.post("/notes/merge", path=path, into=ADA)
        assert "would see its text" in reply.refused(409, "conflict"), path
    assert vault.snapshot() == before
    await assert_nothing_shows(agent)


async def test_a_refile_that_would_show_a_hidden_note_warns(vault):
    for path in set(PATHS) - MARKS.keys():
        reply = await vault.post("/refile", path=path, type="lesson", name="shown", dryRun=True)
        assert "they can read it as 'lessons/shown.md'" in reply["warnings"][0], path


async def test_a_note_that_is_marked_stays_hidden_when_it_is_refiled(vault, agent):
    for number, path in enumerate(MARKS):
        reply = await vault.post("/refile", path=path, type="lesson", name=f"moved-{number}")
        assert reply.status == 200 or reply.refused(409, "uneditable")
    await assert_nothing_shows(agent)


async def test_a_proposal_retires_no_hidden_note(vault, agent):
    links = json.dumps([f"[[{name_of(path)}]]" for path in PATHS])
    await agent.propose("heir", content=f"---\nsupersedes: {links}\n---\n")
    assert (await vault.get("/inbox"))["proposals"][0]["retires"] == []


async def test_a_vault_merge_keeps_hidden_notes_hidden_or_is_refused(server, vault):
    target = await server.create_vault("target", {ADA: "# Ada\n"})
    before = target.snapshot()
    reply = await server.post(
        "/api/vaults/merge", sources=["notes"], target="target", copyRecords=True
    )
    reply.refused(409, "conflict")
    assert target.snapshot() == before
    await assert_nothing_shows(await target.as_role("agent", "scout"))
