"""Mounting the notes that someone already has."""

import json
import random
import re

import pytest

from tests.support.client import snapshot, write_files
from tests.triage.vaults.vaults import note

OBSIDIAN = {
    ".obsidian/templates.json": '{"folder": "Meta/Blanks"}',
    ".obsidian/daily-notes.json": '{"folder": "Days"}',
    ".obsidian/app.json": '{"userIgnoreFilters": ["Archive/"]}',
    "Meta/Blanks/Person.md": note("person", "{{title}}"),
    "Days/Monday.md": note("daily", "Slept badly."),
    "Journal/2026-12-30.md": "Saw [[Anna Claes]].",
    "People/Anna Claes.md": note("person", "At [[Kelp AG]].", status="active"),
    "People/Bo Lind.md": "No frontmatter.",
    "Archive/People/Old Friend.md": note("person"),
    "Clients/Kelp AG.md": note('"[[Clients]]"', "Seaweed."),
    "02 - Projects/Night Ferry/Plan.md": note("project", status="someday"),
    "02 - Projects/Night Ferry/Kick-off.md": note("meeting", date="last week"),
    "02 - Projects/Night Ferry/Budget.md": "Numbers.",
    "02 - Projects/Night Ferry/Risks.md": "Fog.",
    "Inbox/Read later.md": "My own.",
    "Home.md": "[[Anna Claes]]",
}
ENGINEERING = {
    "README.md": "# Docs",
    "docs/adr/0001-use-nats.md": note("decision", status="rejected", updated="2026-01-02"),
    "docs/adr/0002-use-git.md": note("decision", status="accepted", updated="2026-01-03"),
    "runbooks/restore-a-backup.md": note("runbook", updated="2026-01-03"),
    "runbooks/rotate-keys.md": note("runbook", updated="2026-01-04"),
    "inbox/try-zstd.md": "An idea.",
}
SCHEMA_FINDINGS = {"missing_keys", "unknown_types", "invalid_values", "file_names", "misfiled"}


async def warnings(vault):
    notes = (await vault.get("/index"))["notes"]
    return {each["path"]: each["warnings"] for each in notes if each["warnings"]}


async def findings(vault):
    return {each["kind"]: each for each in (await vault.get("/doctor"))["findings"]}


def folders(root):
    found = (path for path in root.rglob("*") if path.is_dir() and ".git" not in path.parts)
    return set(found)


def folder_of(schema):
    return {name: kind["folder"] for name, kind in schema["types"].items()}


async def test_an_obsidian_vault_gets_a_schema_that_describes_it(server, tmp_path):
    root = tmp_path / "folders/home"
    write_files(root, OBSIDIAN)
    before = folders(root)
    vault = await server.create_vault("home", {}, schema=None)
    schema = json.loads(vault.read("vault.json"))
    assert folders(root) == before
    assert await warnings(vault) == {}
    assert not (await findings(vault)).keys() & {*SCHEMA_FINDINGS, "schema_fit"}
    assert (schema["naming"], schema["inboxDir"]) == ("free", "Verger Inbox")
    assert schema["requiredFrontmatter"] == []
    assert folder_of(schema) == {
        "person": "People",
        "project": "02 - Projects",
        "Clients": "Clients",
        "org": "Orgs",
        "system": "Systems",
        "decision": "Decisions",
        "meeting": "Meetings",
        "lesson": "Lessons",
        "note": "Notes",
        "glossary": None,
    }
    assert schema["types"]["person"]["status"] == ["active"]
    assert (await vault.get("/inbox"))["proposals"] == []
    assert await vault.file("Zoë O'Brien") == "People/Zoë O'Brien.md"
    assert await vault.propose("Tidal Works", "org") == "Verger Inbox/Tidal Works.md"
    assert (await vault.post("/inbox/accept", file="Tidal Works"))["path"] == "Orgs/Tidal Works.md"
    assert await warnings(vault) == {}


async def test_a_vault_in_kebab_case_keeps_to_it(server):
    vault = await server.create_vault("docs", ENGINEERING, schema="auto")
    schema = json.loads(vault.read("vault.json"))
    assert await warnings(vault) == {}
    assert (schema["inboxDir"], "naming" in schema) == ("verger-inbox", False)
    assert await vault.file("Use Tantivy", "decision") == "docs/adr/use-tantivy.md"
    assert await vault.file("Add a Disk", "runbook") == "runbooks/add-a-disk.md"
    assert schema["types"]["decision"]["immutable"]


async def test_a_folder_without_notes_gets_the_standard_schema(server):
    standard = json.loads((await server.create_vault("a")).read("vault.json"))
    assert list(standard) == [
        *("name", "inboxDir", "appendSection", "agentForbidden", "requiredFrontmatter", "types")
    ]
    vault = await server.create_vault("b", {".obsidian/app.json": "{}", "a.png": ""}, schema="auto")
    assert json.loads(vault.read("vault.json")) == standard | {"name": "b"}
    assert (vault.root / "people").is_dir()


@pytest.mark.parametrize("files", [OBSIDIAN, {}, {"vault.json": "{}", "daily/a.md": "A"}])
async def test_a_dry_run_gives_the_same_reply_and_writes_nothing(server, tmp_path, files):
    root = tmp_path / "home"
    write_files(root, files)
    before = (snapshot(root), root.exists())
    preview = await server.post("/api/vaults", name="home", path=str(root), dryRun=True)
    assert (snapshot(root), root.exists()) == before
    assert not (root / ".git").exists()
    assert (await server.get("/api/vaults")).json == []
    real = await server.post("/api/vaults", name="home", path=str(root))
    assert preview.json == real.json | {"dryRun": True}
    (await server.post("/api/vaults", name="home", dryRun=True)).refused(409, "conflict")


async def test_the_reply_names_what_is_hidden_and_what_is_not_read(server, tmp_path):
    unread = {"wide.md": "A".encode("utf-16"), "old.markdown": "A", "dendron.yml": ""}
    write_files(tmp_path / "home", OBSIDIAN | unread)
    reply = await server.post("/api/vaults", name="home", path=str(tmp_path / "home"))
    assert sorted(reply["hidden"]) == ["Days", "Journal"]
    assert {each["path"] for each in reply["skipped"]} == set(unread)
    assert reply["schema"] == json.loads((tmp_path / "home/vault.json").read_text())


async def test_doctor_offers_a_mounted_vault_the_fitted_schema(server):
    files = {path: text for path, text in OBSIDIAN.items() if not path.startswith("Inbox")}
    vault = await server.create_vault("home", files)
    await vault.propose("cy")
    await vault.post("/privacy", hide="Clients")
    before = vault.read("vault.json")
    offered = [case["detail"] for case in (await findings(vault))["schema_fit"]["cases"]]
    assert "New notes of type 'person' go to People/." in offered
    assert (await vault.post("/schema/fit", dryRun=True))["changes"] == offered
    assert vault.read("vault.json") == before
    editor = await vault.as_role("editor")
    (await editor.post("/schema/fit")).refused(403, "forbidden")

    done = await vault.post("/schema/fit")
    assert done["committed"]
    assert await warnings(vault) == {}
    assert "Clients" in done["schema"]["agentForbidden"]
    assert len((await vault.get("/inbox"))["proposals"]) == 1
    assert (await vault.post("/schema/fit"))["changes"] == []
    assert (await vault.post("/undo", id=done["id"])).status == 200
    assert vault.read("vault.json") == before


async def test_no_note_of_a_random_vault_breaks_its_fitted_schema(server):
    pick = random.Random(14).choice
    places = ["", "People/", "people/old/", "inbox/", "Journal/", "日本語/", "Notes/", "a b/c#d/"]
    types = [None, "person", "Person", "meeting", "decision", "glossary", "[a, b]", "🙂", "inbox"]
    for number in range(8):
        files = {
            f"{pick(places)}{pick(['Note ', 'note-', '2026-01-02-n'])}{index}.md": note(
                pick(types),
                status=pick([None, "active", "Done", "[x, y]"]),
                date=pick([None, "2026-01-02", "soon"]),
                updated=pick(["2026-01-02", None if number % 2 else "2026-01-03"]),
            )
            for index in range(pick([1, 3, 30]))
        }
        vault = await server.create_vault(f"v{number}", files, schema="auto", git=False)
        assert await warnings(vault) == {}, files
        assert (await vault.get("/inbox"))["proposals"] == []
        assert (await vault.post("/schema/fit"))["changes"] == []


async def test_what_only_hidden_notes_use_stays_out_of_the_schema(server):
    files = {
        "People/Anna.md": note("person"),
        "Journal/Session.md": note("therapy", status="relapse"),
        "Private/Affair.md": note("person", status="lover"),
        "Customers/Clinic.md": note("org", private="true"),
        "Divorce/Plan.md": note("project", private="true"),
    }
    vault = await server.create_vault("home", files, schema="auto")
    assert (await vault.post("/schema/fit"))["changes"] == []
    shown = vault.read("vault.json") + vault.read("vault-conventions.md")
    assert not re.findall("therapy|relapse|lover|Customers|Divorce", shown)
    assert await warnings(vault) == {}
    assert not (await findings(vault)).keys() & SCHEMA_FINDINGS

    await vault.post("/privacy", allow="Journal")
    assert "therapy" in (await vault.post("/schema/fit"))["schema"]["types"]


async def test_a_standard_type_takes_a_folder_that_holds_it_under_another_name(server):
    files = {
        "1.2 Contacts/Anna.md": "A",
        "🏢 Clients/Kelp.md": "K",
        "Work/03_Projects/Ferry.md": "F",
        "Services/Haircut.md": note("offer"),
    }
    schema = json.loads((await server.create_vault("v", files, schema="auto")).read("vault.json"))
    chosen = [folder_of(schema)[type] for type in ("person", "org", "project", "system")]
    assert chosen == ["1.2 Contacts", "🏢 Clients", "Work/03_Projects", "Systems"]


async def test_fitting_takes_the_proposals_out_of_the_owners_own_inbox(server):
    mine = note("person", "See [[inbox/cy]].", updated="2026-01-02", source="me")
    vault = await server.create_vault("home", {"inbox/mine.md": mine, "inbox/idea.md": "Hm."})
    await vault.propose("cy")
    cases = (await findings(vault))["own_notes_in_inbox"]["cases"]
    assert [case["paths"] for case in cases] == [["inbox/idea.md"], ["inbox/mine.md"]]
    [before] = (each for each in (await vault.get("/inbox"))["proposals"] if each["actor"])

    done = await vault.post("/schema/fit")
    [after] = (await vault.get("/inbox"))["proposals"]
    assert (after["path"], after["actor"]) == ("verger-inbox/cy.md", before["actor"])
    assert "[[verger-inbox/cy]]" in vault.read("inbox/mine.md")
    assert "verger-inbox/" in vault.read("vault-conventions.md")
    assert done["schema"]["types"]["person"]["folder"] == "people"
    assert "own_notes_in_inbox" not in await findings(vault)
    assert (await vault.post("/undo", id=done["id"])).status == 200
    assert len((await vault.get("/inbox"))["proposals"]) == 3


async def test_fitting_files_no_proposal_that_came_with_a_clone(server):
    theirs = note("person", updated="2026-01-02", source="claude")
    files = {"vault.json": "{}", "inbox/cy.md": theirs, "inbox/idea.md": "Hm."}
    vault = await server.create_vault("clone", files)
    await vault.post("/schema/fit")
    [proposal] = (await vault.get("/inbox"))["proposals"]
    assert proposal["path"] == "verger-inbox/cy.md"
