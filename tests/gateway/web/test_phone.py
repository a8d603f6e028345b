"""The installed app: text that other apps share, and capturing while the server is away."""

from playwright.async_api import expect

from tests.gateway.web.app import IN_BROWSER, JANE, NOTES, PHONE
from tests.support.model import append, calls, says
from tests.support.server import in_process, make_settings

pytestmark = IN_BROWSER


async def test_the_app_can_be_installed(app):
    await app.open()
    devtools = await app.page.context.new_cdp_session(app.page)
    found = await devtools.send("Page.getInstallabilityErrors")
    # Playwright's pages are private ones, from which nothing installs.
    assert {error["errorId"] for error in found["installabilityErrors"]} <= {"in-incognito"}
    manifest = await devtools.send("Page.getAppManifest")
    assert manifest["errors"] == []
    assert "share_target" in manifest["data"]


async def test_a_note_is_renamed_from_its_menu(app, vault):
    await app.page.set_viewport_size(PHONE)
    await app.open(note=JANE)
    await app.choose("More actions", "Rename")
    await app.page.keyboard.type("Jane Marsh")
    await app.button("Apply").click()
    await expect(app.page.locator(".pane-bar .path")).to_have_text("people/jane-marsh.md")


async def test_shared_text_outlasts_signing_in_and_waits_in_the_capture_box(visitor, vault):
    await visitor.open(title="Tides", text="See https://example.com/t", url="https://example.com/t")
    await visitor.field("Token").fill(vault.token)
    await visitor.press("Enter")
    box = visitor.field("Text to capture")
    await expect(box).to_have_value("Tides\nSee https://example.com/t")
    assert "example.com" not in visitor.page.url
    await visitor.open(text="And this")
    await expect(box).to_have_value("Tides\nSee https://example.com/t\n\nAnd this")
    assert (await vault.server.get("/api/runs")).json == []


async def test_text_captured_while_the_server_is_down_is_sent_once(visitor, tmp_path, model):
    settings = make_settings(tmp_path / "restarted", **model.settings())
    model.script(*[calls(append("jane-smith", "was seen")), says()] * 2)
    visitor.expect_refusal("net::")
    visitor.expect_refusal(503)
    waiting = visitor.field("Waiting to be sent").locator(".card-bar")
    async with in_process(settings) as server:
        await server.create_vault("harbour", NOTES, git=False)
        code = (await server.post("/api/session/link"))["code"]
        await visitor.page.goto(f"{server.url}/?tab=capture#code={code}")
        await visitor.page.evaluate("navigator.serviceWorker.ready.then(() => null)")
    await visitor.field("Text to capture").fill("Typed in the open app.")
    await visitor.press("Control+Enter")
    await expect(waiting).to_have_count(1)

    await visitor.page.goto(f"{server.url}/?text=Shared+while+offline.")
    await expect(visitor.heading("Verger cannot be reached")).to_be_visible()
    await visitor.button("Capture").click()
    await expect(waiting).to_contain_text(["Typed in the open app.", "Shared while offline."])
    async with in_process(settings) as server:
        await expect(visitor.page.locator(".row", has_text="Done")).to_have_count(2)
        await expect(waiting).to_have_count(0)
        texts = sorted(run["text"] for run in (await server.get("/api/runs")).json)
        assert texts == ["Shared while offline.", "Typed in the open app."]
        await visitor.page.goto("about:blank")
