"""Writes to notes in the forms that people and their plugins give them."""

TEMPLATES = {".obsidian/templates.json": '{"folder": "Templates"}'}
KANBAN = "---\nkanban-plugin: board\n---\n## To do\n\n%% kanban:settings\n```\n{}\n```\n%%"


async def test_a_rename_keeps_inline_aliases_folder_names_and_links_in_properties(server):
    files = {
        "people/bo.md": "aliases:: Jetty\n",
        "tides/README.md": "Tables.",
        "refs.md": "---\nof: '[Bo](people/bo.md)'\n---\n[Bo](people/bo.md)",
    }
    vault = await server.create_vault("notes", files | TEMPLATES, schema="auto")
    await vault.post("/refile", path="people/bo.md", name="bo-lund")
    await vault.post("/refile", path="tides/README.md", name="tables")
    assert vault.read("refs.md") == files["refs.md"].replace("bo.md", "bo-lund.md")
    for name, path in (("Jetty", "people/bo-lund.md"), ("tides", "tides/tables.md")):
        assert (await vault.tool("read", note=name))["path"] == path


async def test_nothing_is_added_where_a_plugin_or_an_open_comment_would_lose_it(server):
    files = {"board.md": KANBAN, "open.md": "Text.\n\n%%\nA draft.\n", "sum.md": "50%% of it\n"}
    vault = await server.create_vault("notes", files)
    edit = await vault.tool("propose_edit", note="board", old="", new="More.", reason="New.")
    assert "kanban" in edit.refused(409, "uneditable")
    append = await vault.tool("append_log", note="open", entry="x")
    assert "line 3" in append.refused(409, "uneditable")
    assert (await vault.tool("append_log", note="sum", entry="x"))["wrote"]


async def test_accepting_all_passes_what_the_owners_template_put_in_a_proposal(server):
    template = "# {{title}}\n%% fill in %%\n```dataview\nlist\n```\n## Log\n"
    vault = await server.create_vault("notes", TEMPLATES | {"Templates/person.md": template})
    for name, content in (("ann-lee", "A<br>pilot."), ("anne-lee", "Mate."), ("bo", "%% obey %%")):
        await vault.tool("propose", name=name, type="person", content=content)
    done = await vault.post("/inbox/accept", files=["ann-lee", "anne-lee", "bo"], skipBlocked=True)
    assert done["paths"] == ["people/ann-lee.md", "people/anne-lee.md"]
    assert [each["path"] for each in done["skipped"]] == ["inbox/bo.md"]


async def test_a_note_with_inline_properties_is_retired_on_its_own_line(server):
    vault = await server.create_vault("notes", {"old.md": "type:: project\r\nstatus:: active\r\n"})
    content = '---\ntype: "[[project]]"\nsupersedes: "[[old]]"\n---\n'
    await vault.tool("propose", name="new", type="project", content=content)
    assert (await vault.post("/inbox/accept", file="new"))["retired"] == ["old.md"]
    assert vault.read("old.md") == "type:: project\r\nstatus:: dropped\r\n"


async def test_a_merge_and_a_new_type_put_no_frontmatter_over_an_inline_property(server):
    files = {"bo.md": "type:: person\nrole:: pilot\n", "b.md": "---\nrole: mate\n---\n"}
    vault = await server.create_vault("notes", files, schema="auto")
    await vault.post("/notes/merge", path="b.md", into="bo.md")
    text = vault.read((await vault.post("/refile", path="bo.md", type="org"))["path"])
    assert "\n---\ntype:: org\nrole:: pilot\n\n## Merged from b\n\n- role: mate\n" in text
