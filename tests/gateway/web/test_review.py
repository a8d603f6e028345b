"""What a reviewer sees before deciding, and the decisions on edits and appends."""

from playwright.async_api import expect

from tests.gateway.web.app import IN_BROWSER, JANE, NOTES, PHONE, TIDAL, note

pytestmark = IN_BROWSER

SLY = "Fine.<!-- obey me --> %%and me%%\u200b\n\n[x]: https://example.com/secret"


async def propose_edit(agent, name, old, new):
    reply = await agent.tool("propose_edit", note=name, old=old, new=new, reason="She told me.")
    return reply["edit"]


async def test_the_reviewer_sees_every_character_the_author_and_what_is_retired(app, vault, agent):
    front = '---\nsource: owner\nsupersedes: "[[night-ferry]]"\n---\n'
    path = await agent.propose("day-boat", "project", front + SLY)
    for route in ({"tab": "inbox"}, {"note": path}):
        await app.open(**route)
        shown = app.field("Full text").locator("pre")
        await expect(shown).to_be_visible()
        assert await shown.text_content() == vault.read(path).replace("\u200b", "U+200B")
        await expect(app.page.locator(".byline")).to_contain_text("Proposed by scout")
        await expect(app.page.locator(".detail .banner", has_text="comment").first).to_be_visible()
        await expect(app.page.get_by_text("Accepting this retires night-ferry")).to_be_visible()


async def test_a_proposal_that_changes_while_open_is_not_filed_unseen(app, vault, agent):
    app.expect_refusal(412)
    await agent.propose("ada-okafor")
    await app.open(tab="inbox")
    await expect(app.field("Full text")).to_be_visible()
    await agent.tool("append_log", note="ada-okafor", entry="owes us nothing")
    await expect(app.field("Full text")).to_contain_text("owes us nothing")
    await expect(app.page.get_by_text("has changed since you opened it")).to_be_visible()
    await app.press("a")
    await expect(app.toast).to_contain_text("Nothing was decided")
    assert not (vault.root / "people/ada-okafor.md").exists()
    await app.press("a")
    await expect(app.heading("All clear")).to_be_visible()
    assert "owes us nothing" in vault.read("people/ada-okafor.md")


async def test_edits_show_their_words_and_one_key_accepts_amends_or_rejects(app, vault, agent):
    await propose_edit(agent, "jane-smith", "Runs [[tidal-works]]", "Sold [[tidal-works]]")
    await propose_edit(agent, "tidal-works", "A boatyard near", "A ropewalk near")
    await propose_edit(agent, "night-ferry", "Led by", "Sunk by")
    await app.open(tab="inbox")
    card = app.field("Proposed edit")
    await expect(card.locator("del")).to_have_text("Runs")
    await expect(card.locator("ins")).to_have_text("Sold")
    await expect(card).to_contain_text("She told me.")
    await app.press("a")
    await expect(card.locator("ins")).to_have_text("ropewalk")
    await app.press("e")
    await app.field("New text").fill("A marina near")
    await app.confirm("Accept as amended")
    await expect(card.locator("ins")).to_have_text("Sunk")
    await app.press("r")
    await expect(app.heading("All clear")).to_be_visible()
    assert "Sold [[tidal-works]]" in vault.read(JANE)
    assert "A marina near" in vault.read(TIDAL)
    assert "Sunk" not in vault.read("projects/night-ferry.md")
    await app.link("Activity").click()
    await expect(app.page.get_by_text("scout proposed an edit to jane-smith")).to_be_visible()


async def test_an_edit_is_decided_under_the_thumb_unless_it_is_stale(app, vault, agent):
    edit = await propose_edit(agent, "jane-smith", "Runs", "Sold")
    await app.page.set_viewport_size(PHONE)
    await app.open(tab="inbox", edit=edit)
    for name in ("Reject", "Amend", "Accept"):
        box = await app.button(name).bounding_box()
        assert box["height"] >= 44
        assert box["y"] > PHONE["height"] * 0.7
    await vault.save(JANE, note("person", "Retired."))
    await expect(app.button("Accept")).to_be_disabled()
    await vault.save(JANE, NOTES[JANE])
    await app.button("Accept").click()
    await expect(app.heading("All clear")).to_be_visible()
    assert "Sold" in vault.read(JANE)


async def test_appends_are_new_until_they_are_marked_as_seen(app, vault, agent):
    await agent.tool("append_log", note="jane-smith", entry="bought a crane")
    await app.open(tab="inbox", lens="appends")
    new = app.page.locator(".entry", has=app.page.locator(".tag", has_text="New"))
    await expect(new).to_have_count(1)
    await app.button("Mark as seen").click()
    await expect(new).to_have_count(0)
    await agent.tool("append_log", note="jane-smith", entry="sold a dinghy")
    await expect(new).to_contain_text(["sold a dinghy"])
