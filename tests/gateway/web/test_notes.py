"""Browsing, reading, refiling and taking back."""

from playwright.async_api import expect

from tests.gateway.web.app import FERRY, IN_BROWSER, JANE, NOTES, TIDAL, note

pytestmark = IN_BROWSER

SQUARE = '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40"/>'
MARKUP = "<img src=x onerror=alert(1)>"
HOSTILE = f"""# {MARKUP}

<script>alert(1)</script>
{MARKUP}
<a href="javascript:alert(1)">press</a> [also](javascript:alert(1))
<form action="/api/session"><button>Sign in again</button></form>
<div style="position:fixed;inset:0" id="toasts" class="shell">cover</div>
<iframe src="/"></iframe>

![remote](https://pictures.invalid/a.png) [[{MARKUP}]]

`<b>code stays code</b>`
"""


async def test_notes_are_browsed_by_type_and_searched_while_typing(app, vault):
    titles = app.page.locator("a.row[data-path*='/'] .row-title > span:not(.dot)")
    await app.open(tab="notes")
    await expect(titles).to_have_text(["Tidal Works", "Jane Smith", "Night Ferry"])
    await app.link("Types").click()
    await app.link("person 1").click()
    await expect(titles).to_have_text(["Jane Smith"])
    await app.link("Remove the filter person").click()
    await app.press("/")
    await app.page.keyboard.type("boatyard")
    await expect(titles).to_have_text(["Tidal Works"])
    await expect(app.page.locator("mark")).to_have_text("boatyard")


async def test_a_folder_or_a_tag_narrows_the_list(app, server):
    files = {"Old logs/a.md": note("org", "# Aweigh", "tags: [sea]\n"), "Old logs/b.md": "# Bow"}
    await server.create_vault("harbour", NOTES | files, git=False)
    titles = app.page.locator(".row-title > span:not(.dot)")
    await app.open(folder="Old logs")
    await expect(titles).to_have_text(["Aweigh", "Bow"])
    await app.link("Aweigh").click()
    await app.link("sea", app.field("Properties")).click()
    await expect(titles).to_have_text(["Aweigh"])
    await app.link("Remove the filter #sea").click()
    await app.link("Tags").click()
    await app.link("#sea 1").click()
    await expect(titles).to_have_text(["Aweigh"])


async def test_a_vault_with_few_typed_notes_is_browsed_by_its_top_folders(app, server):
    files = {"Boats/small/dory.md": "", "Ports/leith.md": "", JANE: NOTES[JANE]}
    await server.create_vault("plain", files, git=False)
    await app.open(tab="notes")
    await expect(app.page.locator("button.row")).to_have_text(
        ["Boats1", "small1", "people1", "Ports1"]
    )
    await app.button("small 1").click()
    await expect(app.link("dory")).to_be_visible()


async def test_the_back_button_returns_to_the_place_in_a_long_note(app, server):
    long = "Knots.\n\n" * 200 + "![[tidal-works]]"
    await server.create_vault("harbour", NOTES | {"long.md": long}, git=False)
    await app.open(note="long.md")
    await app.link("Open tidal-works").click()
    await expect(app.page.locator(".note-title")).to_have_text("Tidal Works")
    await expect(app.page).to_have_title("tidal-works · Notes · harbour · Verger")
    await app.page.go_back()
    await expect(app.link("Open tidal-works")).to_be_in_viewport()


async def test_a_long_list_arrives_a_page_at_a_time(app, server):
    await server.create_vault("many", {f"n{n:03}.md": "Text" for n in range(130)}, git=False)
    requested = []
    app.page.on("request", lambda request: requested.append(request.url))
    await app.open(tab="notes")
    rows = app.page.locator(".row[data-path^=n]")
    await expect(rows).to_have_count(100)
    await app.page.get_by_role("button", name="more").first.click()
    await expect(rows).to_have_count(130)
    assert [url for url in requested if "/index" in url] == []


async def test_a_note_shows_its_markup_properties_and_backlinks(app, server):
    body = (
        "# Rich\n\n> [!warning] Spring tide\n> Moor early.\n\n| Berth | Fee |\n|---|---|\n"
        "| 4 | 12 |\n\n![[tidal-works]]\n\n![[chart.svg]]\n\nSee [[jane-smith#Log|her log]]."
    )
    files = {"rich.md": note("lesson", body, 'client: "[[tidal-works]]"\n'), "chart.svg": SQUARE}
    await server.create_vault("harbour", NOTES | files, git=False)
    await app.open(note="rich.md")
    prose = app.page.locator(".prose")
    await expect(prose.locator("[data-callout=warning]")).to_contain_text("Moor early.")
    await expect(prose.get_by_role("cell", name="12")).to_be_visible()
    await expect(prose.locator("[data-embed]")).to_contain_text("A boatyard")
    await expect(prose.locator("img")).to_have_js_property("naturalWidth", 40)
    await expect(app.link("tidal-works", app.field("Properties"))).to_be_visible()
    await app.link("her log", prose).click()
    await expect(app.field("Properties")).to_contain_text("JS")
    await expect(app.link("rich", app.field("Backlinks"))).to_be_visible()


async def test_script_and_markup_in_a_note_are_harmless_text(app, server):
    path = f"inbox/{MARKUP}.md"
    text = note("person", HOSTILE, f'aliases: ["{MARKUP}"]\n')
    await server.create_vault("harbour", {path: text, "copy.md": text}, git=False)
    requested = []
    app.page.on("request", lambda request: requested.append(request.url))
    for route in ({"note": "copy.md"}, {"tab": "inbox", "note": path}):
        await app.open(**route)
        await expect(app.page.locator(".prose code").first).to_have_text("<b>code stays code</b>")
        await expect(app.field("Properties").first).to_contain_text(MARKUP)
        live = "script, iframe, form, button, [onerror], [style], [id=toasts], [href^=javascript]"
        await expect(app.page.locator(".prose").locator(live)).to_have_count(0)
        await expect(app.page.locator("main img[src]")).to_have_count(0)
    await expect(app.page.locator(".row")).to_contain_text(MARKUP)
    assert [url for url in requested if not url.startswith(server.url)] == []


async def test_an_unresolved_link_offers_to_create_the_note(app, vault):
    await app.open(note=TIDAL)
    await app.link("Old Pier", app.page.locator(".prose")).click()
    await expect(app.field("Name")).to_have_value("Old Pier")
    await app.field("Type").select_option("system")
    await app.confirm("Create note")
    await expect(app.field("Note text")).to_have_value(vault.read("systems/old-pier.md"))


async def test_a_duplicate_name_points_to_the_other_note(app, vault):
    app.expect_refusal(409)
    await app.open(tab="notes")
    await app.button("New note").click()
    await app.field("Name").fill("JS")
    await app.press("Enter")
    await app.link("Open jane-smith", app.dialog).click()
    await expect(app.heading("Jane Smith")).to_be_visible()


async def test_moving_and_renaming_preview_the_path_alias_and_dropped_status(app, vault):
    await app.open(note=FERRY)
    await app.button("Move").click()
    await expect(app.button("Apply")).to_be_disabled()
    await app.field("Type").select_option("lesson")
    preview = app.page.locator(".refile-preview dd")
    await expect(preview).to_have_text(["lessons/night-ferry.md", "paused"])
    assert (vault.root / FERRY).exists()
    await app.button("Apply").click()
    await expect(app.page.locator(".pane-bar .path")).to_have_text("lessons/night-ferry.md")
    await app.button("Rename").click()
    await app.field("Name").fill("Dawn Ferry")
    await expect(preview).to_have_text(["lessons/dawn-ferry.md", "night-ferry"])
    await app.button("Apply").click()
    await expect(app.page.locator(".pane-bar .path")).to_have_text("lessons/dawn-ferry.md")
    await expect(app.field("Properties")).to_contain_text("night-ferry")


async def test_moving_to_a_folder_warns_of_links_that_it_leaves_behind(app, vault):
    await app.open(note=await vault.file("omar", content="Works with [Jane](jane-smith.md)."))
    await app.button("Move").click()
    await app.field("Folder").fill("crew/old")
    await expect(app.page.locator(".refile-preview dd")).to_have_text(["crew/old/omar.md"])
    await expect(app.page.locator(".refile-preview .warning")).to_contain_text("jane-smith.md")


async def test_history_shows_a_diff_and_undoes_a_version(app, vault):
    await vault.save(JANE, NOTES[JANE].replace("Runs", "Sold"))
    await app.open(note=JANE)
    await app.choose("More actions", "History")
    await app.button("Changes").first.click()
    await expect(app.page.locator(".diff del")).to_have_text("-Runs [[tidal-works]].")
    await expect(app.page.locator(".diff ins")).to_have_text("+Sold [[tidal-works]].")
    await app.button("Undo").first.click()
    await expect(app.page.locator(".entry.undone")).to_have_count(1)
    assert vault.read(JANE) == NOTES[JANE]


async def test_history_shows_this_notes_part_of_a_write_also_under_its_old_name(app, vault):
    await vault.save(JANE, NOTES[JANE].replace("Runs", "Sold"))
    moved = await vault.post("/refile", path=JANE, name="jane-marsh", rewriteLinks=True)
    await app.open(note=FERRY, mode="history")
    await app.button("Changes").first.click()
    await expect(app.page.locator(".diff ins")).to_contain_text(["[[jane-marsh"])
    await expect(app.page.locator(".diff")).to_have_count(1)
    await app.open(note=moved["path"], mode="history")
    await app.button("Changes", app.page.locator(".entry", has_text="edited")).click()
    await expect(app.page.locator(".diff ins")).to_have_text("+Sold [[tidal-works]].")


async def test_a_deleted_note_comes_back_with_undo(app, vault):
    await app.open(note=FERRY)
    await app.choose("More actions", "Delete…")
    await app.confirm("Delete")
    await expect(app.link("Night Ferry")).to_have_count(0)
    await app.button("Undo", app.toast).click()
    await expect(app.link("Night Ferry")).to_be_visible()
    assert vault.read(FERRY) == NOTES[FERRY]


async def test_one_filed_note_is_merged_into_another(app, vault):
    await app.open(note=FERRY)
    await app.choose("More actions", "Merge into another note…")
    await app.page.keyboard.type("tidal")
    await app.press("Enter")
    await expect(app.heading("Merge into tidal-works?")).to_be_visible()
    await app.confirm("Merge")
    await expect(app.heading("Tidal Works")).to_be_visible()
    assert "Led by" in vault.read(TIDAL)
