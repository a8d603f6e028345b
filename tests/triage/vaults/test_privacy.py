"""The owner sees what is hidden from agents, and changes it."""

import json

import pytest

from tests.triage.vaults.vaults import note

FILES = {
    "Journal/monday.md": "A kestrel at dawn.",
    "daily/tuesday.md": "A heron at noon.",
    "work/2026-12-30.md": "An osprey at dusk.",
    "work/plan.md": "A plover at night.",
    "work/pay.md": note(body="A curlew.", private="true"),
}


@pytest.fixture
async def home(server):
    return await server.create_vault("home", FILES)


async def seen(agent):
    birds = ("kestrel", "heron", "osprey", "plover", "curlew")
    replies = {bird: await agent.tool("search", query=bird) for bird in birds}
    return {bird for bird, reply in replies.items() if ".md" in reply["text"]}


async def test_the_owner_is_told_what_is_hidden_and_why(home):
    privacy = await home.get("/privacy")
    assert sorted(privacy["hidden"]) == ["Journal", "daily", "work/2026-12-30.md", "work/pay.md"]
    assert "Journal" in privacy["summary"]
    assert all(group["why"] for group in privacy["hiddenGroups"])
    [finding] = [
        each for each in (await home.get("/doctor"))["findings"] if each["kind"] == "hidden"
    ]
    assert sorted(case["paths"][0] for case in finding["cases"]) == sorted(privacy["hidden"])


async def test_one_request_changes_what_agents_see_and_one_undo_takes_it_back(home):
    agent, before = await home.as_role("agent"), home.read("vault.json")
    assert await seen(agent) == {"plover"}
    done = await home.post("/privacy", allow=["Journal/", "daily"], hide="work/plan")
    assert await seen(agent) == {"kestrel", "heron"}
    assert done["hidden"] == ["work/2026-12-30.md", "work/pay.md", "work/plan.md"]
    assert (done["warnings"], done["committed"]) == ([], True)
    assert (await home.post("/undo", id=done["id"])).status == 200
    assert (await seen(agent), home.read("vault.json")) == ({"plover"}, before)


async def test_allowing_a_hidden_folder_again_does_not_open_its_daily_notes(home):
    agent = await home.as_role("agent")
    await home.post("/privacy", hide="work")
    assert await seen(agent) == set()
    (await home.post("/privacy", allow="work/plan.md")).refused(409, "conflict")
    assert (await home.post("/privacy", allow="WORK"))["allowed"] == []
    assert await seen(agent) == {"plover"}


async def test_a_change_that_cannot_work_is_refused_or_warned_of(home):
    before = home.read("vault.json")
    assert "private" in (await home.post("/privacy", allow="work/pay")).refused(409, "conflict")
    (await home.post("/privacy", hide="../out")).refused(400, "outside_vault")
    for body in ({}, {"allow": "vault.json"}, {"hide": "a", "allow": "A/"}, {"hide": [7]}):
        (await home.post("/privacy", **body)).refused(400, "invalid")
    for role in ("editor", "reader", "agent"):
        other = await home.as_role(role)
        (await other.post("/privacy", allow="Journal")).refused(403, "forbidden")
    (await other.get("/privacy")).refused(403, "forbidden")
    assert home.read("vault.json") == before
    assert "Jurnal" in (await home.post("/privacy", hide="Jurnal"))["warnings"][0]
    home.write("vault.json", "{,}")
    (await home.post("/privacy", hide="work")).refused(409, "conflict")


async def test_the_rest_of_vault_json_stays_as_it_was_typed(home):
    typed = '\ufeff{\r\n\t"note to self": [1,   2],\r\n\t"inboxDir":"in"\r\n}\r\n'
    home.write("vault.json", typed)
    await home.post("/privacy", allow="Journal")
    added = ',\r\n\t"agentAllowed": [\r\n\t\t"Journal"\r\n\t]'
    assert home.read("vault.json") == typed.replace('"in"', f'"in"{added}')


async def test_while_vault_json_is_malformed_agents_keep_all_its_last_good_settings(server, capsys):
    settings = {"inboxDir": "review", "appendSection": "Seen", "types": {"boat": {"folder": "b"}}}
    files = {"vault.json": json.dumps(settings), "b/tern.md": note("boat")}
    vault = await server.create_vault("v", files)
    agent = await vault.as_role("agent")
    vault.write("vault.json", json.dumps(settings)[:-1] + ",}")
    assert await agent.propose("gull", "boat") == "review/gull.md"
    await agent.tool("append_log", note="tern", entry="Painted")
    assert "## Seen" in vault.read("b/tern.md")
    assert len((await vault.get("/inbox"))["proposals"]) == 1
    assert "vault.json is not valid JSON" in capsys.readouterr().out
