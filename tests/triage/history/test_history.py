import pytest

from verger.shared import limits


@pytest.fixture
async def path(vault, agent):
    """A note that an agent proposed and added to, and a person accepted and renamed."""
    await agent.propose("jane")
    await vault.post("/inbox/accept", file="jane")
    await agent.tool("append_log", note="jane", entry="called")
    await vault.file("heron", "org")
    return (await vault.post("/refile", path="people/jane.md", name="Jane Doe"))["path"]


async def test_history_follows_a_note_across_its_moves_newest_first(vault, path):
    versions = (await vault.get("/history", path=path))["versions"]
    assert [(version["operation"], version["actor"]) for version in versions] == [
        ("refile", "owner"),
        ("append", "scout"),
        ("accept", "owner"),
        ("propose", "scout"),
    ]
    page = await vault.get("/history", path=path, before=versions[1]["id"], limit=1)
    assert page["versions"] == versions[2:3]


async def test_a_diff_shows_what_a_version_changed_even_as_the_note_moved(vault, path):
    refile, append, accept, _ = (await vault.get("/history", path=path))["versions"]

    async def diff(version):
        [file] = (await vault.get("/diff", id=version["id"]))["files"]
        return [line for line in file["diff"].splitlines() if line[0] in "+-"]

    assert await diff(refile) == ["--- people/jane.md", f"+++ {path}", "+aliases: [jane]"]
    assert f"+{append['detail']}" in await diff(append)
    assert await diff(accept) == ["--- inbox/jane.md", "+++ people/jane.md"]


@pytest.mark.parametrize(
    ("filters", "operations"),
    [
        ({"actor": "scout"}, ["append", "propose"]),
        ({"operation": "create"}, ["create"]),
        ({"path": "orgs/heron.md"}, ["create"]),
        ({"actor": "owner", "path": "people/jane-doe.md"}, ["refile", "accept"]),
        ({"since": "2000-01-01", "limit": 2}, ["refile", "create"]),
        ({"since": "2999-01-01T00:00:00Z"}, []),
        ({"until": "2000-01-01"}, []),
        ({"actor": "' OR 1=1 --"}, []),
    ],
)
async def test_activity_is_filtered_by_actor_time_and_note(vault, path, filters, operations):
    entries = (await vault.get("/activity", **filters))["entries"]
    assert [entry["operation"] for entry in entries] == operations


async def test_provenance_leads_from_actors_to_notes_as_they_are_now(vault, agent, path):
    await agent.propose("spam")
    await vault.post("/inbox/reject", file="spam")
    edges = (await vault.get("/provenance"))["edges"]
    assert {(edge["actor"], edge["path"], edge["writes"]) for edge in edges} == {
        ("scout", path, 2),
        ("owner", path, 2),
        ("owner", "orgs/heron.md", 1),
    }


async def test_provenance_stops_at_its_limit_and_says_so(vault, path, monkeypatch):
    monkeypatch.setattr(limits, "PROVENANCE_NOTES", 1)
    found = await vault.get("/provenance")
    assert {edge["path"] for edge in found["edges"]} == {path}
    assert found["truncated"]


async def test_provenance_follows_a_merge_and_forgets_what_was_rejected_or_undone(vault, agent):
    into = await vault.file("jane")
    await agent.propose("j-doe")
    await vault.post("/inbox/merge", file="j-doe", into=into)
    await agent.propose("spam")
    await vault.post("/inbox/reject", file="spam")
    await agent.propose("spam")
    deleted = await vault.send("DELETE", "/note", params={"path": into})
    await vault.post("/undo", id=deleted["id"])
    edges = (await vault.get("/provenance"))["edges"]
    assert {(edge["actor"], edge["path"], edge["writes"]) for edge in edges} == {
        ("owner", into, 2),
        ("scout", into, 1),
        ("scout", "inbox/spam.md", 1),
    }


async def test_until_a_day_includes_that_day(vault, path):
    [newest] = (await vault.get("/activity", limit=1))["entries"]
    assert newest in (await vault.get("/activity", until=newest["time"][:10]))["entries"]


async def test_a_diff_can_be_narrowed_to_one_note_by_its_old_or_new_path(vault):
    for name in ("ada", "bea"):
        await vault.propose(name)
    id = (await vault.post("/inbox/accept", files=["ada", "bea"]))["id"]
    for path in ("inbox/bea.md", "people/bea.md"):
        files = (await vault.get("/diff", id=id, path=path))["files"]
        assert [file["path"] for file in files] == ["people/bea.md"]
