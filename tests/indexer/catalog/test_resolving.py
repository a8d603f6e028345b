from verger.shared.messages.base import Call
from verger.shared.messages.peer import FindNote

FILES = {
    "systems/internet.md": "---\naliases: [TCP/IP]\n---\n# The protocol suite\n",
    "meetings/2027-01-04-kickoff.md": "# First meeting\n",
    "meetings/2027-01-04-weekly.md": "",
    "meetings/2027-01-11-weekly.md": "",
    "people/jane.md": "",
    "inbox/joan.md": "",
    "daily/monday.md": "",
}
MEANT = {
    "TCP/IP": "systems/internet.md",
    "[[tcp/ip|the suite]]": "systems/internet.md",
    "The protocol suite": "systems/internet.md",
    "kickoff": "meetings/2027-01-04-kickoff.md",
    "meetings/Kickoff": "meetings/2027-01-04-kickoff.md",
    "2027-01-11 weekly": "meetings/2027-01-11-weekly.md",
    "People/Jane.md": "people/jane.md",
}


async def test_people_agents_and_triage_resolve_a_name_alike(server):
    vault = await server.create_vault("notes", FILES, git=False)
    for name, path in MEANT.items():
        assert (await vault.get("/resolve", name=name))["path"] == path
        assert (await vault.tool("read", note=name))["path"] == path
        assert (await server.bus.ask(FindNote("notes", name), Call())).path == path
    for name, status, code in [("weekly", 409, "ambiguous"), ("orgs/jane", 404, "not_found")]:
        (await vault.get("/resolve", name=name)).refused(status, code)
        (await vault.tool("read", note=name)).refused(status, code)


async def test_only_people_resolve_a_hidden_note_and_only_agents_a_filed_proposal(server):
    vault = await server.create_vault("notes", FILES, git=False)
    assert (await vault.get("/resolve", name="monday"))["path"] == "daily/monday.md"
    (await vault.tool("read", note="monday")).refused(404, "not_found")
    assert (await vault.tool("read", note="inbox/jane.md"))["path"] == "people/jane.md"
    refusal = (await vault.get("/resolve", name="inbox/jane.md")).refused(404, "not_found")
    assert "Did you mean people/jane.md" in refusal


async def test_a_folders_name_means_its_note(server):
    files = {"tides/README.md": "", "pier.md": "[[tides]]"}
    vault = await server.create_vault("notes", files, git=False)
    assert (await vault.get("/note", path="pier.md"))["note"]["links"] == ["tides/README.md"]
