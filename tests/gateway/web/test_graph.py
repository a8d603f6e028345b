"""The graph, checked by the pixels that it draws."""

from playwright.async_api import expect

from tests.gateway.web.app import FERRY, IN_BROWSER, NOTES
from tests.support.waiting import eventually

pytestmark = IN_BROWSER

RED_PEOPLE = {
    "types": {
        "person": {"folder": "people", "color": "rgb(255, 0, 0)"},
        "org": {"folder": "orgs"},
        "project": {"folder": "projects", "status": ["paused"]},
    }
}
RED_PATCH = """(canvas) => {
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  const patch = { x: 0, y: 0, area: 0 };
  for (let i = 0; i < data.length; i += 4) {
    if (data[i] < 255 || data[i + 1] || data[i + 2]) continue;
    patch.x += (i / 4) % canvas.width;
    patch.y += Math.floor(i / 4 / canvas.width);
    patch.area++;
  }
  return { x: patch.x / patch.area, y: patch.y / patch.area, area: patch.area };
}"""


async def settled(app, label):
    canvas = app.page.get_by_role("img", name=label)
    await expect(canvas).to_have_attribute("aria-busy", "false")
    return canvas


async def test_nodes_take_the_schemas_colour_and_pan_zoom_and_open(app, server):
    await server.create_vault("harbour", NOTES, schema=RED_PEOPLE, git=False)
    await app.open(tab="graph")
    canvas = await settled(app, "Graph of 4 nodes and 3 links")
    await expect(app.field("Legend")).to_contain_text("not written yet")
    start = await canvas.evaluate(RED_PATCH)

    async def patch_where(holds):
        patch = await canvas.evaluate(RED_PATCH)
        return holds(patch) and patch

    await app.page.mouse.move(400, 120)
    await app.page.mouse.down()
    await app.page.mouse.move(460, 120, steps=3)
    await app.page.mouse.up()
    moved = await eventually(lambda: patch_where(lambda red: abs(red["x"] - start["x"] - 60) < 2))
    await canvas.hover(position=moved)
    await app.page.mouse.wheel(0, -400)
    zoomed = await eventually(lambda: patch_where(lambda red: red["area"] > 2 * start["area"]))
    await canvas.click(position=zoomed)
    await app.link("Open note", app.field("Selected node")).click()
    await expect(app.page.locator(".note-title")).to_have_text("Jane Smith")


async def test_the_scope_is_a_neighbourhood_provenance_or_another_vault(app, server, vault, agent):
    await server.create_vault("spare", git=False)
    await app.open(vault="harbour", note=FERRY)
    await app.choose("More actions", "Show in the graph")
    await settled(app, "Graph of 2 nodes and 1 link")
    await app.link("2 steps").click()
    await settled(app, "Graph of 3 nodes and 2 links")

    for scope in ("Whole vault", "Best-linked notes"):
        await app.choose("Scope", scope)
        await expect(app.page.get_by_role("button", name=f"Scope: {scope}")).to_be_visible()

    await app.choose("Scope", "Provenance")
    await agent.tool("append_log", note="jane-smith", entry="bought a crane")
    await expect(app.field("Legend")).to_contain_text("actor")

    await app.choose("Scope", "spare")
    await expect(app.heading("Nothing to draw yet")).to_be_visible()
    await app.choose("Scope", "+ New vault…")
    await expect(app.heading("New vault")).to_be_visible()


async def test_one_typed_note_leaves_the_others_their_folders_colours(app, server):
    files = {"Boats/dory.md": "[[leith]]", "Ports/leith.md": "[[night-ferry]]", FERRY: NOTES[FERRY]}
    await server.create_vault("plain", files, git=False)
    await app.open(tab="graph")
    for group in ("Boats", "Ports", "project"):
        await expect(app.field("Legend")).to_contain_text(group)
