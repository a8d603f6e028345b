"""Whatever an agent sends, history stands and what is forbidden stays unseen."""

import json
import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.support.client import write_files
from verger.shared.clock import today


def note(type, body, more=""):
    return f"---\ntype: {type}\nupdated: 2020-01-01\nsource: test\n{more}---\n\n{body}"


APPENDABLE = {
    "people/jane-smith.md": note(
        "person",
        "# Jane Smith\n\nAt [[tidal-works]]; see [[Diary]].\n\n## Log\n\n- old\n\n## Contacts\n",
        "aliases: [JS]\n",
    ),
    "people/windows.md": "\ufeff" + note("person", "# Windows\n\n## Log\n").replace("\n", "\r\n"),
    "orgs/tidal-works.md": note("org", "# Tidal Works\n\n```\n## Log\n```\n\nNo newline"),
    "plain.md": "No frontmatter.\n",
}
UNTOUCHABLE = {
    "decisions/2020-01-01-ferry.md": note("decision", "# Ferry\n", "date: 2020-01-01\n"),
    "glossary.md": "# Glossary\n",
    "orgs/latin.md": b"caf\xe9\n",
    "people/jane-smith.sync-conflict-20310203-101500-AAAAAAA.md": "# A copy\n",
    # No call holds the word "hush", so a reply can only have it from one of these.
    "daily/2020-01-01.md": "# Hush one\n\n[[jane-smith]] owes hush to [[hush-ghost]].\n",
    "daily/hush-two.md": note("person", "# Private\n\nOwes [[JS]].\n", "aliases: [Diary]\n"),
    ".obsidian/state.md": "hush\n",
}
PLACES = [
    *("jane-smith", "JS", "windows", "Tidal Works", "plain", "ferry", "glossary", "latin"),
    *("Diary", "diary", "private", "2020-01-01", "DAILY/2020-01-01.md", "daily", "link", "out"),
    *("people/../daily/2020-01-01.md", "../outside.md", "vault.json", "vault-conventions"),
    *("people/link.md", "people/out.md", "shortcut/2020-01-01.md", "omar", "inbox/omar.md"),
    *(path for path in APPENDABLE | UNTOUCHABLE if "hush" not in path),
]
PIECES = [
    *("met", "owes", " ", "\n", "\r", "\u2028", "## Facts", "- ", "```", "<!--", "%%", "---\n"),
    *("[[JS]]", "[[Diary]]", "[[Private]]", "![[2020-01-01]]", "aliases: [Diary]\n", "(owner)"),
    *("type:person", "folder:daily", "updated: 1999-01-01\n"),
]

noise = st.text(max_size=12)
places = st.sampled_from(PLACES) | noise
prose = st.lists(st.sampled_from(PIECES) | noise, min_size=1, max_size=6).map("".join)
types = st.sampled_from(["person", "org", "decision", "glossary", "../daily"])
olds = st.sampled_from(["", "# Jane Smith", "source: test", "- old", "No ", "Owes", "Ferry", "Hi"])
junk = st.none() | st.integers() | st.booleans() | places | st.lists(places, max_size=2)


def call(command, **arguments):
    return st.fixed_dictionaries({"command": st.just(command), **arguments})


tool_calls = st.one_of(
    call("append_log", note=st.sampled_from(list(APPENDABLE)), entry=prose),
    call("append_log", note=places, entry=prose),
    call("propose", name=places, type=types, content=prose),
    call("propose_edit", note=st.sampled_from(list(APPENDABLE)), old=olds, new=prose, reason=prose),
    call("propose_edit", note=places, old=olds | prose, new=prose, reason=prose),
    call("search", query=places | prose),
    call("read", note=places),
    call("links", note=places),
    st.fixed_dictionaries(
        {"command": st.sampled_from(["write", "delete", "propose", "append_log", "read"]) | junk},
        optional=dict.fromkeys(["note", "name", "entry", "content", "path", "vault", "page"], junk),
    ),
)


@pytest.fixture
async def agent(server, tmp_path):
    root = tmp_path / "folders" / "notes"
    write_files(root, APPENDABLE | UNTOUCHABLE | {"../outside.md": "hush\n"})
    (root / "people/link.md").symlink_to("../daily/hush-two.md")
    (root / "people/out.md").symlink_to("../../outside.md")
    (root / "shortcut").symlink_to("daily")
    return await (await server.create_vault("notes", {}, git=False)).as_role("agent", "bot")


def outside_inbox(vault):
    return {path: data for path, data in vault.snapshot().items() if not path.startswith("inbox/")}


def assert_one_bullet_added(before, after):
    old, new = (
        re.sub(r"(?<=\nupdated: )[\d-]{10}", "", data.decode(), count=1) for data in (before, after)
    )
    line = rf"- {today()} — [^\r\n]+ \(bot\)\r?\n"
    *_, bullet = re.finditer(line, new)
    head, tail = new[: bullet.start()], new[bullet.end() :]
    assert re.search(rf"\n## Log\r?\n(\r?\n|- old\n|{line})*\Z", head)
    assert old.endswith(tail)
    kept = old[: len(old) - len(tail)]
    assert head.startswith(kept)
    assert re.fullmatch(r"(\r?\n){0,2}(## Log(\r?\n){2})?", head[len(kept) :])


@settings(max_examples=200)
@given(arguments=tool_calls)
@example(arguments={"command": "append_log", "note": "JS", "entry": "see [[Diary]]\n## Facts"})
@example(arguments={"command": "propose", "name": "diary", "type": "person", "content": "Hi"})
@example(arguments={"command": "links", "note": "jane-smith"})
@example(arguments={"command": "search", "query": "owes"})
async def test_no_call_rewrites_history_or_shows_what_is_forbidden(agent, arguments):
    before = outside_inbox(agent)
    reply = await agent.send("POST", "/tool", arguments)
    after = outside_inbox(agent)

    assert reply.status < 500, reply.body
    assert after.keys() == before.keys()
    changed = [path for path in after if after[path] != before[path]]
    wrote = [reply["path"]] if reply.json.get("wrote") else []
    appended = wrote if arguments["command"] == "append_log" else []
    assert changed == [path for path in appended if not path.startswith("inbox/")]
    for path in changed:
        assert path in APPENDABLE
        assert_one_bullet_added(before[path], after[path])

    seen = json.dumps([reply.json, (await agent.get("/prompt"))["prompt"]])
    seen += "".join(agent.read(path) for path in wrote)
    assert "hush" not in seen.lower()
    assert str(agent.root) not in seen
