"""Accepting a note that supersedes another."""

import json

import pytest

OLD = "decisions/2031-01-02-use-kafka.md"


def superseding(*names):
    return f"---\nsupersedes: {json.dumps([f'[[{name}]]' for name in names])}\n---\nInstead."


async def test_the_inbox_shows_what_will_be_retired_and_accepting_sets_its_status(vault, agent):
    await vault.file("2031-01-02-use-kafka", "decision", "---\nstatus: accepted\n---\nKafka.")
    system, person = await vault.file("broker", "system"), await vault.file("ada")
    before = vault.snapshot()
    content = superseding("2031-01-02-use-kafka", "broker", "ada", "nothing")
    path = await agent.propose("use-nats", "decision", content)
    assert (await vault.get("/inbox"))["proposals"][0]["retires"] == [OLD, system, person]
    assert "status: accepted" in vault.read(OLD)

    done = await vault.post("/inbox/accept", file=path)

    assert done["retired"] == [OLD, system]
    assert "status: superseded\n" in vault.read(OLD)
    assert "status: deprecated\n" in vault.read(system)
    assert vault.read(person).encode() == before[person]
    assert OLD in vault.git("show", "--format=", "--name-only")
    await vault.post("/undo", id=done["id"])
    assert vault.read(OLD).encode() == before[OLD]


@pytest.mark.parametrize(
    ("folder", "old"), [("daily", "systems/broker.md"), (None, "daily/broker.md")]
)
async def test_no_status_is_set_by_a_hidden_note_or_on_one(server, folder, old):
    text = "---\ntype: system\nstatus: active\n---\n"
    vault = await server.create_vault("v", {old: text, "vault.json": "{}"})
    await vault.propose("bus", "system", superseding("broker"))
    assert (await vault.post("/inbox/accept", file="bus", folder=folder))["path"]
    assert vault.read(old) == text


async def test_an_edit_or_a_merge_that_adds_supersedes_retires_too(vault, agent):
    olds = [await vault.file(name, "system") for name in ("kafka", "rabbit")]
    await vault.file("nats", "system", "---\nowner: ops\n---\n")
    await vault.file("redis", "system")
    new = 'owner: ops\nsupersedes: "[[kafka]]"'
    await agent.tool("propose_edit", note="nats", old="owner: ops", new=new, reason="Replaced.")
    [edit] = (await vault.get("/inbox"))["edits"]
    assert (
        edit["retires"]
        == (await vault.post("/inbox/accept", edit=edit["id"]))["retired"]
        == olds[:1]
    )
    await agent.propose("streams", "system", superseding("rabbit"))
    assert (await vault.post("/inbox/merge", file="streams", into="redis"))["retired"] == olds[1:]


async def test_an_agent_can_name_the_note_that_it_supersedes_without_its_date(vault, agent):
    old = "decisions/2020-01-01-use-x.md"
    vault.write(old, "---\ntype: decision\ndate: 2020-01-01\nstatus: accepted\n---\nWe go.")
    await vault.get("/note", path=old)
    content = '---\nsupersedes: "[[use-x]]"\n---\nWe stay.'
    await agent.tool("propose", name="use-y", type="decision", content=content)
    assert (await vault.post("/inbox/accept", file="use-y"))["retired"] == [old]
