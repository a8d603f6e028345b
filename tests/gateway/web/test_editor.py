"""The editor never loses what was typed, and changes only what was typed."""

import random

from playwright.async_api import expect

from tests.gateway.web.app import IN_BROWSER, JANE, NO_EVENTS, NOTES, App, note
from tests.support.waiting import eventually

pytestmark = IN_BROWSER

MINE = NOTES[JANE].replace("Runs", "Founded")
FILL_STORAGE = """() => {
  for (let size = 2 ** 23; size >= 1; size /= 2) {
    try { localStorage.setItem(size, "x".repeat(size)); } catch {}
  }
}"""


async def edit(app, text, path=JANE):
    await app.open(note=path, mode="edit")
    await app.field("Note text").fill(text)


async def test_links_are_completed_and_the_note_is_saved(app, vault):
    await app.open(note=JANE)
    await app.button("Edit").click()
    await expect(app.field("Note text")).to_be_focused()
    await app.press("Control+End")
    await app.page.keyboard.type("On [[nig")
    await expect(app.page.get_by_role("option")).to_contain_text(["Night Ferry"])
    await app.press("Enter")
    await expect(app.field("Note text")).to_have_value(NOTES[JANE] + "On [[night-ferry]]")
    await app.press("Control+s")
    await expect(app.link("night-ferry", app.page.locator(".prose"))).to_be_visible()
    assert vault.read(JANE) == NOTES[JANE] + "On [[night-ferry]]"


async def test_a_save_keeps_the_bom_and_each_line_ending(app, server):
    vault = await server.create_vault("dos", {"a.md": "\ufeffone\r\ntwo\nthree\r\n"}, git=False)
    await edit(app, "one\nnew\ntwo\nthree\n", "a.md")
    await app.button("Save").click()
    await expect(app.toast).to_contain_text("Saved")
    assert vault.read("a.md") == "\ufeffone\r\nnew\r\ntwo\nthree\r\n"


async def test_typed_text_survives_leaving_reloading_and_discarding(app, vault):
    await edit(app, MINE)
    await app.link("Close").click()
    await app.page.reload()
    await app.button("Continue editing").click()
    await expect(app.field("Note text")).to_have_value(MINE)
    await app.button("Discard").click()
    await expect(app.field("Note text")).to_have_value(NOTES[JANE])
    await app.button("Bring them back").click()
    await expect(app.field("Note text")).to_have_value(MINE)
    assert vault.read(JANE) == NOTES[JANE]


async def test_an_append_during_an_edit_shows_both_versions_and_keeps_both(app, vault, agent):
    await edit(app, MINE)
    await agent.tool("append_log", note="jane-smith", entry="bought a crane")
    await expect(app.field("Their version")).to_contain_text("bought a crane")
    await expect(app.field("Note text")).to_have_value(MINE)
    theirs = vault.read(JANE)
    await app.button("Keep both").click()
    await expect(app.toast).to_contain_text("Saved")
    assert vault.read(JANE) == theirs.replace("Runs", "Founded")


async def test_a_stale_save_overwrites_nothing_until_the_owner_chooses(app, vault):
    await app.page.add_init_script(NO_EVENTS)
    app.expect_refusal(412)
    await edit(app, MINE)
    theirs = NOTES[JANE].replace("Runs", "Left")
    await vault.save(JANE, theirs)
    await app.press("Control+s")
    await expect(app.field("Their version")).to_contain_text("Left")
    await expect(app.button("Keep both")).to_be_hidden()
    assert vault.read(JANE) == theirs
    await app.button("Keep mine").click()
    await expect(app.toast).to_contain_text("Saved")
    assert vault.read(JANE) == MINE


async def test_text_typed_into_a_note_that_is_deleted_can_still_be_copied(app, vault):
    app.expect_refusal(404)
    await edit(app, MINE)
    (vault.root / JANE).unlink()
    await expect(app.page.get_by_role("alert")).to_contain_text("moved or deleted")
    await app.page.reload()
    await expect(app.field("Your unsaved text")).to_have_value(MINE)


async def test_any_edit_is_stored_as_typed_and_survives_an_idle_other_side(app):
    chance = random.Random(7)

    def text(ending="\n"):
        return ending.join(chance.choices(["", "a", "b", "c"], k=chance.randint(1, 9)))

    cases = [(text("\r\n") + "\r\n", text()) for _ in range(300)]
    await app.open()
    results = await app.page.evaluate(
        """async (cases) => {
          const { asStored, combine } = await import("/app/editor/lines.js");
          return cases.map(([base, typed]) =>
            [asStored(typed, base), combine(base, typed, base), combine(base, typed, typed)]);
        }""",
        cases,
    )
    assert results == [[typed.replace("\n", "\r\n"), typed, typed] for _, typed in cases]


async def test_a_proposal_is_decided_in_the_editor_only_once_it_is_saved(app, vault, agent):
    path = await agent.propose("ada-okafor")
    await edit(app, note("person", "A rigger."), path)
    await expect(app.button("Accept")).to_be_disabled()
    await app.button("Discard").click()
    await app.button("Accept").click()
    await expect(app.page.locator(".pane-bar .path")).to_have_text("people/ada-okafor.md")


async def test_a_second_tab_follows_the_draft_and_never_erases_it(app, vault):
    other = App(await app.page.context.new_page())
    await other.open(note=JANE, mode="edit")
    await expect(other.field("Note text")).to_have_value(NOTES[JANE])
    await edit(app, MINE)
    await expect(other.field("Note text")).to_have_value(MINE)
    await other.button("Discard").click()
    await expect(app.field("Note text")).to_have_value(NOTES[JANE])

    await app.field("Note text").fill(MINE)
    await app.page.goto("about:blank")
    vault.write(JANE, NOTES[JANE] + "- called\n")
    await expect(other.button("Keep both")).to_be_visible()
    await other.page.reload()
    await expect(other.field("Note text")).to_have_value(MINE)
    assert other.problems == []


async def test_typed_text_is_there_after_the_session_ends(app, server, vault):
    app.expect_refusal(401)
    await app.page.add_init_script(NO_EVENTS)
    await edit(app, MINE)
    await app.page.context.clear_cookies()
    await app.press("Control+s")
    await app.field("Token").fill(server.token)
    await app.press("Enter")
    await expect(app.field("Note text")).to_have_value(MINE)


async def test_leaving_asks_first_if_the_browser_cannot_keep_the_draft(app, vault):
    await app.open(note=JANE, mode="edit")
    await app.field("Note text").click()
    await app.page.evaluate(FILL_STORAGE)
    await app.field("Note text").fill(MINE)
    await expect(app.page.get_by_text("save before you leave")).to_be_visible()
    await app.page.evaluate("location.reload()")
    await eventually(lambda: app.problems)
    assert app.problems.pop().startswith("a native beforeunload")
    await expect(app.field("Note text")).to_have_value(MINE)
