"""The read-only tools beside `vault`."""

import json
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.gateway.test_mcp import connected

PATH = "people/Zoë & Co #1.md"
NOTES = {
    PATH: "---\ntitle: Zoë\n---\nZoë runs the night ferry.\n",
    "long.md": "A line about the tides.\n" * 5000 + "The last line.\n",
    "Journal/monday.md": "The night ferry made me ill.\n",
}


@pytest.fixture
async def agent(server):
    return await (await server.create_vault("notes", NOTES, git=False)).as_role("agent")


async def test_the_whole_list_is_under_4_kb_and_marks_what_is_read_only(agent):
    reply = await agent.post("/mcp", jsonrpc="2.0", id=1, method="tools/list")
    tools = reply["result"]["tools"]
    assert len(json.dumps(reply.json)) < 4000
    read_only = [tool["name"] for tool in tools if tool["annotations"].get("readOnlyHint")]
    assert read_only == ["recall", "search", "fetch"]


async def test_search_gives_ids_that_fetch_takes_and_links_to_the_web_app(agent):
    proposal = await agent.propose("ferry-club", "org", "Likes the night ferry.")
    async with connected(agent) as client:
        found = await client.call_tool("search", {"query": "night ferry"})
        assert json.loads(found.content[0].text) == found.structured_content
        results = {result["id"]: result for result in found.structured_content["results"]}
        assert results.keys() == {PATH, proposal}
        assert "unreviewed" in results[proposal]["title"]
        link = urlsplit(results[PATH]["url"])
        assert f"{link.scheme}://{link.netloc}{link.path}" == f"{agent.server.url}/"
        assert parse_qs(link.query) == {"vault": ["notes"], "note": [PATH]}
        fetched = await client.call_tool("fetch", {"id": PATH})
        assert fetched.structured_content == results[PATH] | {"title": "Zoë", "text": NOTES[PATH]}
        assert (await client.call_tool("fetch", {"id": "Journal/monday.md"})).is_error
        for wrong in ({"id": 7}, {"note": PATH}):
            refusal = await client.call_tool("fetch", wrong)
            assert (refusal.is_error, "`id`" in refusal.content[0].text) == (True, True)


async def test_fetch_reaches_the_end_of_a_long_note(agent):
    async with connected(agent) as client:
        pages = [await client.call_tool("fetch", {"id": id}) for id in ("long", "long.md?page=2")]
    first, second = (page.structured_content["text"] for page in pages)
    assert "Page 1 of 2" in first
    assert "The last line." in second


async def test_recall_is_the_vault_tool_s_command_and_cannot_be_made_to_write(agent):
    before = agent.snapshot()
    arguments = {"query": "who runs the night ferry", "tokens": 300}
    write = {"command": "append_log", "note": "long", "entry": "rang"}
    async with connected(agent) as client:
        text = (await client.call_tool("recall", arguments | write)).content[0].text
    assert text == (await agent.tool("recall", **arguments))["text"]
    assert "Zoë runs the night ferry." in text
    assert agent.snapshot() == before
