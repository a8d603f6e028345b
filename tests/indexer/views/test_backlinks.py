SENTENCES = {
    "a.md": (
        "First. Dr. Jo walks\nto [[St. Ives|town]] daily. Last.",
        "Dr. Jo walks to [[St. Ives|town]] daily.",
    ),
    "b.md": ("# Trips\n- by bus\n- to [it](St.%20Ives.md)\n- home", "to [it](St.%20Ives.md)"),
    "c.md": ('---\ntype: org\nhome: "[[St. Ives]]"\nx: y\n---\n', 'home: "[[St. Ives]]"'),
    "d.md": ("Above\r\n\r\n## In [[St. Ives]]\r\nBelow.", "In [[St. Ives]]"),
    "e.md": ("# 旅\n雨だ。[[St. Ives]]へ行く。次。 `[[St. Ives]]`", "[[St. Ives]]へ行く。"),
    "f.md": ("# Title\nNear [[St. Ives]]\r\n\r\nBelow", "Near [[St. Ives]]"),
}


async def test_each_backlink_comes_with_its_sentence(server):
    files = {path: text for path, (text, _) in SENTENCES.items()} | {"St. Ives.md": ""}
    vault = await server.create_vault("notes", files, git=False)
    found = (await vault.get("/backlinks", path="St. Ives.md"))["backlinks"]
    assert [(each["path"], each["text"]) for each in found] == [
        (path, sentence) for path, (_, sentence) in SENTENCES.items()
    ]
    page = await vault.get("/backlinks", path="St. Ives.md", offset=1, limit=1)
    assert (page["total"], [each["line"] for each in page["backlinks"]]) == (6, [3])
    (await vault.get("/backlinks", path="gone.md")).refused(404, "not_found")


async def test_a_link_is_found_in_a_long_list_by_name_alias_or_escaped_path(server):
    others = "".join(f"- [[St. Ives {number}]]\n" for number in range(60))
    lines = {"a.md": "By [[St. Ives]]", "b.md": "By [[Porthia]]", "c.md": "By [it](St.%20Ives.md)"}
    files = {path: f"`[[St. Ives]]`\n\n{others}- {line}\n" for path, line in lines.items()}
    files["St. Ives.md"] = "---\naliases: [Porthia]\n---\n"
    vault = await server.create_vault("notes", files, git=False)
    found = (await vault.get("/backlinks", path="St. Ives.md"))["backlinks"]
    assert {each["path"]: (each["line"], each["text"]) for each in found} == {
        path: (63, line) for path, line in lines.items()
    }
