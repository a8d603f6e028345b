"""The first visit and the management forms, with no pointer."""

from playwright.async_api import expect

from tests.gateway.web.app import IN_BROWSER
from tests.support.client import write_files

pytestmark = IN_BROWSER

MOST_TABS = 60


async def tab_to(app, control):
    await expect(control).to_be_enabled()
    for _ in range(MOST_TABS):
        if await control.evaluate("(element) => element === document.activeElement"):
            return
        await app.press("Tab")
    raise AssertionError(f"Tab does not reach {control}")


async def activate(app, control):
    await tab_to(app, control)
    await app.press("Enter")


async def test_the_first_visit_needs_no_pointer(app, server):
    folder = server.settings.vaults / "field"
    write_files(folder, {"Soup.md": "Leeks.", "Journal/Monday.md": "A secret."})
    await app.open()
    await activate(app, app.button("Use my notes"))
    await expect(app.field("Folder")).to_be_focused()
    await app.press("End")
    await app.page.keyboard.type("field\n")
    await expect(app.button("Use this folder")).to_be_focused()
    await app.press("Enter")
    await activate(app, app.button("Connect an agent"))
    await activate(app, app.button("Show the setup"))
    await expect(app.dialog.filter(has_text="Bearer")).to_be_visible()


async def test_the_focus_returns_to_the_row_whose_form_was_sent(app, server, vault):
    await server.create_vault("annex", {})
    await app.open(tab="vaults")
    row = app.page.locator("[data-vault-id=harbour]")
    await activate(app, app.button("Edit", row))
    await tab_to(app, app.field("Display name"))
    await app.press("Control+a")
    await app.page.keyboard.type("The Quay\n")
    await expect(row).to_contain_text("The Quay")
    await expect(app.button("Edit", row)).to_be_focused()
