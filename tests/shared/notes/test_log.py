from datetime import datetime, timedelta, timezone

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from verger.shared import limits
from verger.shared.errors import Code, VergerError
from verger.shared.notes.log import add_entries, append_entry, entries, remove_entries, remove_entry
from verger.shared.notes.log_section import find_section

NOW = datetime(2031, 2, 3, 14, 5, 9, 120000, timezone(timedelta(hours=1)))
TODAY = NOW.date()
BULLET = "- 2031-02-03 — met (bot)"
LINES = ["", "", "## Log", "## Facts", "# T", "### Sub", "- a", "* é", "  b", "1. c", "text", "---"]
ODD_LINES = ["```", "  ```", "<!--", "-->", "<div>", "> q", "    code", "\t- t", "-", "%%", " - s"]
BODIES = st.lists(st.sampled_from(LINES * 2 + ODD_LINES)).map("\n".join)
ENTRIES = st.lists(
    st.sampled_from([*'`\\\n\r\u2028%<>" a', "<!--", "-->", "%%", "## ", "```", "<a b=", "<div>"])
).map("".join)


def append(text, entry="met"):
    return append_entry(text, "Log", entry, "bot", NOW)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "## Log\n\n@\n"),
        ("# A", "# A\n\n## Log\n\n@\n"),
        ("---\nnever: closed\n", "---\nnever: closed\n\n## Log\n\n@\n"),
        ("## log ##", "## log ##\n\n@\n"),
        ("## Log\n\n- a", "## Log\n\n- a\n@\n"),
        ("## Log\n\n## Next\n", "## Log\n\n@\n\n## Next\n"),
        ("## Log\n- a\n  - b\n\n---\nFooter\n", "## Log\n- a\n  - b\n@\n\n---\nFooter\n"),
        ("## Log\n- a\n\n```\nopen\n", "## Log\n- a\n@\n\n```\nopen\n"),
        (
            "```\n## Log\n```\n## Log\n- é\n\n## Contacts\n- b\n",
            "```\n## Log\n```\n## Log\n- é\n@\n\n## Contacts\n- b\n",
        ),
        ("## Log\n- a\n\n### Open questions\n- b\n", "## Log\n- a\n@\n\n### Open questions\n- b\n"),
        ("## Log\n### Open questions\n- b\n", "## Log\n\n@\n### Open questions\n- b\n"),
        ("## Log\n- a\n\nStill open:\n\n- b\n", "## Log\n- a\n@\n\nStill open:\n\n- b\n"),
        (
            "## Log\n### 2030\n- 2030-01-01 a\n### 2031\n- 2031-01-01 b\n### Notes\n- c\n",
            "## Log\n### 2030\n- 2030-01-01 a\n### 2031\n- 2031-01-01 b\n@\n### Notes\n- c\n",
        ),
        (
            "## Log\n- a\n%% Begin Waypoint %%\n- b\n%% End Waypoint %%\n",
            "## Log\n- a\n@\n%% Begin Waypoint %%\n- b\n%% End Waypoint %%\n",
        ),
        ("> ## Log\n\n%%\n## Log\n%%\n", "> ## Log\n\n%%\n## Log\n%%\n\n## Log\n\n@\n"),
    ],
)
def test_the_bullet_ends_the_real_log(before, after):
    assert append(before).text == after.replace("@", BULLET)


@pytest.mark.parametrize(("bom", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_only_updated_and_the_bullet_differ(bom, newline):
    note = (
        f'{bom}---\nsigned: 2031-01-01 # by post\ncode: "007"\nmap:\n  updated: 1\n'
        "tags:\n  - a\nupdated: {}\n---\n\n## Log\n\n- old  \n{}"
    )
    before = note.format("2030-01-01", "").replace("\n", newline)
    assert append(before).text == note.format(TODAY, f"{BULLET}\n").replace("\n", newline)


def test_a_note_with_bare_carriage_returns_is_refused_for_that_reason():
    with pytest.raises(VergerError, match="carriage return"):
        append("---\rtype: decision\r---\r## Log\r")


def test_the_same_bullet_is_stored_once():
    text = append("# A\n").text
    assert append(text, " met\n") is None
    assert append_entry(text, "Log", "met", "ann", NOW) is not None


@pytest.mark.parametrize(
    "text", ["# A\n\n```\ncode\n", "## Log\n\n<!-- open\n", "---\na: b\nc: [x\n---\n"]
)
def test_a_note_that_cannot_take_a_bullet_is_refused_with_the_line(text):
    with pytest.raises(VergerError, match="line 3") as caught:
        append(text)
    assert caught.value.code == Code.UNEDITABLE


@pytest.mark.parametrize(
    ("text", "entry", "code"),
    [
        ("", " \n\0", Code.INVALID),
        ("", "a" * (limits.ENTRY_CHARS + 1), Code.TOO_LARGE),
        ("a" * limits.NOTE_BYTES, "met", Code.TOO_LARGE),
    ],
    ids=["empty", "long entry", "full note"],
)
def test_an_entry_past_a_limit_is_refused(text, entry, code):
    with pytest.raises(VergerError) as caught:
        append(text, entry)
    assert caught.value.code == code


@pytest.mark.parametrize(
    ("entry", "stored"),
    [
        ("one\n## Facts\r\n- two", "one ## Facts - two"),
        ("ok (ann) <!-- %%", "ok (ann) \\<!-- %\\%"),
        ("`<b> %%` 1 < 2, 5% <https://e.org>", "`<b> %%` 1 < 2, 5% <https://e.org>"),
    ],
)
def test_an_entry_is_one_inert_line(entry, stored):
    assert append("", entry).bullet == f"- {TODAY} — {stored} (bot)"


@given(ENTRIES, ENTRIES)
def test_no_entry_adds_structure_or_hides_its_author(first, second):
    text = append(append("", f"1{first}").text, f"2{second}").text
    lines = [token.children for token in MarkdownIt().parse(text) if token.type == "inline"]
    assert len(lines) == 3
    for line in lines[1:]:
        assert line[-1].content.endswith(" (bot)")
        assert all(token.type != "html_inline" for token in line)


@given(BODIES, st.sampled_from(["\n", "\r\n"]))
def test_an_append_only_inserts_and_can_be_taken_back(body, newline):
    before = f"# A\n{body}\n".replace("\n", newline)
    try:
        appended = append(before)
    except VergerError:
        assert any(opener in body for opener in ("```", "<!--", "%%"))
        return
    after, bullet = appended.text, appended.bullet
    assert bullet.endswith(BULLET[1:])
    assert entries(after, "Log") == [*entries(before, "Log"), bullet]
    undone = remove_entry(after, "Log", bullet)
    assert undone == after.replace(bullet + newline, "")
    assert undone.split() in (before.split(), [*before.split(), "##", "Log"])


def test_a_bullet_that_a_person_has_added_to_is_not_removed():
    assert remove_entry(f"## Log\n{BULLET}\n  - and more\n", "Log", BULLET) is None


def test_bullets_of_several_lines_move_whole():
    bullets = entries("## Log\r\n\r\n- a\r\n  - b\r\n\r\n- c\r\n", "Log")
    assert add_entries("## Log\n- c\n", "Log", bullets) == "## Log\n- c\n- a\n  - b\n"


@pytest.mark.parametrize(
    ("item", "marker"), [("* a", "*"), ("+ a", "+"), ("9. a", "10."), (" - a", " -")]
)
def test_the_bullet_continues_the_list_in_its_own_style(item, marker):
    appended = append(f"## Log\n{item}\n")
    assert appended.text == f"## Log\n{item}\n{marker}{BULLET[1:]}\n"
    assert append(appended.text) is None


@pytest.mark.parametrize(
    "entry", ["- [ ] Send quote", "[ ] Send quote", f"* [ ] {TODAY} — Send quote"]
)
def test_a_task_stays_a_task(entry):
    assert append("", entry).bullet == f"- [ ] {TODAY} — Send quote (bot)"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("1700000000000", "1927890309120"),
        ("1700000000", "1927890309"),
        ('"2020-01-01"', '"2031-02-03"'),
        ("2020-01-01T09:30", "2031-02-03T14:05"),
        ("2020-01-01 09:30:00 +0500", "2031-02-03 14:05:09 +0100"),
        ("2020-01-01T09:30:00.000Z", "2031-02-03T13:05:09.120Z"),
        ("202001010930", "203102031405"),
        ("'[[2020-01-01]]'", "'[[2031-02-03]]'"),
        ("31.12.2020", "03.02.2031"),
        ("01/02/2020", "01/02/2020"),
        ("Monday, 2020-01-06", "Monday, 2020-01-06"),
    ],
)
def test_updated_keeps_its_form_and_an_unknown_form_is_left(before, after):
    assert append(f"---\nupdated: {before}\n---\n").text.startswith(f"---\nupdated: {after}\n---\n")


@pytest.mark.parametrize(
    "text",
    [
        "---\nexcalidraw-plugin: parsed\n---\n# Text Elements\n",
        "---\n\nkanban-plugin: board\n\n---\n## To do\n- [ ] a\n",
        "## To do\n\n%% kanban:settings\n```\n{}\n```\n%%\n",
        "# A\n%%\n# Excalidraw Data\n## Drawing\n```json\n{}\n```\n%%",
    ],
)
def test_a_note_that_a_plugin_rewrites_takes_no_bullet(text):
    with pytest.raises(VergerError, match="plugin") as caught:
        append(text)
    assert caught.value.code == Code.UNEDITABLE


def test_many_bullets_are_removed_at_once_and_the_missing_are_named():
    text = "## Log\n- a\n- b\n- a\n### Later\n- c\n"
    assert remove_entries(text, "Log", ["- a", "- c", "- d"]) == (
        "## Log\n- a\n- b\n### Later\n",
        ["- d"],
    )


RUNS = [
    "\n".join(["- é `x`"] * 12),
    "\n".join(["- 2020-01-01 a"] * 12),
    "\n\n".join(["Words"] * 12),
]


@given(st.lists(st.sampled_from(LINES + ODD_LINES + RUNS * 4)).map("\n".join))
@settings(max_examples=400)
def test_the_abridged_reading_finds_the_same_place(body):
    def place(log):
        return log and (log.heading, log.end, log.own_end, log.items[-1:])

    for text in (body, f"## Log\n\n{body}\n"):
        assert place(find_section(text, "Log", abridged=True)) == place(find_section(text, "Log"))
