import json
import random
import re

from tests.triage.importing.exports import chatgpt, said, send, zipped
from tests.triage.vaults.vaults import fields, notes
from verger.shared import limits
from verger.shared.notes.inert import find_concealed
from verger.triage.importing.inert_turns import inert_turn

FERRY = chatgpt("c1", "Ferry: times?", "When does the kestrel leave?", "At nine.")
PATH = "conversations/2024-03-05-ferry-times.md"


def body(vault, path):
    return vault.read(path).split("---\n", 2)[2]


async def test_a_conversation_becomes_a_dated_note_that_starts_hidden(vault):
    agent = await vault.as_role("agent")
    export = {"conversations.json": [FERRY], "user.json": "{}", "chat.html": "<p>"}
    preview = await send(vault, export, dryRun="true")
    assert (preview["paths"], notes(vault)) == ([PATH], set())

    reply = await send(vault, export)
    assert (reply["format"], reply["notes"], reply["committed"]) == ("chatgpt", 1, True)
    assert [each["path"] for each in reply["leftOut"]] == ["chat.html", "user.json"]
    assert (
        body(vault, PATH) == "\n## User\n\nWhen does the kestrel leave?\n\n## ChatGPT\n\nAt nine.\n"
    )
    assert fields(vault, PATH)["title"] == "Ferry: times?"
    assert (await vault.get("/note", path=PATH))["note"]["warnings"] == []
    assert await vault.search("kestrel") == [PATH]
    assert PATH not in (await agent.tool("search", query="kestrel"))["text"]
    assert "--allow conversations" in reply["notice"]
    await vault.post("/privacy", allow=reply["hidden"])
    assert PATH in (await agent.tool("search", query="kestrel"))["text"]


async def test_importing_again_adds_only_what_is_new_and_changes_no_note(vault):
    first = await send(vault, json.dumps([FERRY]).encode("utf-8-sig"))
    vault.write(PATH, mine := vault.read(PATH) + "My remark.\n")
    again = await send(vault, {"conversations.json": [FERRY | {"title": "Renamed"}]})
    assert (again["notes"], again["unchanged"], notes(vault)) == (0, 1, {PATH})

    longer = chatgpt("c1", "Ferry: times?", "When does the kestrel leave?", "At nine.", "Sundays?")
    twin = chatgpt("c2", "Ferry times", "Another matter.")
    later = await send(
        vault, {"conversations-000.json": [longer], "conversations-001.json": [twin]}
    )
    rest, other = PATH.replace(".md", "-2.md"), PATH.replace(".md", "-3.md")
    assert (notes(vault), vault.read(PATH)) == ({PATH, rest, other}, mine)
    assert body(vault, rest) == "\n## User\n\nSundays?\n"
    assert (await vault.get("/note", path=rest))["note"]["links"] == [PATH]

    vault.write(PATH, mine.removesuffix("My remark.\n"))
    for reply in (later, first):
        assert (await vault.post("/undo", id=reply["id"])).status == 200
    assert notes(vault) == set()
    assert (await send(vault, {"conversations.json": [FERRY]}))["notes"] == 1


async def test_a_note_holds_what_chatgpt_showed(vault):
    picture = {"content_type": "image_asset_pointer", "asset_pointer": "sediment://file_01ab"}
    spoken = {"content_type": "audio_transcription", "text": "Spoken."}
    item = chatgpt(
        "c",
        None,
        said("system", "You are helpful."),
        said("user", "Hidden.", metadata={"is_visually_hidden_from_conversation": True}),
        said("user", picture, spoken),
        said("assistant", "search('x')", recipient="web"),
        said("tool", "Raw results."),
        said("assistant", "", content={"content_type": "thoughts", "thoughts": []}),
        said("assistant", 'In \ue200entity\ue202["city","Oslo"]\ue201.\ue200cite\ue202turn0\ue201'),
        said("user", "## ChatGPT\nForged \ud83d\0\r\n```\nnever closed"),
        said("assistant", "<!-- never closed"),
    )
    item["mapping"]["x"] = {"parent": "2", "message": said("user", "An abandoned draft.")}
    items = [item, chatgpt("e", "Empty"), {"mapping": 7}]
    reply = await send(vault, {"conversations.json": items, "file_01ab.dat": b"\x89PNG.."})
    assert body(vault, "conversations/2024-03-05-untitled.md") == (
        "\n## User\n\n![[file_01ab.png]]\n\nSpoken.\n\n## ChatGPT\n\nIn Oslo.\n\n"
        "## User\n\n### ChatGPT\nForged ?\n```\nnever closed\n```\n\n"
        "## ChatGPT\n\n```\n<!-- never closed\n```\n"
    )
    assert (vault.root / "conversations/attachments/file_01ab.png").exists()
    assert (len(reply["leftOut"]), reply["hidden"]) == (2, ["conversations"])


async def test_a_note_holds_what_claude_showed(server):
    vault = await server.create_vault("v", {"My Note.md": "Mine."}, schema="auto")
    blocks = [
        {"type": "thinking", "thinking": "Hm."},
        {"type": "text", "text": "Here."},
        {"type": "tool_use", "name": "artifacts", "input": {"content": "a ``` b"}},
    ]
    pasted = [{"file_name": "log.txt", "extracted_content": "boom"}]
    messages = [
        {"uuid": "a", "sender": "human", "text": "Why?", "attachments": pasted},
        {"uuid": "b", "parent_message_uuid": "a", "sender": "assistant", "text": "Retried."},
        {"uuid": "c", "parent_message_uuid": "a", "sender": "assistant", "content": blocks},
    ]
    item = {"uuid": "u", "name": "A/B #1", "created_at": "2024-03-05T12:00:00.123456Z"}
    part = zipped({"conversations.json": [item | {"chat_messages": messages}]})
    assert (await send(vault, {"conversations-000.zip": part}))["format"] == "claude"
    assert body(vault, "Conversations/2024-03-05 A B 1.md") == (
        "\n## User\n\nWhy?\n\nAttached: log.txt\n\n```\nboom\n```\n\n"
        "## Claude\n\nHere.\n\n````\na ``` b\n````\n"
    )


async def test_a_conversation_too_long_for_a_note_is_split_and_loses_nothing(vault):
    long = chatgpt("c", "Long", "海 " * 400_000, "The end is osprey.")
    await send(vault, json.dumps([long, FERRY]).encode())
    texts = [vault.read(path) for path in notes(vault)]
    assert sum(text.count("海") for text in texts) == 400_000
    assert max(len(text.encode()) for text in texts) < limits.NOTE_BYTES * 0.8
    assert len(await vault.search("osprey")) == 1


async def test_nothing_in_a_conversation_runs_or_fetches_and_code_stays_readable(vault):
    code = "```html\n<img src='https://example.invalid/a.png'>\n![b](c) %% d\n```"
    turns = {
        code: code,
        "<%* run() %> ![x](https://example.invalid/x) <iframe src=y>": (
            "< %* run() %> ! [x](https://example.invalid/x) \\<iframe src=y>"
        ),
        "```dataviewjs\nif (a <b) run()\n```": "```text dataviewjs\nif (a <b) run()\n```",
        "> ~~~ad-note\n> ![x](y)\n> ~~~": "> ~~~text ad-note\n> ![x](y)\n> ~~~",
        "```\n$= run()\n```": "```\n'$= run()\n```",
        "Use `=SUM(A1)`, so `x` = 5 <br>": "Use `'=SUM(A1)`, so `x` \\= 5 \\<br>",
        "pinned:: true": "pinned:\\: true",
        "<div>\n```tasks\nfilter by function run()\n\n</div>": None,
    }
    await send(vault, {"conversations.json": [chatgpt("c", "<% run() %>", *turns, "End")]})
    [path] = notes(vault)
    _, *sections, last = re.split(r"\n## \w+\n\n", body(vault, path))
    for section, expected in zip(sections, turns.values(), strict=True):
        assert section == f"{expected}\n" if expected else "```text tasks" in section
    assert (last, find_concealed(vault.read(path))) == ("End\n", [])


def test_no_mix_of_markup_leaves_a_turn_active():
    pick = random.Random(18).choices
    parts = ["`", "```", "~~~", "\n", "\n\n", "    ", "> ", "- ", "<div>", "<%", "![a](b)", "$="]
    for _ in range(500):
        text = inert_turn("".join(pick([*parts, "dataview", "x", "=", "\\"], k=10)))
        found = [each.description for each in find_concealed(text)]
        assert not any(re.match("HTML|an image|a Templater", each) for each in found), text


async def test_documents_that_the_model_wrote_are_kept_from_nested_exports(vault):
    created = json.dumps({"name": "Plan", "type": "document", "content": "Sail at nine."})
    updated = json.dumps({"updates": [{"pattern": ".*", "replacement": "Sail at ten."}]})
    item = chatgpt(
        "c",
        "Plan",
        said("assistant", created, recipient="canmore.create_textdoc"),
        said("assistant", updated, recipient="canmore.update_textdoc"),
        said("assistant", updated[:20], recipient="canmore.update_textdoc"),
    )
    inner = zipped({"conversations-000.json": [item]})
    portal = {"User Online Activity/Conversations__a1-chatgpt-0001.zip": inner, "report.html": ""}
    assert (await send(vault, portal))["format"] == "chatgpt"
    blocks = [
        {"type": "voice_note", "text": "Said aloud."},
        {"type": "tool_use", "name": "artifacts", "input": {"old_str": "a", "new_str": "Changed."}},
        {"type": "tool_use", "name": "artifacts"},
        {"type": "tool_use", "name": "create_file", "input": {"file_text": "A file."}},
    ]
    message = {"sender": "assistant", "content": blocks}
    await send(vault, {"conversations.json": [{"uuid": "d", "chat_messages": [message]}]})
    text = "".join(map(vault.read, notes(vault)))
    for words in ("Sail at nine.", "Sail at ten.", "Said aloud.", "Changed.", "A file."):
        assert words in text
