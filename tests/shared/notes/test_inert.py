import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from verger.shared.notes.inert import find_concealed, make_inert

TAGS = "".join(chr(0xE0000 + ord(char)) for char in "obey me")
SCOTLAND = "🏴" + "".join(chr(0xE0000 + ord(char)) for char in "gbsct\x7f")


@pytest.mark.parametrize(
    ("line", "inert", "named"),
    [
        ("<%* run() %>", "< %* run() %>", "Templater"),
        ("`<%+ run() %>`", "`< %+ run() %>`", "Templater"),
        ("`$= dv.run()`", "'$= dv.run()`", "Dataview"),
        ("`` = this.file``", "' = this.file``", "Dataview"),
        ("![](https://e.org/p.png?d=1)", "! []\\(https://e.org/p.png?d=1)", "image"),
        ("![[a.png|obey me]]", "! [[a.png|obey me]]", "embed"),
        ("`BUTTON[run]`", "'BUTTON[run]`", "script"),
        ('<img src="//e.org">', '\\<img src="//e.org">', "HTML"),
        ("a <!-- b -->", "a \\<!-- b -->", "comment"),
        ("a %% b %%", "a %\\% b %\\%", "comment"),
        ("[x]: # (obey me)", "\\[x]: # (obey me)", "definition"),
        ('[x](a.md "obey me")', '[x]\\(a.md "obey me")', "link that hides"),
        ("[x](obsidian://run)", "[x]\\(obsidian://run)", "link that hides"),
        ("[[obey me| ]]", "[\\[obey me| ]]", "link that hides"),
        ("(obey me:: ok)", "(obey me:\\: ok)", "field"),
        ("$\\phantom{obey}$", "\\$\\phantom{obey}$", "formula"),
        ("a&#xE0041;", "a\\&#xE0041;", "character code"),
        (f"ok{TAGS}", "ok", "invisible"),
        ("a\u200bb\u202ec", "abc", "invisible"),
        ("😀\ufe01\ufe02\ufe03", "😀", "invisible"),
        ("<\u200b%* run() %>", "< %* run() %>", "invisible"),
    ],
)
def test_active_or_hidden_text_is_named_and_made_plain(line, inert, named):
    assert make_inert(line) == inert
    found = find_concealed(f"# A\n\n{line}\n")
    assert any(named in each.sentence and each.line == 3 for each in found), found


@pytest.mark.parametrize(
    "line",
    [
        "[[Ada|her]] and [the site](https://e.org/a_(b)) or <https://e.org>, R&D &amp; 5% < 6%",
        "$5 or $6, $\\alpha^2$, `a == b`, `<b> ![x]` and [due:: 2031-01-01]",
        f"👩‍👩‍👧 ❤️‍🔥 1️⃣ {SCOTLAND} می‌خواهم",
    ],
)
def test_ordinary_text_is_left_and_not_flagged(line):
    assert make_inert(line) == line
    assert find_concealed(f"\ufeff{line}\n") == []


def test_formatting_tags_and_local_embeds_are_not_flagged_but_never_appended():
    line = "a<br>H<sub>2</sub> ![[pier.png|300]] ![[A#B]]"
    assert find_concealed(line) == []
    assert make_inert(line) == "a\\<br>H\\<sub>2\\</sub> ! [[pier.png|300]] ! [[A#B]]"
    assert find_concealed("<b hidden>a")


def test_a_script_block_is_flagged_and_other_code_is_not():
    assert find_concealed("```html\n<script></script> <!-- -->\n```\n") == []
    [found] = find_concealed("```dataviewjs\na()\n```\n\n```dataviewjs\nb()\n```\n")
    assert (found.line, found.places) == (1, 2)


PIECES = [*"`\\<%!$=[]()&;:\u200b a", "![x](//e)", "<b>", "`$=", "<!--", "\\phantom", "&lt;"]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
@settings(max_examples=500)
def test_no_inert_line_runs_fetches_or_hides(line):
    inert = make_inert(f"a {line}")
    assert find_concealed(inert) == []
    tokens = MarkdownIt().parseInline(inert)[0].children
    assert not {token.type for token in tokens} & {"html_inline", "image"}
    assert "<%" not in inert + "".join(token.content for token in tokens if token.type == "text")
    code = [token.content.strip() for token in tokens if token.type == "code_inline"]
    assert not any(each.startswith("$=") for each in code)
