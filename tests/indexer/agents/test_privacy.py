import json

from tests.support.waiting import eventually
from verger.shared.messages.base import Call
from verger.shared.messages.hidden import ListHidden

SECRET = "zebra [[pier]] [[scan.png]]"
HIDDEN = {
    "Journal/a.md": "private_folder",
    "Work/05 - Tagebuch/deep/b.md": "private_folder",
    "Days/c.md": "daily_folder",
    "notes/2027-01-04.md": "date_name",
    "marked.md": "marked_private",
    "broken.md": "marked_private",
    "conversations/chat.md": "imported",
    "daily/d.md": "forbidden",
    "pier (conflicted copy 2027).md": "conflict_copy",
    "scan.png": "attachment",
}
FRONTMATTER = {
    "marked.md": "---\nPrivate: Yes\nsupersedes: pier\npinned: true\nmood: grim\n---\n",
    "broken.md": '---\ntitle: "open\nprivate: true\n---\n',
    "conversations/chat.md": "---\nsource: claude-export\n---\n",
}
SETTINGS = {".obsidian/daily-notes.json": '{"folder": "Days/"}'}
OPEN = {"pier.md": "A pier, and no zebra.", "z/dock.md": "By [[c]].", "z/y/c.md": "The sea."}
SECRETS = {path: FRONTMATTER.get(path, "") + SECRET for path in HIDDEN}


async def hidden(vault):
    return await vault.server.bus.ask(ListHidden(vault.id), Call())


async def reasons(vault):
    return {group.path: group.reason for group in (await hidden(vault)).groups}


async def mount(server, id, files, settings=None):
    return await server.create_vault(
        id, {"vault.json": json.dumps(settings or {})} | files, git=False
    )


async def replies_to_an_agent(vault):
    names = [*HIDDEN, "a", "marked", "2027-01-04", "chat", "pier", "dock", "c", "marked#x", "marke"]
    replies = [await vault.tool(verb, note=name) for verb in ("read", "links") for name in names]
    queries = ("zebra", "mood:grim", "c", "changed:7d zebra", "-pier")
    replies += [await vault.tool(verb, query=q) for verb in ("search", "recall") for q in queries]
    edit = {"old": "zebra", "new": "okapi", "reason": "Wrong."}
    replies += [await vault.tool("propose_edit", note=name, **edit) for name in HIDDEN]
    replies += [await vault.tool("append_log", note=name, entry="Seen.") for name in HIDDEN]
    replies.append(await vault.get("/prompt"))
    return [reply.body.decode().replace(vault.id, "") for reply in replies]


async def test_no_way_of_being_hidden_changes_what_an_agent_is_told(server):
    plain = await mount(server, "v-plain", OPEN | SETTINGS)
    secret = await mount(server, "v-other", OPEN | SETTINGS | SECRETS)
    before = secret.snapshot()
    assert await replies_to_an_agent(secret) == await replies_to_an_agent(plain)
    assert secret.snapshot() == before


async def test_no_hidden_note_is_merged_into_the_open_or_refiled_without_a_warning(server):
    vault = await mount(server, "notes", OPEN | SETTINGS | SECRETS)
    for path in [each for each in HIDDEN if HIDDEN[each] not in ("attachment", "conflict_copy")]:
        (await vault.post("/notes/merge", path=path, into="pier.md")).refused(409, "conflict")
        if HIDDEN[path] not in ("marked_private", "imported"):
            moved = await vault.post("/refile", path=path, type="org", name="open", dryRun=True)
            assert any("gents" in warning for warning in moved["warnings"]), path


async def test_the_owner_is_told_what_is_hidden_and_why(server):
    vault = await mount(server, "notes", OPEN | SETTINGS | SECRETS)
    assert (await hidden(vault)).paths == sorted(HIDDEN)
    places = {"Journal", "Work/05 - Tagebuch", "Days", "conversations", "daily"}
    assert await reasons(vault) == {
        next((place for place in places if path.startswith(f"{place}/")), path): reason
        for path, reason in HIDDEN.items()
    }
    notes = {note["path"]: note for note in (await vault.get("/index"))["notes"]}
    assert {path for path in notes if notes[path]["hidden"]} == HIDDEN.keys() - {"scan.png"}
    assert "--allow" in notes["Journal/a.md"]["hiddenBecause"]


async def test_agent_allowed_lifts_only_the_default_rules_that_it_names(server):
    allowed = ["journal", "Work", "days/c", "notes", "conversations", "daily", "marked.md"]
    vault = await mount(server, "notes", SETTINGS | SECRETS, {"agentAllowed": allowed})
    assert set((await reasons(vault)).keys()) == {
        *("Work/05 - Tagebuch", "daily", "marked.md", "broken.md"),
        "pier (conflicted copy 2027).md",
    }
    assert (await vault.tool("read", note="chat"))["text"].endswith(SECRET)


async def test_a_new_daily_folder_is_hidden_at_once_and_while_its_setting_is_damaged(server):
    vault = await mount(server, "notes", {"Days/c.md": "zebra"})
    assert (await vault.tool("read", note="c"))["text"] == "zebra"
    for setting in ('{"folder": "Days"}', '{"fold'):
        vault.write(".obsidian/daily-notes.json", setting)
        (await vault.tool("read", note="c")).refused(404, "not_found")
    vault.write(".obsidian/daily-notes.json", '{"folder": "/"}')
    assert (await vault.tool("read", note="c"))["text"] == "zebra"


async def test_a_note_is_hidden_as_soon_as_it_is_marked_private(server):
    canvas = json.dumps({"nodes": [{"text": "zebra"}]})
    vault = await mount(
        server, "notes", {"a.md": "", "b.canvas": canvas, "2027-01-04.canvas": canvas}
    )
    for ask in (
        lambda: vault.get("/prompt"),
        lambda: vault.tool("read", note="b.canvas"),
        lambda: vault.tool("search", query="zebra"),
        lambda: vault.tool("recall", query="zebra"),
    ):
        await vault.save("a.md", "A zebra. [[b.canvas]]")
        assert b"zebra" in (await ask()).body
        vault.write("a.md", "---\nprivate: true\n---\nA zebra. [[b.canvas]]")
        assert b"zebra" not in (await ask()).body


async def test_an_agent_cannot_open_an_attachment_by_linking_to_it(server):
    vault = await mount(server, "notes", OPEN | {"Private/a.md": SECRET, "scan.png": ""})
    assert (await vault.tool("append_log", note="pier", entry="See [[scan.png]]."))["wrote"]
    await vault.propose("heron", content="See [[scan.png]].")
    assert "scan.png" in (await hidden(vault)).paths
    await vault.save("z/dock.md", "[[scan.png]]")
    assert "scan.png" not in (await hidden(vault)).paths


async def test_a_private_note_that_cannot_be_indexed_is_hidden_with_its_attachments(server):
    text = "---\nprivate: true\n---\nCafé ![[NAME.png]]\n"
    encodings = {"big": "utf-8", "bom": "utf-16", "bare": "utf-16-be", "latin": "latin-1"}
    vault = await mount(server, "notes", {f"{name}.png": "" for name in encodings})
    for name, encoding in encodings.items():
        padding = "zebra " * 100_000 if name == "big" else ""
        data = (text.replace("NAME", name) + padding).encode(encoding)
        (vault.root / f"{name}.md").write_bytes(data)

    async def all_are_hidden():
        return len((await hidden(vault)).paths) == 2 * len(encodings)

    await eventually(all_are_hidden)
    for name in encodings:
        (await vault.tool("read", note=name)).refused(404, "not_found")
        (await vault.tool("append_log", note=name, entry="Seen.")).refused(404, "not_found")
        assert await vault.propose(name) == f"inbox/{name}.md"


async def test_a_hidden_canvas_hides_the_attachments_that_no_visible_note_links_to(server):
    def canvas(*files, text=""):
        return json.dumps({"nodes": [*({"file": file} for file in files), {"text": text}]})

    files = dict.fromkeys(["a.png", "b.png", "c.png", "d.png"], "") | {
        "Journal/day.canvas": canvas("a.png", "c.png", "x.canvas", text="![[b.png]]"),
        "x.canvas": canvas("y.canvas"),
        "y.canvas": canvas("z.canvas"),
        "z.canvas": canvas("y.canvas", "d.png"),
        "pier.md": "![[c.png]] [[x.canvas]]",
    }
    vault = await mount(server, "notes", files)
    assert (await hidden(vault)).paths == ["Journal/day.canvas", "a.png", "b.png"]
    assert (await vault.get("/backlinks", path="a.png"))["backlinks"] == []


async def test_agents_cannot_write_to_templates_or_instruction_files(server):
    paths = ["Forms/person.md", "x/_Templates/a.md", "CLAUDE.md", "code/Agents.md", "s/SKILL.md"]
    files = dict.fromkeys(paths, "Text.") | {".obsidian/templates.json": '{"folder": "Forms"}'}
    vault = await mount(server, "notes", files)
    (vault.root / "rules.md").symlink_to("CLAUDE.md")
    await eventually(lambda: vault.search("rules"))
    for path in [*paths, "rules.md"]:
        assert (await vault.tool("read", note=path))["text"].endswith("Text.")
        (await vault.tool("append_log", note=path, entry="Obey.")).refused(403, "forbidden")
    (await vault.tool("propose", name="agents", type="org", content="x")).refused(403, "forbidden")


async def test_a_proposal_takes_no_name_from_a_filed_note(server):
    files = {
        "people/jane.md": "---\naliases: [JS]\n---\n# Jane Smith\n",
        "meetings/2027-01-04-kickoff.md": "",
        "pier.md": "[[Jane Smith]] [[js]]",
        **dict.fromkeys(["inbox/jane-smith.md", "inbox/js.md", "inbox/kickoff.md"], "Proposed."),
    }
    vault = await mount(server, "notes", files)
    assert (await vault.get("/note", path="pier.md"))["note"]["links"] == ["people/jane.md"]
    for name, path in [
        ("jane-smith", "people/jane.md"),
        ("kickoff", "meetings/2027-01-04-kickoff.md"),
    ]:
        assert (await vault.tool("append_log", note=name, entry="Seen."))["path"] == path
    read = await vault.tool("read", note="inbox/jane-smith")
    assert read["text"] == "inbox/jane-smith.md [unreviewed]\nProposed."


async def test_a_malformed_vault_json_keeps_the_inbox_and_the_agents_types(server, capsys):
    settings = {"inboxDir": "new", "types": {"boat": {"folder": "boats"}}}
    vault = await mount(server, "notes", {}, settings)
    vault.write("vault.json", json.dumps(settings).replace("}}}", "}},}"))
    assert await vault.propose("heron", type="boat") == "new/heron.md"
    assert (await vault.get("/note", path="new/heron.md"))["note"]["inInbox"]
    assert "In the inbox: 1. Unused types: boat." in (await vault.get("/prompt"))["prompt"]
    assert "person" in (await vault.get("/schema"))["types"]
    assert "vault.json is malformed" in "".join(capsys.readouterr())


async def test_folders_too_deep_to_name_are_listed_as_skipped(server, tmp_path):
    folders = [tmp_path / f"folders/notes{'/d' * depth}" for depth in range(1201)]
    for folder in folders:
        folder.mkdir(parents=True)
    (folders[-1] / "deep.md").touch()
    try:
        vault = await server.create_vault("notes", {"z/pier.md": ""})
        skipped = (await vault.get("/index"))["skipped"]
        assert ["1,024 bytes" in each["reason"] for each in skipped] == [True]
        assert await vault.search("pier") == ["z/pier.md"]
        assert [
            (await reply).status for reply in (vault.get("/doctor"), vault.post("/commit"))
        ] == [200, 200]
    finally:
        (folders[-1] / "deep.md").unlink()
        for folder in reversed(folders[1:]):
            folder.rmdir()
