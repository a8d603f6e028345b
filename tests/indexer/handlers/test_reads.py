from tests.support.waiting import eventually
from verger.shared.etags import etag


async def test_a_note_is_read_as_it_is_on_disk_now(server):
    vault = await server.create_vault("notes", {"pier.md": "old", "tidal.md": ""}, git=False)
    text = (
        "\ufeff---\r\ntags:\r\n  - sea\r\nsource: call: kickoff\r\n---\r\n[[tidal]] [[ghost#x|y]]"
    )
    vault.write("pier.md", text)
    reply = await vault.get("/note", path="pier.md")
    assert (reply["content"], reply.headers["ETag"]) == (text, etag(text.encode()))
    assert reply["meta"]["frontmatter"] == {"tags": ["sea"], "source": "call: kickoff"}
    assert (reply["note"]["links"], reply["note"]["unresolved"]) == (["tidal.md"], ["ghost"])
    again = await vault.get("/note", {"If-None-Match": reply.headers["ETag"]}, path="pier.md")
    assert again.status == 304


async def test_what_is_not_a_readable_note_is_refused_with_the_cause(server, tmp_path):
    files = {"old.md": b"caf\xe9", "big.md": "x" * 600_000, "d.md/a.md": ""}
    vault = await server.create_vault("notes", files, git=False)
    (tmp_path / "far.md").write_text("far")
    (vault.root / "out.md").symlink_to(tmp_path / "far.md")
    for path, status, code, cause in [
        ("none.md", 404, "not_found", "no note"),
        ("old.md", 400, "invalid", "not UTF-8"),
        ("big.md", 413, "too_large", "512 KB"),
        ("d.md", 400, "invalid", "not a regular file"),
        ("out.md", 400, "outside_vault", "outside"),
        ("../far.md", 400, "outside_vault", "outside"),
        ("vault.json", 400, "invalid", "not a note"),
    ]:
        assert cause in (await vault.get("/note", path=path)).refused(status, code)


async def test_the_index_keeps_its_tag_until_something_changes(server):
    files = {f"{number}.md": "" for number in range(600)}
    vault = await server.create_vault("notes", files, git=False)
    first = await vault.get("/index")
    assert {note["path"] for note in first["notes"]} == {*files, "vault-conventions.md"}
    assert (await server.get("/api/vaults")).json[0]["noteCount"] == 600
    unchanged = {"If-None-Match": first.headers["ETag"]}
    assert (await vault.get("/index", unchanged)).status == 304
    await vault.save("1.md", "[[2]]")
    assert (await vault.get("/index", unchanged)).status == 200


async def test_a_proposal_is_listed_with_its_duplicates_and_look_alikes(server):
    files = {
        "people/jane-smith.md": "---\naliases: [JS]\n---\n",
        "people/joan-smythe.md": "",
        "inbox/joan-smyth.md": "---\ntype: person\nsource: call\naliases: [js]\n---\n",
        "inbox/term.md": "---\ntype: glossary\n---\n",
    }
    vault = await server.create_vault("notes", files, git=False)
    joan, term = (await vault.get("/inbox"))["proposals"]
    assert (joan["source"], joan["target"]) == ("call", "people/joan-smyth.md")
    assert joan["duplicates"] == ["people/jane-smith.md"]
    assert [each["path"] for each in joan["similar"]] == ["people/joan-smythe.md"]
    assert (term["target"], term["duplicates"], term["similar"]) == (None, [], [])


async def test_a_first_build_is_announced_as_a_resync(server):
    await server.create_vault("notes", {"pier.md": ""}, git=False)
    await eventually(lambda: "resync" in [event.type for event in server.events])
    assert "fs.changed" not in [event.type for event in server.events]
    assert b'verger_notes{vault="notes"} 1' in (await server.get("/metrics")).body


async def test_an_index_that_is_sent_in_pieces_arrives_whole(server, monkeypatch):
    vault = await server.create_vault("many", {f"{n}.md": "Größe" for n in range(50)}, git=False)
    whole = await vault.get("/index")
    monkeypatch.setattr("verger.gateway.replies._PIECE_BYTES", 999)
    assert (await vault.get("/index")).body == whole.body


async def test_only_warnings_that_the_owner_asked_for_are_given(server):
    files = {
        "vault.json": '{"naming": "free", "checkPaths": false, "requiredFrontmatter": []}',
        ".obsidian/templates.json": '{"folder": "Forms"}',
        ".obsidian/app.json": '{"userIgnoreFilters": ["Old/"]}',
        "Forms/Plan.md": "---\ntype: person\nstatus: {{x}\n---\n[[{{title}}]]",
        "Old/Plan.md": "---\ntype: unheard-of\n---\n",
        **dict.fromkeys(["a/plan.md", "b/plan.md", "a/index.md", "b/index.md"], ""),
        "full.md": "word " * 100_000,
    }
    vault = await server.create_vault("notes", files, git=False)
    notes = {note["path"]: note for note in (await vault.get("/index"))["notes"]}
    assert [path for path in notes if notes[path]["warnings"]] == ["full.md"]
    assert (notes["Forms/Plan.md"]["type"], notes["Forms/Plan.md"]["unresolved"]) == (None, [])


async def test_a_folder_filter_finds_documents_too(server):
    canvas = '{"nodes": [{"text": "zebra"}]}'
    vault = await server.create_vault("maps", {"a/x.canvas": canvas, "b/y.canvas": canvas})
    assert await vault.search("zebra folder:a") == ["a/x.canvas"]


async def test_the_index_is_whole_with_several_batches_and_with_no_notes(server, monkeypatch):
    monkeypatch.setattr("verger.indexer.handlers.reads._NOTES_PER_BATCH", 2)
    files = {f"n{n}.md": 'A text with ,"body": in it.' for n in range(4)}
    vault = await server.create_vault("notes", files | {"bad.md": b"\xff"}, git=False)
    paths = [note["path"] for note in (await vault.get("/index"))["notes"]]
    assert paths == [*files, "vault-conventions.md"]
    for path in paths:
        (vault.root / path).unlink()

    async def is_empty():
        return (await vault.get("/index"))["notes"] == []

    await eventually(is_empty)
    assert [each["path"] for each in (await vault.get("/index"))["skipped"]] == ["bad.md"]
