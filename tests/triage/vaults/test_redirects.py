import pytest

from tests.gateway.callers import following
from tests.support.client import Vault
from tests.support.server import in_process
from tests.support.waiting import eventually
from tests.triage.vaults.vaults import alias, listed, notes, rename, unalias
from verger.shared.errors import VergerError
from verger.shared.registry import Registry


@pytest.fixture
async def abc(server):
    return [await server.create_vault(id, git=False) for id in "abc"]


async def test_the_list_is_a_bare_array_that_shows_each_redirect(server, abc):
    await abc[1].file("ada")
    assert {info["aliasOf"] for info in (await server.get("/api/vaults")).json} == {None}
    assert (await alias(server, "a", "b")).json == {"ok": True, "from": "a", "to": "b"}
    keys = ("id", "displayName", "aliasOf", "recordCount")
    assert [[info[key] for key in keys] for info in (await listed(server)).values()] == [
        ["a", "a", "b", 0],
        ["b", "b", None, 1],
        ["c", "c", None, 0],
    ]


async def test_notes_the_tool_mcp_and_events_follow_a_chain_of_redirects(server, abc):
    a, _, c = abc
    await alias(server, "a", "b")
    await alias(server, "b", "c")
    await eventually(lambda: sum(event.type == "vault.updated" for event in server.events) == 4)
    async with following(server, vault="a") as stream:
        await stream.frame()
        await a.file("ada", content="Keeps the ferry.")
        while (event := await stream.next())["type"] != "file.written":
            pass
    assert (event["vault"], event["path"]) == ("c", "people/ada.md")
    await a.propose("bea")
    append = {"command": "append_log", "note": "ada", "entry": "rang twice"}
    call = {"method": "tools/call", "params": {"name": "vault", "arguments": append}}
    await a.post("/mcp", jsonrpc="2.0", id=1, **call)
    assert "rang twice" in c.read("people/ada.md")
    assert await a.search("ferry") == ["people/ada.md"]
    assert (notes(a), notes(c)) == (set(), {"people/ada.md", "inbox/bea.md"})


async def test_a_token_does_not_follow_a_redirect_to_another_vault(server, abc):
    reader = await abc[0].as_role("reader")
    await alias(server, "a", "b")
    (await reader.get("/index")).refused(403, "forbidden")
    await unalias(server, "a")
    assert (await reader.get("/index")).status == 200


@pytest.mark.parametrize(
    "body",
    [
        {"from": "a"},
        {"to": "a"},
        {"from": "a", "to": "a"},
        {"from": "a", "to": "../b"},
        {"from": "a", "to": "nowhere"},
        {"from": "nowhere", "to": "a"},
        {"from": "A", "to": "b"},
    ],
)
async def test_a_redirect_needs_two_different_known_ids(server, abc, body):
    (await server.post("/api/vaults/alias", **body)).refused(400, "invalid")
    assert Registry.load(server.settings.registry_file).redirects == {}


async def test_a_cycle_is_refused(server, abc):
    await alias(server, "a", "b")
    await alias(server, "b", "c")
    assert "cycle" in (await alias(server, "c", "a")).refused(400, "invalid")
    assert (await listed(server))["c"]["aliasOf"] is None


def test_a_cycle_in_a_registry_edited_by_hand_is_named():
    with pytest.raises(VergerError, match='Alias cycle detected at vault id "a"'):
        Registry(1, {}, {"a": "b", "b": "a"}).canonical("a")


async def test_a_redirect_is_looked_up_as_spelled(server, abc):
    await alias(server, "a", "b")
    (await Vault(server, "A", "").get("/index")).refused(404, "not_found")


async def test_a_bare_redirect_may_be_either_end_and_its_removal_strands_no_id(server, abc):
    await rename(server, "a", "new")
    await alias(server, "b", "a")
    await alias(server, "a", "c")
    await unalias(server, "a")
    assert Registry.load(server.settings.registry_file).redirects == {"b": "c"}


async def test_removing_a_redirect_gives_the_vault_its_id_back(server, abc):
    await alias(server, "a", "b")
    assert (await unalias(server, "a"))["ok"]
    await abc[0].file("ada")
    assert (notes(abc[0]), (await listed(server))["a"]["aliasOf"]) == ({"people/ada.md"}, None)
    (await unalias(server, "a")).refused(404, "not_found")


async def test_redirects_outlive_a_restart(settings):
    async with in_process(settings) as server:
        for id in "ab":
            await server.create_vault(id)
        await alias(server, "a", "b")
    async with in_process(settings) as server:
        assert (await listed(server))["a"]["aliasOf"] == "b"
