import msgspec
import pytest

from verger.shared import limits
from verger.shared.notes.links import rewrite_links
from verger.shared.notes.parse import Parsed, parse_note
from verger.shared.notes.validate import warnings
from verger.shared.schema import Schema

JANE = """---
kind: person
Aliases: [Jane, JS]
tags: "#client, platform"
updated: 2031-02-03
---
%% a comment
# Not the title
%%
```
# Nor this #code
```
# Jane **Smith** #

- Head of [[acme|Acme]], see [plan](plan.md) and `ls`. #vip/gold #12 a#b [[acme]] ^bio
"""


@pytest.mark.parametrize("text", [JANE, "\ufeff" + JANE.replace("\n", "\r\n")])
def test_a_note_is_read_whole(text):
    parsed = parse_note("people/jane-smith.md", text)
    assert (parsed.name, parsed.title, parsed.type) == ("jane-smith", "Jane Smith", "person")
    assert (parsed.aliases, parsed.tags) == (("Jane", "JS"), ("client", "platform", "vip/gold"))
    assert (parsed.links, parsed.updated) == (("acme", "plan.md"), "2031-02-03")
    assert parsed.summary == "Head of Acme, see plan and ls. #vip/gold #12 a#b acme"
    assert text[parsed.body :].startswith("%% a comment")
    assert msgspec.msgpack.decode(msgspec.msgpack.encode(parsed), type=Parsed) == parsed


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("---\ntitle: Declared\n---\n# Heading", "Declared"),
        ("\ufeff# C#", "C#"),
        ("Underlined\n===\n", "Underlined"),
        ("## Only a section\n#tag", "name"),
        ("Up 100%% today\n\n# Growth", "Growth"),
        ("", "name"),
    ],
)
def test_the_title_falls_back_to_the_name(text, title):
    assert parse_note("name.md", text).title == title


@pytest.mark.parametrize(
    ("path", "block", "expected"),
    [
        ("people/a.md", "type: person", None),
        ("inbox/a.md", "kind: person", None),
        ("people/a.md", "type:", "lacks type"),
        ("a.md", "type: robot", "person, org"),
        ("people/a.md", "type: person\nstatus: active", "has no status"),
        ("projects/a.md", "type: project\nstatus: late", "active, paused"),
        ("meetings/2031-02-03-a.md", "type: meeting", "lacks date"),
        ("meetings/2031-02-03-a.md", "type: meeting\ndate: 03/02/2031", "YYYY-MM-DD"),
        ("meetings/a.md", "type: meeting\ndate: 2031-02-03", "starts with its date"),
        ("people/Jane Smith.md", "type: person", "jane-smith"),
        ("orgs/a.md", "type: person", "belongs in people/"),
        ("people/a.md", "type: person\naliases: [Tidal", "line 5"),
    ],
)
def test_each_departure_from_the_schema_is_one_warning(path, block, expected):
    parsed = parse_note(path, f"---\nupdated: x\nsource: y\n{block}\n---\n")
    found = warnings(Schema("work"), parsed, path)
    assert [expected in warning for warning in found] == ([True] if expected else [])


HOSTILE_BODIES = [
    "`",
    "` ``",
    "[",
    "[[a|",
    "[](a",
    "[é](a) ",
    "\n",
    " ",
    "<!--",
    "%",
    "> ",
    "#",
    "\t",
]
HOSTILE_BLOCKS = ["[", ",", '-"', "'", " ", "\n ", ":", "\nk: a, b", "\n- a"]


# Anything quadratic in a note of this size runs into the suite's time limit.
@pytest.mark.parametrize(
    ("form", "unit"),
    [("{}[[b]]", unit) for unit in HOSTILE_BODIES]
    + [("---\na: {}[[b]]\n---\n", unit) for unit in HOSTILE_BLOCKS],
)
def test_a_pathological_note_is_handled_in_full(form, unit):
    text = form.format(unit * (limits.NOTE_BYTES // len(unit.encode()) - 100))
    assert parse_note("a.md", text).name == "a"
    assert rewrite_links(text, lambda link: None) == text
