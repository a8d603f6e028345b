import re
from unittest.mock import AsyncMock

import pytest

from tests.support.waiting import eventually
from verger.shared.messages.agents import FindMentions
from verger.shared.messages.base import Call
from verger.shared.messages.peer import FindNameClashes, Locate

OPEN = {
    "people/jane-smith.md": "---\ntype: person\naliases: [JS]\n---\n# Jane Smith\n"
    "Runs the ferry for [[tidal-works]], and wants a [[new pier]].",
    "orgs/tidal-works.md": "---\ntype: org\n---\nA ferry company.",
    "orgs/heron.md": "",
    "projects/heron.md": "",
    "glossary.md": "Ferry: a boat.",
}
SECRET = "---\ntype: person\naliases: [Osprey, JS]\nmood: grim\n---\nferry [[jane-smith]] zebra"


async def text(vault, command, **arguments):
    return (await vault.tool(command, **arguments))["text"]


@pytest.fixture
async def vault(server):
    return await server.create_vault("notes", OPEN, git=False)


async def test_a_note_is_read_by_name_alias_title_or_path(vault):
    for name in ["jane-smith", "js", "Jane Smith", "people/jane-smith.md", "[[JS|her]]"]:
        assert await text(vault, "read", note=name) == OPEN["people/jane-smith.md"]
    assert await text(vault, "read", note="glossary") == OPEN["glossary.md"]


async def test_a_refusal_says_what_to_do_instead(vault):
    tie = (await vault.tool("read", note="heron")).refused(409, "ambiguous")
    assert "orgs/heron.md, projects/heron.md" in tie
    assert "people/jane-smith.md" in (await vault.tool("read", note="jane-smiht")).refused(
        404, "not_found"
    )
    (await vault.tool("read", note="../heron")).refused(400, "outside_vault")
    assert "last is 1" in (await vault.tool("read", note="js", page=2)).refused(400, "invalid")


async def test_a_long_note_is_read_in_pages_that_lose_nothing(vault):
    content = "".join(f"Line {number}.\n" for number in range(3000))
    await vault.save("orgs/heron.md", content)
    pages = [await text(vault, "read", note="orgs/heron", page=page) for page in (1, 2, 3)]
    assert "page=2" in pages[0]
    assert "".join(re.sub(r"\n\[Page \d of 3.*\]$", "", page) for page in pages) == content


async def test_links_lists_both_ways_and_the_notes_worth_writing(vault):
    assert await text(vault, "links", note="JS") == (
        "people/jane-smith.md\nLinks to:\n- orgs/tidal-works.md\nBacklinks: none\n"
        "Unresolved links (notes worth writing):\n- new pier"
    )


async def test_the_prompt_fits_its_cap_and_puts_the_inbox_last(server, vault):
    await vault.propose("aaron")
    prompt = (await vault.get("/prompt"))["prompt"]
    assert "person 1, org 1" in prompt
    assert prompt.splitlines()[-1].startswith("- aaron (person, inbox)")
    many = await server.create_vault(
        "many", {f"{n}.md": "Größe " * 30 for n in range(99)}, git=False
    )
    prompt = (await many.get("/prompt"))["prompt"]
    assert 3800 < len(prompt.encode()) <= 4096
    shown = sum(line.startswith("- ") for line in prompt.splitlines())
    assert prompt.endswith(f"{99 - shown} more: use vault search to find them.")


async def test_mentions_are_found_by_whole_names_and_distinctive_parts(server, vault):
    async def mentioned(said):
        found = await server.bus.ask(FindMentions("notes", said), Call())
        return [note.name for note in found.notes]

    assert await mentioned("Jane's leaving Tidal Works") == ["tidal-works", "jane-smith"]
    assert await mentioned("") == await mentioned("The weather is fine") == []


async def test_only_links_that_no_editor_would_follow_are_respelled(server, vault):
    targets = ["JS", "Jane Smith", "Tidal-Works", "orgs/heron", "unknown"]
    located = await server.bus.ask(Locate("notes", None, targets), Call())
    assert located.targets == {"JS": "jane-smith", "Jane Smith": "jane-smith"}


async def all_that_an_agent_can_learn(server, vault):
    queries = ["ferry", "zebra", "osprey", "js", "mood:grim ferry", "type:person", "folder:daily"]
    names = ["osprey", "ospray", "js", "heron", "daily/heron.md", "DAILY/Heron", "diary", "peek"]
    replies = [await vault.tool("search", query=query, limit=3) for query in queries]
    replies += [await vault.tool(verb, note=name) for verb in ("read", "links") for name in names]
    requests = [
        FindMentions(vault.id, "Osprey and JS saw a heron in the diary"),
        *(FindNameClashes(vault.id, f"inbox/{name}.md", [], as_agent=True) for name in names),
    ]
    answers = [repr(await server.bus.ask(request, Call())) for request in requests]
    prompt = (await vault.get("/prompt"))["prompt"]
    bodies = [reply.body.decode() for reply in replies]
    return [each.replace(vault.id, "") for each in (*bodies, *answers, prompt)]


@pytest.mark.parametrize("folder", ["daily", "Daily", "journal"])
async def test_a_vault_with_forbidden_notes_looks_like_one_without(server, tmp_path, folder):
    plain = await server.create_vault("v-plain", OPEN, git=False)
    hidden = [f"{folder}/{name}.md" for name in ("heron", "diary", *range(30))]
    secrets = dict.fromkeys([*hidden, "diary.sync-conflict-20310203-101500-AAAAAAA.md"], SECRET)
    root = tmp_path / "folders/v-fenced"
    root.mkdir()
    (root / "peek.md").symlink_to(f"{folder}/diary.md")
    if folder == "journal":
        (root / "daily").symlink_to("journal")
    fenced = await server.create_vault("v-fenced", OPEN | secrets, git=False)
    assert "peek.md" in await fenced.search("peek")
    learned = await all_that_an_agent_can_learn(server, fenced)
    assert learned == await all_that_an_agent_can_learn(server, plain)


async def test_a_link_to_a_forbidden_note_is_not_listed(server):
    files = {"daily/diary.md": "", "pier.md": "[[diary]] [[daily/unwritten]]"}
    vault = await server.create_vault("notes", files, git=False)
    assert (await text(vault, "links", note="pier")).count("none") == 3


async def test_a_malformed_vault_json_keeps_the_last_guard(server):
    files = {"hr/pay.md": "zebra", "pier.md": "zebra"}
    vault = await server.create_vault("notes", files, git=False, schema={"agentForbidden": ["hr"]})
    vault.write("vault.json", "{")

    async def warnings():
        return (await vault.get("/index"))["warnings"]

    await eventually(warnings)
    found = await text(vault, "search", query="zebra")
    assert re.fullmatch(r"- pier\.md \([0-9-]{10}\): pier — zebra", found)


async def test_with_no_guard_agents_are_refused_and_people_are_not(server):
    vault = await server.create_vault("notes", {"vault.json": "{", "pier.md": "zebra"}, git=False)
    for command in ("search", "read", "links"):
        assert "mend" in (await vault.tool(command, query="none", note="pier")).refused(
            403, "forbidden"
        )
    (await vault.get("/prompt")).refused(403, "forbidden")
    assert await vault.search("zebra") == ["pier.md"]


@pytest.mark.parametrize("secret", ["okapi", "zebra"])
async def test_the_order_of_hits_does_not_tell_which_word_a_forbidden_note_holds(server, secret):
    files = {"a.md": "okapi", "b.md": "zebra", **{f"daily/{day}.md": secret for day in range(20)}}
    vault = await server.create_vault("diary", files, git=False)
    assert re.findall(r"\w+\.md", await text(vault, "search", query="okapi zebra")) == [
        "a.md",
        "b.md",
    ]


@pytest.mark.parametrize("command", ["search", "read", "links", "propose"])
async def test_what_the_owner_has_just_forbidden_is_hidden_without_the_watcher(
    server, monkeypatch, command
):
    monkeypatch.setattr("verger.indexer.vault.Watcher.watch", AsyncMock())
    files = {"orgs/heron.md": "---\ntype: org\n---\nFerries."}
    vault = await server.create_vault("unwatched", files, git=False)
    arguments = {"query": "heron", "note": "heron", "name": "heron", "type": "org", "content": ""}
    assert "orgs/heron.md" in str((await vault.tool(command, **arguments)).json)
    vault.write("vault.json", '{"agentForbidden": ["orgs"]}')
    assert "orgs/heron.md" not in str((await vault.tool(command, **arguments)).json)
