import pytest

from tests.support.client import write_files
from tests.support.model import append, calls, says

ANALYST = """\
---
name: analyst
description: Keeps clients current.
vault: notes            # the one it may read
tools: [shell]
---
Write like a ship's log.
"""


def define(vault, **files):
    write_files(vault.server.settings.agents, {f"{name}.md": files[name] for name in files})


@pytest.mark.parametrize("text", [ANALYST, "\ufeff" + ANALYST.replace("\n", "\r\n")], ids=len)
async def test_an_agent_adds_its_prompt_and_signs_its_writes(vault, model, text):
    define(vault, any_file_name=text)
    model.script(calls(append("jane-smith", "hailed")), says())
    await vault.post("/capture", text="Jane called.", agent="analyst")
    assert "hailed (analyst)" in vault.read("people/jane-smith.md")
    assert "Write like a ship's log." in model.requests[0]["messages"][0]["content"]
    assert [tool["function"]["name"] for tool in model.requests[0]["tools"]] == ["vault"]


async def test_agents_are_listed_and_an_unreadable_one_hides_no_other(vault, model):
    define(vault, analyst=ANALYST, poet="Rhyme.", latin=b"caf\xe9")
    assert (await vault.server.get("/api/agents")).json == [
        {"name": "analyst", "description": "Keeps clients current.", "vault": "notes"},
        {"name": "latin", "description": "", "vault": None, "problem": "It is not UTF-8."},
        {"name": "poet", "description": "", "vault": None},
    ]
    assert "UTF-8" in (await vault.post("/capture", text="Hi.", agent="latin")).refused(
        400, "invalid"
    )


async def test_an_agent_gets_no_tool_and_no_index_but_for_its_own_vault(vault, model):
    await vault.server.create_vault("other", git=False)
    define(vault, poet="Rhyme.", stranger="---\nvault: other\n---\n")
    for agent in ("poet", "stranger"):
        reply = await vault.post("/capture", text="Jane called.", agent=agent)
        assert "`vault: notes`" in reply.refused(403, "forbidden")
    assert model.requests == []


async def test_an_unknown_agent_is_refused_and_the_text_waits_for_it(vault, model):
    reply = await vault.post("/capture", text="Jane called.", agent="analyst")
    assert "analyst" in reply.refused(404, "not_found")
    define(vault, analyst=ANALYST)
    model.script(says())
    assert (await vault.server.post(f"/api/runs/{reply.json['run']}/retry")).status == 200


async def test_two_definitions_of_one_name_are_refused(vault):
    define(vault, one=ANALYST, two=ANALYST)
    refusal = (await vault.post("/capture", text="Hi.", agent="analyst")).refused(409, "ambiguous")
    assert "one.md and two.md" in refusal
