"""Reading a note: maths, code, tasks, PDFs, and the ways from it to other notes."""

from playwright.async_api import expect

from tests.gateway.web.app import FERRY, IN_BROWSER, JANE, NO_EVENTS, NOTES, TIDAL, note

pytestmark = IN_BROWSER

TECHNICAL = """Area $2*a*b$ costs $5 or $6.

$$\\frac{a}{b} \\sin x$$

```python
def tide(): pass
```

```mermaid
graph TD; a-->b
```

![[terms.pdf#page=3]]
"""
TASKS = (
    "\ufeff---\r\na: b\r\n---\r\n%%\r\n- [ ] commented\r\n%%\r\n```\r\n- [ ] code\r\n```\r\n"
    "- [ ] Paint\r\n  1. [x] Sand\r\n\r\n> - [ ] Paint again\r\n\r\n![[other]]\r\n"
)


async def test_maths_code_and_pdfs_are_shown_and_the_rest_is_labelled(app, server):
    await server.create_vault("harbour", {"a.md": TECHNICAL, "terms.pdf": b"%PDF"}, git=False)
    await app.open(note="a.md")
    prose = app.page.locator(".prose")
    await expect(prose.locator("math mfrac")).to_be_visible()
    await expect(prose.locator("math")).to_have_count(2)
    await expect(prose.locator("mi", has_text="sin")).not_to_have_css("margin-right", "0px")
    await expect(prose.locator("em")).to_have_count(0)
    await expect(prose).to_contain_text("costs $5 or $6.")
    plain = await prose.evaluate("(element) => getComputedStyle(element).color")
    await expect(prose.get_by_text("def", exact=True)).not_to_have_css("color", plain)
    await expect(prose).to_contain_text("Mermaid source")
    await prose.locator("iframe").scroll_into_view_if_needed()
    assert "path=terms.pdf#page=3" in await prose.locator("iframe").get_attribute("src")
    await app.open(note="terms.pdf", page=2)
    assert "path=terms.pdf#page=2" in await app.page.locator("iframe").get_attribute("src")


async def test_ticking_a_task_changes_only_its_box(app, server):
    vault = await server.create_vault("harbour", {"a.md": TASKS, "other.md": "- [ ] Theirs"})
    await app.page.add_init_script(NO_EVENTS)
    await app.open(note="a.md")
    await expect(app.field("Theirs")).to_be_disabled()
    expected = TASKS
    for label, old, new in (("Paint again", "> - [ ]", "> - [x]"), ("Sand", "1. [x]", "1. [ ]")):
        async with app.page.expect_response(lambda reply: reply.request.method == "PUT"):
            await app.field(label).press("Space")
        expected = expected.replace(old, new)
        assert vault.read("a.md") == expected


async def test_a_task_is_not_ticked_over_a_newer_version(app, server):
    vault = await server.create_vault("harbour", {"a.md": "- [ ] Paint\n"}, git=False)
    app.expect_refusal(412)
    await app.page.add_init_script(NO_EVENTS)
    await app.open(note="a.md")
    await expect(app.field("Paint")).to_be_enabled()
    await vault.save("a.md", "- [ ] Sand\n- [ ] Paint\n")
    await app.field("Paint").click()
    await expect(app.page.locator(".toast.error")).to_be_visible()
    await expect(app.field("Paint")).not_to_be_checked()
    assert "[x]" not in vault.read("a.md")


async def test_the_tree_follows_the_open_note_and_is_worked_by_keyboard(app, server):
    files = {f"Boats/small/n{n:03}.md": "" for n in range(250)} | {"Ports/leith.md": ""}
    vault = await server.create_vault("plain", files, git=False)
    await app.open(note="Boats/small/n200.md")
    await expect(app.page.locator(".row[aria-current]")).to_have_text("n200")
    await expect(app.page.locator(".row[aria-current]")).to_be_in_viewport()
    await expect(app.link("leith")).to_have_count(0)
    await app.button("Boats 250").press("ArrowLeft")
    await expect(app.link("n200")).to_have_count(0)
    await vault.save("Ports/leith.md", "# Leith")
    await app.button("Ports 1").press("ArrowRight")
    await expect(app.link("leith")).to_be_visible()
    await expect(app.link("n200")).to_have_count(0)
    await app.press("ArrowDown")
    await app.press("Enter")
    await expect(app.heading("Leith")).to_be_visible()
    await app.button("Boats 250").press("Tab")
    await expect(app.button("Edit")).to_be_focused()


async def test_a_note_has_an_outline_backlinks_in_their_sentences_and_related_notes(app, server):
    body = "# Tidal Works\n\n## Yard\n\n" + "Rope.\n\n" * 60 + "## Prices\n\nTen."
    await server.create_vault("harbour", NOTES | {TIDAL: note("org", body)}, git=False)
    await app.open(note=TIDAL)
    await app.choose("Outline", "Prices")
    await expect(app.heading("Prices")).to_be_in_viewport()
    await expect(app.field("Backlinks")).to_contain_text("Runs tidal-works.")
    await expect(app.link("jane-smith", app.field("Related"))).to_be_visible()


async def test_hidden_and_retired_notes_are_marked(app, server):
    files = {"projects/day-ferry.md": note("project", "# Day", 'supersedes: "[[night-ferry]]"\n')}
    vault = await server.create_vault("harbour", NOTES | files)
    agent = await vault.as_role("agent")
    head = app.page.locator(".note-head")
    await app.open(note=FERRY)
    await expect(head).to_contain_text("Retired")
    await expect(app.link("day-ferry", head)).to_be_visible()
    await expect(app.page.locator(".row[aria-current]")).to_contain_text("retired")
    await app.link("Jane Smith").click()
    await expect(app.heading("Jane Smith")).to_be_visible()
    await app.choose("More actions", "Hide from agents")
    await expect(head).to_contain_text("Hidden from agents")
    await expect(app.link("Jane Smith Hidden from agents")).to_be_visible()
    (await agent.tool("read", note=JANE)).refused(404, "not_found")
