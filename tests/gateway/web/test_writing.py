"""The editor's help with markdown: lists, formatting keys, the preview and pictures."""

from playwright.async_api import expect

from tests.gateway.web.app import IN_BROWSER, JANE

pytestmark = IN_BROWSER

# The text before, with its selection between ‹ and ›; the keys; the text after.
TYPING = [
    ("- a‹›", "Enter b", "- a\n- b"),
    ("9) [x] a‹›", "Enter b", "9) [x] a\n10) [ ] b"),
    ("> - a‹›", "Enter b", "> - a\n> - b"),
    ("- a‹›", "Enter Enter b", "- a\nb"),
    ("- a‹›", "Shift+Enter b", "- a\nb"),
    ("- a‹›", "Enter Tab b Enter Enter c", "- a\n\t- b\n- c"),
    ("- a\n    - b\n- c‹›", "Tab", "- a\n    - b\n    - c"),
    ("‹\t- a\n\t- b\n›\t- c", "Shift+Tab", "- a\n- b\n\t- c"),
    ("```\n- a‹›", "Enter b", "```\n- a\nb"),
    ("**a**‹›", "Enter b", "**a**\nb"),
    ("‹a ›b", "Control+b Control+i", "***a*** b"),
    ("**‹a›**", "Control+b", "a"),
    ("‹a›", "Control+k u", "[a](u)"),
    ("a‹›", "Control+Enter Control+Enter", "- [x] a"),
    ("‹a›", "Control+b Control+z", "a"),
]
SELECT = """(box, marked) => {
  box.value = marked.replace(/[‹›]/g, "");
  box.setSelectionRange(marked.indexOf("‹"), marked.indexOf("›") - 1);
}"""
BRING_PICTURE = """async (box, kind) => {
  const data = new DataTransfer();
  const picture = await (await fetch("/app/icon-192.png")).blob();
  data.items.add(new File([picture], "my [dock].png", { type: "image/png" }));
  box.dispatchEvent(kind === "paste"
    ? new ClipboardEvent(kind, { clipboardData: data, cancelable: true })
    : new DragEvent(kind, { dataTransfer: data, cancelable: true }));
}"""


async def test_lists_continue_and_the_usual_keys_format(app, vault):
    await app.open(note=JANE, mode="edit")
    box = app.field("Note text")
    await expect(box).to_be_focused()
    for before, keys, after in TYPING:
        await box.evaluate(SELECT, before)
        for key in keys.split():
            await app.press(key)
        assert await box.input_value() == after, (before, keys)
    await box.evaluate(SELECT, "- a‹›")
    await app.press("Escape")
    await app.press("Tab")
    await expect(box).not_to_be_focused()


async def test_pasted_and_dropped_pictures_are_stored_and_show_in_the_preview(app, vault):
    await app.open(note=JANE, mode="edit")
    box = app.field("Note text")
    await box.fill("A **dock**\n")
    await app.button("Preview").click()
    preview = app.page.locator(".preview")
    await expect(preview.locator("strong")).to_have_text("dock")
    for done, kind in enumerate(("paste", "drop"), 1):
        await box.evaluate(BRING_PICTURE, kind)
        await expect(preview.locator("img")).to_have_count(done)
    await expect(preview.locator("img").last).to_have_js_property("naturalWidth", 192)
    assert len([path for path in vault.snapshot() if path.endswith(".png")]) == 2
    assert "dock" not in vault.read(JANE)
