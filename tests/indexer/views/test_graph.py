import pytest

from verger.shared.html import to_html

FILES = {
    "hub.md": "---\ntype: org\n---\n# The hub\n[[a]] [[Ghost]] [[ghost]] ![[gone.png]] [[hub]]",
    "a.md": "[[b]] [[hub]] [[GHOST]]",
    "b.md": "[[latin]]",
    "fan.md": "[[hub]]",
    "alone.md": "",
    "latin.md": b"caf\xe9",
}


@pytest.fixture
async def vault(server):
    return await server.create_vault("notes", FILES)


async def draw(vault, **params):
    graph = await vault.get("/graph", **params)
    ids = [node["id"].lower().removesuffix(".md") for node in graph["nodes"]]
    return ids, sorted(f"{ids[a]}>{ids[b]}" for a, b in graph["edges"]), graph["truncated"]


async def test_a_neighbourhood_has_links_both_ways_and_one_ghost_for_a_name(vault):
    edges = ["a>ghost", "a>hub", "fan>hub", "hub>a", "hub>ghost"]
    assert await draw(vault, path="hub.md") == (["hub", "a", "ghost", "fan"], edges, False)
    nodes = (await vault.get("/graph", path="hub.md"))["nodes"]
    assert nodes[0] == {"id": "hub.md", "title": "The hub", "type": "org", "ghost": False}
    assert [node["ghost"] for node in nodes] == [False, False, True, False]


async def test_depth_reaches_further_and_a_limit_keeps_the_nearest(vault):
    assert (await draw(vault, path="hub.md", depth=3))[0][4:] == ["b", "latin"]
    assert (await draw(vault, path="hub.md", depth=3, limit=2))[::2] == (["hub", "a"], True)
    assert (await draw(vault, path="hub.md", limit=4))[2] is False


async def test_a_whole_vault_is_drawn_best_linked_first(vault):
    assert (await draw(vault))[::2] == (["hub", "a", "b", "ghost", "fan", "alone"], False)
    assert await draw(vault, limit=2) == (["hub", "a"], ["a>hub", "hub>a"], True)


async def test_a_missing_note_has_no_graph(vault):
    (await vault.get("/graph", path="gone.md")).refused(404)
    (await vault.get("/graph", depth=4)).refused(400)


async def test_the_overview_counts_types_links_and_wanted_notes(vault):
    await vault.propose("jane-smith")
    markdown = (await vault.get("/overview"))["markdown"]
    assert "Notes: 5. Waiting in the inbox: 1." in markdown
    for row in ("| (none) | 4 |", "| The hub | hub.md | 2 |", "| inbox/jane-smith.md |"):
        assert row in markdown
    assert "| ghost | 2 |" in markdown.lower()


async def test_a_title_stays_text_in_the_overview(vault):
    title = "a | <b>c</b> [d](e) *f* _g_ `h` ~~i~~ &amp; \\"
    await vault.save("b.md", f"---\ntitle: '{title}'\n---\n")
    html = to_html((await vault.get("/overview"))["markdown"])
    assert "<td>a | &lt;b&gt;c&lt;/b&gt; [d](e) *f* _g_ `h` ~~i~~ &amp;amp; \\</td>" in html
