import pytest

from tests.support.waiting import eventually


@pytest.mark.parametrize("file", ["ada-byron", "ada-byron.md", "inbox/ada-byron.md", "Ada Byron"])
async def test_accepting_moves_the_same_bytes_and_commits(vault, file):
    content = vault.read(await vault.propose("ada-byron"))
    reply = await vault.post("/inbox/accept", file=file)
    assert vault.read(reply["path"]) == content
    assert not (vault.root / "inbox/ada-byron.md").exists()
    assert vault.git("log", "-1", "--format=%H %B") == f"{reply['commit']} vault: accept ada-byron"
    assert vault.git("status", "--porcelain") == vault.git("fsck", "--no-dangling") == ""


async def test_an_accept_is_announced_in_order(server, vault):
    await vault.propose("ada")
    await vault.post("/inbox/accept", file="ada")

    def ours():
        return [event.type for event in server.events if event.type not in ("fs.changed", "resync")]

    await eventually(lambda: ours().count("vault.committed") == 2)
    assert ours() == [
        *("vault.mounted", "vault.committed", "file.written", "inbox.proposed"),
        *("file.written", "inbox.accepted", "vault.committed"),
    ]


async def test_a_type_with_no_folder_needs_one_named(vault):
    await vault.propose("berth", "glossary")
    assert "no folder" in (await vault.post("/inbox/accept", file="berth")).refused(400, "invalid")
    for folder, code in {
        "../up": "outside_vault",
        "inbox/a": "invalid",
        ".git": "outside_vault",
    }.items():
        (await vault.post("/inbox/accept", file="berth", folder=folder)).refused(400, code)
    (await vault.post("/inbox/accept", file="berth", folder="vault.json")).refused(409, "conflict")
    reply = await vault.post("/inbox/accept", file="berth", folder="terms/sea")
    assert reply["path"] == "terms/sea/berth.md"


async def test_a_duplicate_is_accepted_only_by_force(vault):
    await vault.propose("ada")
    await vault.file("countess", content="---\naliases: [Ada]\n---\n", force=True)
    refusal = await vault.post("/inbox/accept", file="ada")
    refusal.refused(409, "duplicate")
    assert refusal.json["path"] == "people/countess.md"
    assert (await vault.post("/inbox/accept", file="ada", force=True))["committed"]


async def test_several_proposals_are_accepted_together_or_not_at_all(vault):
    for name in ("ada", "bea"):
        await vault.propose(name)
    before = vault.snapshot()
    (await vault.post("/inbox/accept", files=["ada", "nobody"])).refused(404, "not_found")
    assert vault.snapshot() == before
    reply = await vault.post("/inbox/accept", files=["ada", "bea"])
    assert reply["paths"] == ["people/ada.md", "people/bea.md"]
    assert vault.git("log", "-1", "--format=%s") == "vault: accept 2 proposals"


async def test_rejecting_an_uncommitted_proposal_makes_an_empty_commit(vault):
    for _ in range(2):
        path = await vault.propose("ada")
        assert (await vault.post("/inbox/reject", file="ada"))["committed"]
        assert not (vault.root / path).exists()
    assert vault.git("log", "-2", "--format=%s", "--name-only").count("vault: reject ada") == 2


async def test_only_a_proposal_can_be_rejected(vault):
    path = await vault.file("ada")
    for file, code in {path: "invalid", f"inbox/../{path}": "outside_vault"}.items():
        (await vault.post("/inbox/reject", file=file)).refused(400, code)
    (await vault.post("/inbox/reject")).refused(400, "invalid")
    assert (vault.root / path).exists()


async def test_an_agent_hears_why_a_name_was_rejected(vault, agent):
    await agent.propose("ada")
    await vault.post("/inbox/reject", files=["ada"], reason="She is a\nship.")
    again = await agent.tool("propose", name="ada", type="org", content="")
    assert "rejected this name before: She is a ship." in again["text"]


async def test_a_proposal_answers_to_its_name_without_the_date_unless_two_do(vault):
    paths = [await vault.propose(f"2031-02-0{day}-retro", "meeting") for day in (1, 2)]
    refusal = await vault.post("/inbox/reject", file="retro")
    refusal.refused(409, "ambiguous")
    assert refusal.json["paths"] == paths
    await vault.post("/inbox/reject", file="2031-02-01-retro")
    (await vault.post("/inbox/accept", file="2031-02-01-retro")).refused(404, "not_found")
    assert (await vault.post("/inbox/accept", file="retro"))[
        "path"
    ] == "meetings/2031-02-02-retro.md"


async def test_a_note_put_in_the_inbox_by_hand_answers_to_any_spelling(vault):
    vault.write("inbox/Zoe\u0308 Marsh.md", "---\ntype: person\n---\n")
    await eventually(lambda: vault.search("marsh"))
    assert (await vault.post("/inbox/accept", file="zo\u00eb-marsh"))["committed"]


async def test_accepting_names_the_relative_links_that_the_move_breaks(vault):
    await vault.file("heron", "org")
    vault.write("inbox/map.png", "")
    await vault.propose("bea")
    await vault.propose("quay", "org")
    links = "![](map.png) [q](quay.md) [b](bea.md) [h](../orgs/heron.md) [[heron]] [g](gone.md)"
    await vault.propose("ada", content=links)
    reply = await vault.post("/inbox/accept", files=["ada", "bea", "quay"])
    assert vault.read("people/ada.md").endswith(links)
    assert reply["warnings"] == [
        "Relative links no longer lead to their files: "
        "map.png in people/ada.md (write ../inbox/map.png), "
        "quay.md in people/ada.md (write ../orgs/quay.md)."
    ]
