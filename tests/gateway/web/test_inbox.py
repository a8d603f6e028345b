"""Deciding on proposals, and reviewing what agents appended."""

from playwright.async_api import expect

from tests.gateway.web.app import IN_BROWSER, JANE, NOTES, PHONE, note

pytestmark = IN_BROWSER


async def reviewing(app, name):
    await expect(app.page.locator(".row[aria-current]")).to_contain_text(name)
    await expect(app.field("Proposal")).to_be_visible()


async def test_proposals_arrive_live_and_are_decided_from_the_keyboard(app, vault, agent):
    await app.open(tab="inbox")
    await expect(app.heading("All clear")).to_be_visible()
    for name in ("ada-okafor", "bo-lindqvist", "jane-smyth", "zed-moreau"):
        await agent.propose(name, content=f"About {name}.")
    await expect(app.page.locator(".badge")).to_have_text("4")

    await reviewing(app, "ada-okafor")
    await app.press("a")
    await reviewing(app, "bo-lindqvist")
    await app.press("r")
    await reviewing(app, "jane-smyth")
    await app.press("u")
    await reviewing(app, "bo-lindqvist")
    await app.press("f")
    await app.page.keyboard.type("crew")
    await app.press("Enter")

    await reviewing(app, "jane-smyth")
    await app.press("j")
    await reviewing(app, "zed-moreau")
    await app.press("w")
    await app.page.keyboard.type("not a client")
    await app.press("Enter")

    await reviewing(app, "jane-smyth")
    await expect(app.field(JANE)).to_contain_text("Look-alike")
    await app.press("f")
    await app.press("Escape")
    await app.press("m")
    await app.press("Enter")
    await expect(app.heading("All clear")).to_be_visible()
    await expect(app.page.locator(".badge")).to_be_hidden()

    added = set(vault.snapshot()) - set(NOTES) - {"vault.json", "vault-conventions.md"}
    assert added == {"people/ada-okafor.md", "crew/bo-lindqvist.md"}
    assert "About jane-smyth." in vault.read(JANE)
    rejection = (await vault.get("/activity", operation="reject"))["entries"][0]
    assert rejection["detail"] == "not a client"


async def test_a_duplicate_is_flagged_and_accepted_only_on_purpose(app, vault):
    vault.write("inbox/js.md", note("org", "# JS"))
    await app.open(tab="inbox")
    await expect(app.field(JANE)).to_contain_text("Duplicate")
    await app.button("Accept").click()
    await expect(app.dialog).to_contain_text(JANE)
    assert not (vault.root / "orgs/js.md").exists()
    await app.confirm("Accept anyway")
    assert (vault.root / "orgs/js.md").exists()


async def test_several_proposals_are_decided_at_once(app, vault, agent):
    for name in ("ada-okafor", "bo-lindqvist", "zed-moreau"):
        await agent.propose(name)
    await app.open(tab="inbox")
    await reviewing(app, "ada-okafor")
    await app.press("x")
    await app.field("Select zed-moreau").check()
    await app.press("a")
    await expect(app.page.locator(".row")).to_contain_text(["bo-lindqvist"])
    await expect(app.toast).to_contain_text("Accepted 2 proposals")
    assert (vault.root / "people/zed-moreau.md").exists()


async def test_an_inbox_note_has_the_triage_bar_under_the_thumb(app, vault, agent):
    await app.page.set_viewport_size(PHONE)
    await app.open(note=await agent.propose("ada-okafor"))
    box = await app.button("Accept").bounding_box()
    assert box["height"] >= 44
    assert box["y"] > PHONE["height"] * 0.7
    await app.button("Accept").click()
    await expect(app.page.locator(".pane-bar .path")).to_have_text("people/ada-okafor.md")
    await expect(app.field("Triage")).to_have_count(0)


async def test_the_triage_keys_work_wherever_a_proposal_is_open(app, vault, agent):
    await app.open(note=await agent.propose("ada-okafor"))
    await expect(app.field("Triage")).to_be_visible()
    await app.press("a")
    await expect(app.page.locator(".pane-bar .path")).to_have_text("people/ada-okafor.md")


async def test_a_commit_that_failed_is_shown_until_it_is_made_up(app, vault, agent):
    await agent.propose("ada-okafor")
    lock = vault.root / ".git/index.lock"
    lock.touch()
    await app.open(tab="inbox")
    await app.button("Accept").click()
    await expect(app.toast).to_contain_text("Not committed")
    await expect(app.page.get_by_text("is not committed yet")).to_contain_text("lock")
    lock.unlink()
    await app.button("Commit now").click()
    await expect(app.page.get_by_text("is not committed yet")).to_have_count(0)


async def test_appends_are_reviewed_and_undone_in_a_feed(app, vault, agent):
    await app.open(tab="inbox")
    await app.link("Appends").click()
    await agent.tool("append_log", note="jane-smith", entry="bought a <b>crane</b>")
    entry = app.page.locator(".entry")
    await expect(entry).to_contain_text("scout added to jane-smith")
    await expect(entry).to_contain_text("bought a")
    await expect(entry.locator("b")).to_have_count(0)
    await app.button("Undo").click()
    await expect(entry).to_contain_text("Undone")
    assert "crane" not in vault.read(JANE)


async def test_all_that_an_agent_did_is_undone_from_activity(app, vault, agent):
    before = vault.snapshot()
    await agent.tool("append_log", note="jane-smith", entry="bought a crane")
    await agent.propose("ada-okafor")
    await app.open(tab="activity", actor="scout")
    await expect(app.page.locator(".entry")).to_have_count(2)
    await app.button("More about this write").last.click()
    await app.page.get_by_role("menuitem", name="Undo all by scout").click()
    await app.confirm("Undo them")
    assert vault.snapshot() == before


async def test_a_write_that_later_work_stands_on_is_kept_on_request(app, vault, agent):
    await agent.tool("append_log", note="jane-smith", entry="bought a crane")
    await vault.save(await agent.propose("ada-okafor"), note("person", "In my own words."))
    app.expect_refusal(409)
    await app.open(tab="activity", actor="scout")
    await app.button("More about this write").last.click()
    await app.page.get_by_role("menuitem", name="Undo all by scout").click()
    await app.button("Undo them").click()
    await app.page.get_by_label("undo the rest").check()
    await app.confirm("Undo them")
    await expect(app.toast).to_contain_text("Kept 1 write")
    assert "crane" not in vault.read(JANE)
    assert "own words" in vault.read("inbox/ada-okafor.md")
