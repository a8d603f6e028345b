LONG = "# Pier\r\n## Costs\r\nHigh.\r\n### Notes\r\nOak.\r\n"
LONG += "## C# tips\r\nNone. ^tip\r\n### Notes\r\nTar."
FILES = {
    "pier.md": LONG,
    "pier-costs.md": "Another note.",
    "C#.md": "# A\nSharp.",
    "Issue #4.md": "4",
}


async def test_a_section_is_read_by_its_heading(server):
    vault = await server.create_vault("notes", FILES, git=False)
    for name, text in {
        "pier#costs": "## Costs\r\nHigh.\r\n### Notes\r\nOak.\r\n",
        "[[pier.md#Costs#Notes|x]]": "### Notes\r\nOak.\r\n",
        "pier#C# tips#Notes": "### Notes\r\nTar.",
        "pier#^tip": "None. ^tip\r\n",
        "C#": FILES["C#.md"],
        "Issue #4": "4",
    }.items():
        assert (await vault.tool("read", note=name))["text"] == text
    refusal = (await vault.tool("read", note="pier#Prices")).refused(404, "not_found")
    assert "Pier, Costs, Notes, C# tips" in refusal
