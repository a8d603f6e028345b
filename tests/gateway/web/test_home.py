"""Home: what waits, what agents did, tasks, and the box that finds and answers."""

from playwright.async_api import expect

from tests.gateway.web.app import IN_BROWSER, JANE, NOTES, note

pytestmark = IN_BROWSER

ASK = "Find a note, or ask a question"
LONG = "".join(f"Knot number {n} is tied.\n\n" for n in range(80)) + "The mooring fee is 40.\n"
CHORES = "# Chores\r\n\r\n- [x] Scrub the deck\r\n- [ ] Call [[jane-smith|Jane]] **today**\r\n"


async def test_home_shows_what_waits_and_leads_to_it(app, server):
    files = {"lessons/tides.md": note("lesson", "# Tides", "pinned: true\n")}
    vault = await server.create_vault("harbour", NOTES | files, git=False)
    agent = await vault.as_role("agent", "scout")
    await app.open()
    await expect(app.field("Waiting for review")).to_contain_text("Nothing waits")
    await expect(app.field("Pinned").locator(".row")).to_have_text(["Tides"])
    await agent.tool("append_log", note="jane-smith", entry="bought a crane")
    await agent.propose("ada-okafor")
    await expect(app.field("Recent notes").locator(".row").first).to_contain_text("Jane Smith")
    await expect(app.field("Waiting for review")).to_contain_text("1 line added by agents")
    await app.link("ada-okafor", app.field("Waiting for review")).click()
    await expect(app.field("Proposal")).to_contain_text("Seen once.")


async def test_home_lists_only_what_agents_did_since_the_last_visit(app, vault, agent):
    recent = app.field("Agents since your last visit")
    await agent.tool("append_log", note="jane-smith", entry="bought a crane")
    await app.open()
    await expect(recent).to_contain_text("bought a crane")
    await app.link("Inbox").click()
    await expect(app.heading("All clear")).to_be_visible()
    await app.page.evaluate("sessionStorage.clear()")
    await vault.post("/note/append", path=JANE, entry="my own line")
    await agent.tool("append_log", note="jane-smith", entry="sold a dinghy")
    await app.open()
    await expect(recent.locator(".row")).to_have_count(1)
    await expect(recent).to_contain_text("scout added to jane-smith")
    await expect(recent).to_contain_text("sold a dinghy")


async def test_one_box_finds_a_note_and_opens_a_passage_at_its_line(app, server):
    await server.create_vault("harbour", NOTES | {"long.md": note("lesson", LONG)}, git=False)
    await app.open()
    await expect(app.field(ASK)).to_be_visible()
    for key in ("Tab", "Enter", "Tab", "Tab"):
        await app.press(key)
    await expect(app.field(ASK)).to_be_focused()
    await app.page.keyboard.type("jane")
    await expect(app.field("Notes").locator(".row")).to_contain_text(["Jane Smith"])
    await app.field(ASK).fill("what is the mooring fee?")
    await app.press("Enter")
    await expect(app.page.locator(".passage:focus")).to_contain_text("The mooring fee is 40.")
    await app.press("Enter")
    await expect(app.page.locator(".prose .found")).to_be_in_viewport()
    await expect(app.page.get_by_text("The mooring fee is 40.")).to_be_in_viewport()
    await app.page.go_back()
    await expect(app.field(ASK)).to_have_value("what is the mooring fee?")


async def test_an_open_task_is_ticked_from_home_and_unticked_by_undo(app, server):
    vault = await server.create_vault("harbour", NOTES | {"chores.md": CHORES}, git=False)
    await app.open()
    tasks = app.field("Open tasks")
    await expect(tasks.get_by_role("checkbox")).to_have_count(1)
    await tasks.get_by_role("checkbox").click()
    await expect(tasks).to_contain_text("No open tasks")
    assert vault.read("chores.md") == CHORES.replace("[ ]", "[x]")
    await app.button("Undo", app.toast).click()
    await expect(tasks).to_contain_text("Call Jane today")
    assert vault.read("chores.md") == CHORES


async def test_a_passage_and_a_nested_task_show_what_introduces_them(app, server):
    text = "## Boat\n### Paint\nNever use:\n- tar\n\n---\n\n- Kitchen\n\t- [ ] Get a quote\n"
    vault = await server.create_vault("harbour", {"jobs.md": text}, git=False)
    await app.open()
    tasks = app.field("Open tasks")
    await expect(tasks).to_contain_text("jobs \u203a Kitchen")
    await tasks.get_by_role("checkbox").click()
    await expect(tasks).to_contain_text("No open tasks")
    assert vault.read("jobs.md") == text.replace("[ ]", "[x]")
    await app.field(ASK).fill("tar")
    first = app.page.locator(".passage").first
    await expect(first).to_contain_text("Boat \u203a Paint")
    await expect(first.locator("p")).to_have_text(["Never use:", "tar"])


async def test_home_shows_how_far_embedding_has_come_until_it_is_done(app, vault):
    # The real model is done with a small vault too soon to be seen at work.
    shares = [0.42]

    async def report(route):
        rows = await (await route.fetch()).json()
        await route.fulfill(json=[row | {"embedded": shares[-1]} for row in rows])

    await app.page.route("**/api/vaults", report)
    await app.open()
    await expect(app.page.get_by_text("search by meaning: 42%")).to_be_visible()
    shares.append(1)
    await expect(app.page.get_by_role("progressbar")).to_have_count(0)
    await app.page.unroute_all(behavior="wait")
