"""Making and managing vaults, tokens, and the doctor's report."""

import asyncio
import json

from playwright.async_api import expect

from tests.gateway.web.app import IN_BROWSER, JANE, NOTES, note
from tests.support.client import Client, git

pytestmark = IN_BROWSER


def row(app, id):
    return app.page.locator(f'[data-vault-id="{id}"]')


async def act(app, id, action):
    await row(app, id).locator(f'button[data-vault-action="{action}"]').click()
    await expect(app.page.locator("#modal-vault-action")).to_be_visible()


def schema_in(folder):
    return json.loads((folder / "vault.json").read_text())


async def test_the_first_vault_is_made_from_the_empty_state(app, server):
    await app.open()
    await app.button("+ New vault…").click()
    await app.field("Name").fill("Field Notes")
    folder = server.settings.vaults / "field-notes"
    await expect(app.field("Folder")).to_have_value(str(folder))
    await app.page.get_by_label("Minimal").check()
    await app.confirm("Create vault")
    await expect(app.page.get_by_text("No notes yet")).to_be_visible()
    assert list(schema_in(folder)["types"]) == ["note"]
    assert git(folder, "rev-list", "--count", "HEAD") == "1"


async def test_a_new_vault_copies_a_schema_and_its_warning_is_dismissed(app, server, tmp_path):
    first = await server.create_vault("memos", schema="memo", git=False)
    (tmp_path / "code").mkdir()
    git(tmp_path / "code", "init")
    await app.open(tab="notes")
    await app.button("+ New vault…").click()
    await app.field("Name").fill("a")
    await expect(app.field("Folder")).to_have_value(str(first.root.with_name("a")))
    await app.field("Folder").fill(str(tmp_path / "code/kept"))
    await app.field("Name").fill("nested")
    await app.page.get_by_label("Copy another vault").check()
    await app.confirm("Create vault")
    assert schema_in(tmp_path / "code/kept") == schema_in(first.root) | {"name": "nested"}

    warning = app.page.get_by_text("inside the repository")
    await expect(warning).to_have_count(1)
    await app.button("Dismiss warning").click()
    await app.link("Inbox").click()
    await expect(app.heading("All clear")).to_be_visible()
    await expect(warning).to_have_count(0)


async def test_a_vault_is_created_edited_renamed_deleted_and_restored(app):
    await app.open(tab="vaults")
    await app.page.locator('button[data-vault-action="create"]').click()
    await app.field("Id").fill("crew")
    await app.confirm("Create")
    await act(app, "crew", "edit")
    await app.field("Display name").fill("<i>The crew</i>")
    await app.confirm("Save")
    await expect(row(app, "crew")).to_contain_text("<i>The crew</i>")

    await act(app, "crew", "rename")
    await app.field("New id").fill("hands")
    await app.confirm("Rename")
    await act(app, "crew", "unalias")
    await app.confirm("Remove alias")
    await expect(row(app, "crew")).to_have_count(0)

    await act(app, "hands", "delete")
    await app.field("Type hands to confirm").fill("Hands")
    await expect(app.button("Delete", app.dialog)).to_be_disabled()
    await app.field("Type hands to confirm").fill("hands")
    await app.confirm("Delete")
    await expect(row(app, "hands")).to_have_count(0)
    await app.button("Restore").click()
    await app.confirm("Restore")
    await expect(row(app, "hands")).to_be_visible()


async def test_a_deleted_vault_is_erased_for_good(app, server):
    await server.post("/api/vaults/create", id="crew")
    await server.post("/api/vaults/delete", id="crew", confirm=True)
    await app.open(tab="vaults")
    await app.button("Delete for good").click()
    await expect(app.button("Delete for good", app.dialog)).to_be_disabled()
    await app.field("Type crew to confirm").fill("crew")
    await app.confirm("Delete for good")
    assert (await server.get("/api/trash")).json == []


async def test_an_alias_shows_its_target_and_a_refusal_stays_in_the_modal(app, server, vault):
    await server.create_vault("old", git=False)
    await app.open(tab="vaults")
    await expect(row(app, "harbour").locator("td").nth(3)).to_have_text("3")
    actions = row(app, "old").locator(".actions")
    await expect(actions).to_have_css("display", "flex")
    await expect(actions).to_have_css("flex-wrap", "wrap")
    await expect(app.button("Remove alias")).to_have_count(0)
    await act(app, "old", "alias")
    await app.confirm("Set alias")
    await expect(row(app, "old").locator("td").nth(2)).to_have_text("harbour")
    await expect(app.button("Remove alias", row(app, "old"))).to_be_visible()

    app.expect_refusal(400)
    await act(app, "harbour", "alias")
    await app.button("Set alias").click()
    await expect(app.dialog.get_by_role("alert")).to_contain_text("cycle")
    await app.open(vault="old", note=JANE)
    await expect(app.heading("Jane Smith")).to_be_visible()


async def test_a_merge_is_planned_then_run_while_other_actions_wait(app, server, vault):
    files = {"people/omar.md": note("person", "# Omar"), JANE: note("person", "Sails.")}
    await server.create_vault("old", files, git=False)
    await app.open(tab="vaults")
    await act(app, "harbour", "merge")
    await expect(app.page.locator("[name=dedup]")).to_be_checked()
    await expect(app.page.locator("[name=deleteSources]")).to_be_disabled()
    await app.field("old").check()
    await app.page.locator("[name=copyRecords]").check()
    await app.page.locator("[name=dryRun]").check()
    await app.button("Merge", app.dialog).click()
    await expect(app.dialog).to_contain_text("old/people/omar.md")
    await expect(app.dialog).to_contain_text("1 duplicate differed")
    assert not (vault.root / "people/omar.md").exists()

    released = asyncio.Event()

    async def hold(route):
        await released.wait()
        await route.continue_()

    await app.page.route("**/api/vaults/merge", hold)
    await app.page.locator("[name=dryRun]").uncheck()
    await expect(app.page.locator(".plan")).to_have_count(0)
    await app.button("Merge", app.dialog).click()
    await expect(app.button("Merge", app.dialog)).to_be_disabled()
    await expect(app.page.locator("button[data-vault-action]:enabled")).to_have_count(0)
    released.set()
    await expect(app.page.get_by_text("Merged old into harbour: 1 copied")).to_be_visible()
    assert (vault.root / "people/omar.md").exists()


async def test_a_vault_gets_a_channel_and_is_synced(app, vault, tmp_path):
    git(tmp_path, "init", "--bare", "-b", "main", "remote.git")
    await app.open(tab="vaults")
    await act(app, "harbour", "edit")
    await app.page.get_by_label("A git remote").check()
    await app.field("Remote URL").fill(str(tmp_path / "remote.git"))
    await app.confirm("Save")
    await act(app, "harbour", "sync")
    await expect(app.field("Both")).to_be_checked()
    await expect(app.page.locator("[name=prefer]")).to_have_value("local")
    await expect(app.page.locator("[name=dryRun]")).not_to_be_checked()
    await app.field("Push").check()
    await app.confirm("Sync")
    await expect(app.page.get_by_text("Synced harbour")).to_be_visible()
    assert git(tmp_path / "remote.git", "rev-parse", "main") == vault.git("rev-parse", "HEAD")


async def test_a_sync_conflict_is_previewed_and_reaches_the_inbox(app, server, vault, tmp_path):
    remote, clone = tmp_path / "remote.git", tmp_path / "clone"
    git(tmp_path, "clone", "--bare", vault.root, remote)
    git(tmp_path, "clone", remote, clone)
    channel = {"enabled": True, "remoteUrl": str(remote)}
    await server.post("/api/vaults/update", id="harbour", vaultGit=channel)
    (clone / JANE).write_text(NOTES[JANE].replace("Runs", "Left"))
    (clone / ".hidden").touch()
    git(clone, "add", ".hidden")
    git(clone, "commit", "-am", "Theirs")
    git(clone, "push")
    await vault.save(JANE, NOTES[JANE].replace("Runs", "Founded"))

    await app.open(tab="vaults")
    await act(app, "harbour", "sync")
    await app.page.locator("[name=dryRun]").check()
    await app.button("Sync", app.dialog).click()
    await expect(app.dialog).to_contain_text("1 conflict")
    await expect(app.page.locator(".badge")).to_be_hidden()
    await app.page.locator("[name=dryRun]").uncheck()
    await app.confirm("Sync")
    await expect(app.page.locator(".plan")).to_contain_text("conflicted copy")
    await expect(app.page.locator(".plan")).to_contain_text("not checked out.hidden")
    await app.link("Inbox").click()
    await expect(app.field("Proposal")).to_contain_text("Left")
    await expect(app.field(JANE)).to_contain_text("Founded")
    await expect(app.page.locator(".diff ins")).to_have_text("+Left [[tidal-works]].")


async def test_a_token_comes_with_its_setup_line_and_is_revoked(app, server, vault):
    await app.page.context.grant_permissions(["clipboard-read"])
    await app.open(tab="tokens")
    await app.button("New token").click()
    await app.field("Name").fill("scout")
    await app.confirm("Create token")
    token = await app.field("Token").inner_text()
    await app.button("Copy: Setup line for Claude Code").click()
    line = await app.page.evaluate("navigator.clipboard.readText()")
    assert f"{vault.url}/mcp" in line
    assert f"Bearer {token}" in line

    scout = Client(server.http, vault.url, token)
    assert (await scout.get("/prompt")).status == 200
    await app.press("Escape")
    await app.button("Revoke").click()
    await app.confirm("Revoke")
    await expect(app.heading("No tokens yet")).to_be_visible()
    (await scout.get("/prompt")).refused(401)


async def test_the_doctor_names_a_problem_and_links_to_its_notes(app, vault):
    vault.write("orgs/jane-smith.md", note("org", "# Jane Smith Ltd"))
    await app.open(tab="doctor")
    finding = app.page.locator(".finding", has_text="orgs/jane-smith.md").first
    await finding.locator("summary").click()
    await app.link("orgs/jane-smith.md", finding).first.click()
    await expect(app.heading("Jane Smith Ltd")).to_be_visible()


async def test_the_doctor_commits_what_agents_wrote(app, vault, agent):
    await agent.tool("append_log", note="jane-smith", entry="bought a crane")
    await app.open(tab="doctor")
    await app.page.get_by_text("Changes that are not committed").click()
    await app.button("Commit now").click()
    await expect(app.toast).to_have_text("Committed")
    assert vault.git("status", "--porcelain") == ""


async def test_a_new_vault_keeps_its_name_in_any_script(app, server):
    names = {"annas-notes-co": "Anna's Notes & Co.", "vault-1": "Заметки", "vault-2": "日記"}
    await app.open(tab="vaults")
    for id, name in names.items():
        await app.link("Vaults").click()
        await app.button("+ New vault…").click()
        await app.field("Name").fill(name)
        await expect(app.field("Folder")).to_have_value(str(server.settings.vaults / id))
        await app.confirm("Create vault")
        await expect(app.page.locator(".switcher")).to_have_text(name)


async def test_timers_are_set_and_one_from_the_command_line_is_kept(app, server, vault):
    await server.post("/api/vaults/update", id="harbour", syncEvery=90)
    await app.open(tab="vaults")
    await act(app, "harbour", "edit")
    await expect(app.field("Timed sync").locator(":checked")).to_have_text("Every 90 seconds")
    await app.field("Timed commits").select_option(label="Every hour")
    await app.confirm("Save")
    [info] = (await server.get("/api/vaults")).json
    assert (info["commitEvery"], info["syncEvery"]) == (3600, 90)


async def test_a_channels_new_token_is_not_dropped_for_want_of_its_address(app, server, vault):
    channel = {"url": f"{vault.url}/git", "token": "vgr_old"}
    assert (await server.post("/api/vaults/update", id="harbour", hybrid=channel)).status == 200
    await app.open(tab="vaults")
    await act(app, "harbour", "edit")
    await app.field("Its token").fill("vgr_new")
    await app.button("Save").click()
    await expect(app.field("Its vault's git URL")).to_be_focused()
