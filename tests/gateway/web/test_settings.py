"""From no vault to a connected agent; privacy, people's tokens and importing."""

import re
import zipfile

from playwright.async_api import expect

from tests.gateway.oauth.flow import Flow
from tests.gateway.web.app import IN_BROWSER, JANE
from tests.support.client import Vault, snapshot, write_files

pytestmark = IN_BROWSER

OBSIDIAN = {
    "People/Zoë O'Brien.md": "A pilot.",
    "Journal/Monday.md": "A secret.",
    "Personal/Recipes.md": "Soup.",
    "Old.markdown": "Unread.",
}


async def test_a_first_visit_leads_from_a_folder_to_a_connected_agent(app, server):
    folder = server.settings.vaults / "Field Notes"
    write_files(folder, OBSIDIAN)
    before = snapshot(folder)
    await app.open()
    await app.button("Use my notes").click()
    await app.field("Folder").fill(str(folder))
    await expect(app.field("Name")).to_have_value("Field Notes")
    await app.press("Enter")
    for shown in ("Journal", "Old.markdown", "People/"):
        await expect(app.dialog.get_by_text(shown).first).to_be_visible()
    assert snapshot(folder) == before
    await app.page.get_by_label("Let agents see: Personal").check()
    await app.confirm("Use this folder")

    await app.button("Connect an agent").click()
    await expect(app.dialog).to_contain_text("Journal")
    await app.confirm("Show the setup")
    token = re.search(r"Bearer ([\w-]+)", await app.dialog.inner_text())[1]
    agent = Vault(server, "field-notes", folder, token)
    assert "Soup." in (await agent.tool("read", note="Recipes"))["text"]
    (await agent.tool("read", note="Monday")).refused(404, "not_found")
    await app.press("Escape")
    await expect(app.field("Get started")).to_have_count(0)


async def test_one_click_changes_what_agents_see(app, server):
    vault = await server.create_vault("harbour", OBSIDIAN)
    agent = await vault.as_role("agent")
    await app.open(tab="settings")
    await app.page.get_by_label("Let agents see: Journal").click()
    await expect(app.page.get_by_label("Hide: Journal")).to_be_visible()
    assert "A secret." in (await agent.tool("read", note="Monday"))["text"]
    await app.field("Note or folder to hide").fill("People")
    await app.press("Enter")
    await expect(app.page.get_by_label("Let agents see: People")).to_be_visible()
    (await agent.tool("read", note="Zoë O'Brien")).refused(404, "not_found")


async def test_an_editor_gets_a_token_that_expires_and_sees_no_settings(app, server, vault, agent):
    await agent.propose("ada-okafor")
    await app.open(tab="tokens")
    await app.button("New token").click()
    await app.field("Name").fill("omar")
    await app.page.get_by_label("Editor").check()
    await app.field("Expires").select_option(label="In a week")
    await app.confirm("Create token")
    token = await app.field("Token").inner_text()
    [made] = [each for each in (await server.get("/api/tokens")).json if each["name"] == "omar"]
    assert (made["role"], bool(made["expires"])) == ("editor", True)

    await app.sign_in(token)
    for tab, landmark in (("home", ".row"), ("capture", "textarea"), ("runs", ".empty")):
        await app.open(tab=tab)
        await expect(app.page.locator(landmark).first).to_be_visible()
    for name in ("Settings", "Tokens"):
        await expect(app.link(name)).to_have_count(0)
    await app.open(tab="inbox")
    await app.button("Accept").click()
    await expect(app.heading("All clear")).to_be_visible()
    assert (await vault.get("/activity"))["entries"][0]["actor"] == "omar"
    await app.open(tab="runs", run=(await vault.post("/capture", text="Hello.")).json["run"])
    await expect(app.page.locator(".captured")).to_have_text("Hello.")
    await expect(app.button("Discard…")).to_have_count(0)


async def test_an_oauth_grant_is_listed_under_tokens_and_revoked(app, vault):
    flow = await Flow.start(vault)
    tokens = await flow.tokens("read")
    await app.open(tab="tokens")
    row = app.page.get_by_role("row", name="Harbour Chat")
    await expect(row).to_contain_text("read-only agent")
    await expect(row).to_contain_text("allowed by owner")
    await app.button("Revoke", row).click()
    await app.confirm("Revoke")
    assert not await flow.works(tokens)


async def test_an_import_is_previewed_then_run_and_undone(app, vault, tmp_path):
    with zipfile.ZipFile(tmp_path / "notes.zip", "w") as archive:
        archive.writestr("Buoys.md", "Red to port.")
        archive.writestr("Lights.md", "Green to starboard.")
    before = vault.snapshot()
    await app.open(tab="settings")
    await app.button("Import…").click()
    await app.field("File").set_input_files(tmp_path / "notes.zip")
    await expect(app.dialog).to_contain_text("2 new notes")
    assert vault.snapshot() == before
    await app.confirm("Import")
    assert len(await vault.search("starboard")) == 1
    await app.confirm("Undo the import")
    assert vault.snapshot() == before


async def test_the_doctor_fits_the_schema_to_a_mounted_vault(app, server):
    files = {f"Boats/Boat {n}.md": "---\ntype: boat\n---\n" for n in range(5)}
    vault = await server.create_vault("harbour", files | {JANE: "A pilot."}, schema="standard")
    await app.open(tab="doctor")
    finding = app.page.locator(".finding", has=app.page.get_by_text("Apply these changes"))
    await finding.locator("summary").click()
    await app.button("Apply these changes").click()
    await expect(finding).to_have_count(0)
    assert "boat" in (await vault.get("/schema"))["types"]
