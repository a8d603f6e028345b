"""The capture box, and the runs that it leaves."""

import asyncio

from playwright.async_api import expect

from tests.gateway.web.app import IN_BROWSER, JANE
from tests.support.model import append, calls, fails, propose, says
from tests.support.server import in_process, make_settings

pytestmark = IN_BROWSER

TEXT = "Jane introduced <b>Omar</b>."
FILING = (calls(append("jane-smith", "introduced Omar"), propose("omar")), says())


async def capture(app):
    await app.open(tab="capture")
    await app.field("Text to capture").fill(TEXT)
    await app.page.reload()
    await expect(app.field("Text to capture")).to_have_value(TEXT)
    await app.press("Control+Enter")


async def test_a_capture_reports_what_it_wrote_and_links_to_its_run(app, vault, model):
    model.script(*FILING)
    await capture(app)
    report = app.field("Report")
    await expect(report.locator("li a")).to_have_text([JANE, "inbox/omar.md"])
    await expect(app.field("Text to capture")).to_be_empty()
    await expect(app.page.locator(".badge")).to_have_text("1")
    await expect(app.page.locator(".banner")).to_have_count(0)

    await app.link("See the run", report).click()
    await expect(app.page.locator(".captured")).to_have_text(TEXT)
    await app.page.get_by_text("98_dispatch/delivery_record.md").click()
    await expect(app.page.locator(".prose")).to_contain_text("Proposed inbox/omar.md")
    await app.button("Undo…").click()
    await app.confirm("Undo the run")
    assert "Omar" not in vault.read(JANE)


async def test_a_failed_capture_keeps_its_text_and_is_retried(app, vault, model):
    app.expect_refusal(502)
    model.script(fails(), *FILING)
    await capture(app)
    await app.link("See the run", app.page.get_by_role("alert")).click()
    await expect(app.page.locator(".captured")).to_have_text(TEXT)
    await app.button("Retry").click()
    await expect(app.page.locator(".row")).to_contain_text("Done")
    assert "introduced Omar" in vault.read(JANE)

    await app.button("Discard…").click()
    await app.confirm("Discard")
    await expect(app.heading("No runs yet")).to_be_visible()


async def test_a_slow_capture_spares_the_text_begun_after_it(app, vault, model):
    answered = asyncio.Event()
    model.script(FILING[0], says(after=answered))
    await capture(app)
    await app.link("Notes").click()
    await expect(app.link("Night Ferry")).to_be_visible()
    await app.link("Capture").click()
    await app.field("Text to capture").fill("Another thought.")
    answered.set()
    await expect(app.toast).to_contain_text("finished")
    await app.page.reload()
    await expect(app.field("Text to capture")).to_have_value("Another thought.")


async def test_the_box_says_beforehand_that_no_model_is_set(visitor, tmp_path):
    async with in_process(make_settings(tmp_path / "bare")) as server:
        await server.create_vault("harbour", git=False)
        code = (await server.post("/api/session/link"))["code"]
        await visitor.page.goto(f"{server.url}/?tab=capture#code={code}")
        await expect(visitor.page.get_by_role("status")).to_contain_text(["No model is set"])
        await visitor.page.goto("about:blank")
