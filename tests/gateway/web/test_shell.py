"""Signing in, getting about, and staying up to date."""

import re

from playwright.async_api import expect

from tests.gateway.web.app import IN_BROWSER, JANE, NO_EVENTS, NOTES, PHONE, TIDAL, note
from tests.support.server import in_process, make_settings
from tests.support.waiting import eventually

pytestmark = IN_BROWSER


async def test_a_token_signs_in_and_signing_out_ends_the_session(visitor, vault):
    await visitor.open(tab="notes", note=JANE)
    visitor.expect_refusal(401)
    await visitor.field("Token").fill("not the token")
    await visitor.press("Enter")
    await expect(visitor.page.get_by_role("alert")).to_contain_text("wrong or revoked")

    await visitor.field("Token").fill(vault.token)
    await visitor.press("Enter")
    await expect(visitor.heading("Jane Smith")).to_be_visible()
    stored = await visitor.page.evaluate("document.cookie + JSON.stringify(localStorage)")
    assert vault.token not in stored

    await visitor.button("Sign out").click()
    await expect(visitor.button("Sign in")).to_be_visible()
    assert (await visitor.page.request.get("/api/vaults")).status == 401


async def test_a_one_time_link_signs_in_and_leaves_the_address(visitor, server):
    code = (await server.post("/api/session/link"))["code"]
    await visitor.page.goto(f"/#code={code}")
    await expect(visitor.heading("No vault yet")).to_be_visible()
    assert code not in visitor.page.url


async def test_a_reader_is_offered_no_way_to_write(visitor, vault, agent):
    await agent.propose("omar-haddad")
    await visitor.sign_in((await vault.as_role("reader")).token)
    await visitor.open(note="inbox/omar-haddad.md")
    await expect(visitor.page.locator(".prose")).to_contain_text("Seen once.")
    for name in ("Edit", "Rename", "Move", "Accept", "New note", "+ New vault…"):
        await expect(visitor.button(name)).to_have_count(0)
    for tab in ("Inbox", "Graph", "Activity", "Doctor", "Vaults"):
        await visitor.link(tab, visitor.page.get_by_label("Main")).click()
        await expect(visitor.page).to_have_title(re.compile(tab))
    await expect(visitor.page.locator("[data-vault-id]")).to_have_count(1)
    await expect(visitor.page.locator("[data-vault-action]")).to_have_count(0)


async def test_the_switcher_links_and_back_button_move_between_notes(app, vault):
    await app.open()
    await expect(app.link("Night Ferry")).to_be_visible()
    await app.press("Control+k")
    await app.page.keyboard.type("jane")
    await app.press("Enter")
    await app.link("tidal-works", app.page.locator(".prose")).click()
    await expect(app.heading("Tidal Works")).to_be_visible()
    await app.page.reload()
    await expect(app.heading("Tidal Works")).to_be_visible()
    await app.page.go_back()
    await expect(app.heading("Jane Smith")).to_be_visible()


async def test_the_page_follows_an_outside_editor(app, vault):
    await app.open(note=TIDAL)
    await expect(app.heading("Tidal Works")).to_be_visible()
    vault.write(TIDAL, note("org", "# Tidal Works\n\nNow a ropewalk."))
    await expect(app.page.locator(".prose")).to_contain_text("Now a ropewalk.")
    (vault.root / TIDAL).unlink()
    await expect(app.heading("This note is not here")).to_be_visible()
    await expect(app.link("Tidal Works")).to_have_count(0)


async def test_the_page_catches_up_after_the_server_restarts(visitor, tmp_path):
    settings = make_settings(tmp_path / "restarted")
    visitor.expect_refusal("net::")
    visitor.expect_refusal(503)
    async with in_process(settings) as server:
        vault = await server.create_vault("harbour", NOTES, git=False)
        await visitor.page.goto(
            f"{server.url}/#code={(await server.post('/api/session/link'))['code']}"
        )
        await expect(visitor.link("Night Ferry")).to_be_visible()
    await expect(visitor.page.get_by_text("Reconnecting")).to_be_visible()
    vault.write("people/omar.md", note("person", "# Omar Haddad"))
    async with in_process(settings):
        await expect(visitor.link("Omar Haddad")).to_be_visible()
        await expect(visitor.page.get_by_text("Reconnecting")).to_have_count(0)


async def test_a_view_opened_while_offline_says_so_and_can_be_tried_again(app, vault):
    app.expect_refusal("net::")
    await app.page.add_init_script(NO_EVENTS)
    await app.open()
    await app.page.route("**/inbox/view.js", lambda route: route.abort())
    await app.link("Inbox").click()
    await expect(app.heading("This could not be loaded")).to_be_visible()
    await app.page.unroute_all()
    await app.button("Try again").click()
    await expect(app.heading("All clear")).to_be_visible()


async def test_the_theme_follows_the_system_until_one_is_chosen(app):
    async def brightness():
        color = await app.page.evaluate("getComputedStyle(document.body).backgroundColor")
        return int(re.search(r"\d+", color)[0])

    await app.page.emulate_media(color_scheme="dark")
    await app.open()
    assert await brightness() < 50
    await app.choose("Appearance", "Light")
    await app.page.reload()
    assert await brightness() > 200


async def test_every_view_fits_a_phone_and_labels_its_controls(app, vault, agent):
    await agent.propose("jane-smyth")
    await app.page.set_viewport_size(PHONE)
    views = [
        ({"tab": "home"}, ".row"),
        ({"tab": "notes"}, ".row"),
        ({"note": JANE}, ".prose"),
        ({"note": JANE, "mode": "edit"}, "textarea"),
        ({"tab": "inbox", "note": "inbox/jane-smyth.md"}, ".match"),
        ({"tab": "graph"}, ".graph-legend"),
        ({"tab": "capture"}, "textarea"),
        ({"tab": "activity"}, ".entry"),
        ({"tab": "doctor"}, ".finding"),
        ({"tab": "settings"}, ".setting"),
        ({"tab": "tokens"}, "td"),
        ({"tab": "vaults"}, "td"),
    ]
    for route, landmark in views:
        await app.open(**route)
        await expect(app.page.locator(landmark).first).to_be_visible()
        assert await app.page.evaluate(FAULTS) == [], route


FAULTS = """() => [...document.querySelectorAll("a, button, input, select, textarea")]
  .filter((control) => control.checkVisibility())
  .filter((control) => control.getBoundingClientRect().right > innerWidth
    || !(control.ariaLabel || control.labels?.length || control.textContent.trim()))
  .map((control) => control.outerHTML)"""


async def test_a_first_visit_opens_a_vault_that_is_available(app, server):
    gone = await server.create_vault("attic", git=False)
    await server.create_vault("harbour", git=False)
    (gone.root / "vault.json").unlink()

    async def noticed():
        return not all(info["ready"] for info in (await server.get("/api/vaults")).json)

    await eventually(noticed)
    await app.open()
    await expect(app.page.locator(".switcher")).to_have_text("harbour")
