"""Writing in a vault that someone already keeps in Obsidian."""

import json

import pytest

from verger.shared import clock

SETTINGS = {
    "naming": "free",
    "checkPaths": False,
    "requiredFrontmatter": [],
    "types": {
        "person": {"folder": "People"},
        "org": {"folder": "Orgs"},
        "project": {"folder": "Projects"},
        "meeting": {"folder": "Meetings", "datePrefixed": True},
    },
}
PERSON_TEMPLATE = (
    '---\ntype: person\naliases: [Person template]\ntitle: "{{title}}"\nmet: {{date}}\n'
    "email:\nstatus: draft\n---\n# <% tp.file.title %>\n\n## Facts\n<%* run() %>\n## Log\n"
)
NORDHAVN = "Orgs/Nordhavn Logistics.md"


@pytest.fixture
def mount(server):
    async def mount(files, settings=SETTINGS):
        own = {
            "vault.json": json.dumps(settings),
            ".obsidian/templates.json": '{"folder": "Molds"}',
        }
        return await server.create_vault("v", own | files)

    return mount


async def test_free_naming_keeps_a_name_as_given_less_what_a_file_or_link_cannot_hold(mount):
    vault = await mount({})
    assert await vault.file("Zoë O'Brien") == "People/Zoë O'Brien.md"
    assert await vault.file("Q3: plans? [draft] #2", "project") == "Projects/Q3 plans draft 2.md"
    assert await vault.file(".NET/C++", "project") == "Projects/NET C++.md"
    assert await vault.file("2031-02-03 Budget", "project") == "Projects/2031-02-03 Budget.md"
    assert await vault.file("Weekly Sync", "meeting") == f"Meetings/{clock.today()} Weekly Sync.md"
    assert await vault.propose("Acme Inc.", "org") == "inbox/Acme Inc..md"
    assert (await vault.post("/inbox/accept", file="Acme Inc."))["path"] == "Orgs/Acme Inc..md"
    renamed = await vault.post("/refile", path="Orgs/Acme Inc..md", name="ACME & Sons")
    assert renamed["path"] == "Orgs/ACME & Sons.md"
    (await vault.post("/notes", name="zoë o'brien", type="org")).refused(409, "duplicate")
    assert (await vault.get("/note", path="People/Zoë O'Brien.md"))["note"]["warnings"] == []


async def test_a_name_that_windows_cannot_hold_is_refused_unless_it_is_already_there(server):
    vault = await server.create_vault("v", {"Old: stuff/con.md": "Text", "vault.json": "{}"})
    ada = await vault.propose("ada")
    before = vault.snapshot()
    for reply in (
        await vault.tool("propose", name="aux", type="org", content=""),
        await vault.post("/notes", name="COM1", type="org"),
        await vault.post("/refile", path=ada, name="nul"),
        await vault.post("/refile", path="Old: stuff/con.md", folder="a/prn"),
        await vault.post("/inbox/accept", file="ada", folder="Q3: plans?"),
        await vault.post("/inbox/accept", file="ada", folder="etc./x"),
    ):
        assert "Windows" in reply.refused(400, "invalid")
    assert vault.snapshot() == before
    assert (await vault.post("/inbox/accept", file="ada", folder="Old: stuff"))[
        "committed"
    ] is False
    assert (await vault.post("/refile", path="Old: stuff/con.md", folder="new"))[
        "path"
    ] == "new/con.md"


async def test_a_new_note_starts_from_its_types_template(mount):
    vault = await mount(
        {"Molds/Contact.md": PERSON_TEMPLATE, "Molds/Org Template.md": "## Deals\n"}
    )
    today = clock.today()
    assert vault.read(await vault.file('Jo "Red": Li', content="Sails.")) == (
        f'---\ntitle: "Jo \\"Red\\": Li"\nmet: {today}\nemail:\n'
        f"type: person\nupdated: {today}\nsource: owner\n---\n\n"
        '# Jo "Red": Li\n\nSails.\n\n## Facts\n\n## Log\n'
    )
    assert vault.read(await vault.propose("Kelp", "org", "Farms.")).endswith("Farms.\n\n## Deals\n")
    own = vault.read(await vault.file("Bo", content="---\nemail: b@example.com\n---\n# Mine\n"))
    assert (own.count("email"), "met:" in own, own.endswith("---\n# Mine\n")) == (1, True, True)
    assert vault.read(await vault.file("Pier", "project")).endswith("---\n\n# Pier\n")


async def test_a_hidden_template_is_not_copied_into_a_proposal(mount):
    vault = await mount({"Molds/Person.md": "---\nprivate: true\n---\nHush.\n"})
    assert "Hush" not in vault.read(await vault.propose("Ada"))
    assert "private: true" in vault.read(await vault.file("Bea"))


async def test_changing_a_type_keeps_the_name_but_for_a_date_prefix(mount):
    vault = await mount({NORDHAVN: "---\ntype: org\n---\n", "a.md": "[[Nordhavn Logistics]]"})
    path = (await vault.post("/refile", path=NORDHAVN, type="project"))["path"]
    assert (path, vault.read("a.md")) == (
        "Projects/Nordhavn Logistics.md",
        "[[Nordhavn Logistics]]",
    )
    path = (await vault.post("/refile", path=path, type="meeting"))["path"]
    assert vault.read("a.md") == f"[[{clock.today()} Nordhavn Logistics]]"
    assert (await vault.post("/refile", path=path, type="org"))["path"] == NORDHAVN


async def test_a_rename_changes_nothing_else_in_a_note_of_the_owners_own_kind(mount):
    text = '---\ntype: "[[Books]]"\nstatus: reading\nupdated: {}\n{}---\nText\n'
    vault = await mount({"Shelf/Dune.md": text.format("2020-01-01", "")})
    await vault.post("/refile", path="Shelf/Dune.md", name="Dune (1965)")
    assert vault.read("Shelf/Dune (1965).md") == text.format(clock.today(), "aliases: [Dune]\n")


async def test_a_rename_updates_every_link_that_obsidian_would_and_no_other(mount):
    note = (
        '---\nuses: "[[{0}]]"\nalso:\n  - "[[Lang/{0}|it]]"\n---\n'
        "[[{0}#Types]] ![[{0}]] [[{0}.md]] [a](Lang/{1}.md) [[C++]] [[The language]] `[[C]]`\n"
    )
    canvas = (
        '{{\n\t"nodes":[\n\t\t{{"id":"1","type":"file","file":"Lang/{0}.md","subpath":"#Types"}},\n'
        '\t\t{{"id":"2","type":"text","text":"See \\"[[{0}]]\\"\\nand [[C++]]"}}\n\t]\n}}'
    )
    vault = await mount(
        {
            "Lang/C.md": "---\naliases: [The language]\n---\n",
            "a.md": note.format("C", "C"),
            "Map.canvas": canvas.format("C"),
        }
    )
    done = await vault.post("/refile", path="Lang/C.md", name="Ç lang")
    assert (done["rewriteLinks"], done["paths"]) == (True, ["Lang/Ç lang.md", "a.md", "Map.canvas"])
    assert vault.read("a.md") == note.format("Ç lang", "Ç%20lang")
    assert vault.read("Map.canvas") == canvas.format("Ç lang")


async def test_a_rename_that_keeps_links_counts_those_that_obsidian_will_not_follow(vault):
    path = await vault.file("pier", "project")
    linker = await vault.file("ada", content="[[pier]] and [[pier|it]]")
    done = await vault.post("/refile", path=path, name="quay")
    assert (done["rewriteLinks"], "[[pier]]" in vault.read(linker)) == (False, True)
    assert "Obsidian will not follow 2 links" in done["warnings"][0]


async def test_a_move_takes_no_link_from_a_namesake(mount):
    vault = await mount({"x/Plan.md": "", "long/way/Plan.md": "", "y/a.md": "[[Plan]]"})
    await vault.post("/refile", path="long/way/Plan.md", folder="y", force=True)
    assert vault.read("y/a.md") == "[[x/Plan]]"


async def test_what_an_agent_links_opens_in_obsidian(mount):
    vault = await mount({NORDHAVN: "---\naliases: [NL]\n---\n", "People/Bo.md": ""})
    await vault.tool("append_log", note="Bo", entry="[[nordhavn-logistics]], [[NL#Deals]]")
    links = "[[Nordhavn Logistics|nordhavn-logistics]], [[Nordhavn Logistics#Deals|NL]]"
    assert links in vault.read("People/Bo.md")


async def test_a_merge_gives_a_note_no_source(mount):
    vault = await mount({NORDHAVN: "---\ntype: org\n---\nShips.\n"})
    await (await vault.as_role("agent", "claude")).propose("NL", "org", "Trucks too.")
    await vault.post("/inbox/merge", file="NL", into=NORDHAVN)
    assert "Trucks too." in vault.read(NORDHAVN)
    assert "source" not in vault.read(NORDHAVN)
