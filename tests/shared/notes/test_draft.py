from datetime import date

import pytest

from verger.shared import limits
from verger.shared.errors import VergerError
from verger.shared.notes.draft import draft
from verger.shared.schema import Schema


def make(name="jane", type="person", content="Body\n", **options):
    return draft(Schema("work"), name, type, content, "run: 7", date(2031, 2, 3), **options)


def test_a_persons_name_becomes_a_file_name_and_a_title():
    made = make("Jane Smith", content="")
    assert made.file_name == "jane-smith.md"
    assert made.text == (
        '---\ntype: person\nupdated: 2031-02-03\nsource: "run: 7"\n---\n\n# Jane Smith\n'
    )


def test_frontmatter_is_completed_and_never_overwritten():
    made = make(content="\n---\nsource: Mike, 2031-01-01\naliases: [JS]\nupdated:\n---\nBody")
    assert made.aliases == ("JS",)
    assert made.text == (
        '---\nsource: "Mike, 2031-01-01"\naliases: [JS]\n'
        "updated: 2031-02-03\ntype: person\n---\nBody"
    )


@pytest.mark.parametrize(
    ("name", "content", "day"),
    [
        ("sync", "", "2031-02-03"),
        ("2031-01-05-2031-01-05-sync", "", "2031-01-05"),
        ("2031-01-05-sync", "---\ndate: 2030-12-24\n---\n", "2030-12-24"),
    ],
)
def test_a_dated_note_has_one_prefix(name, content, day):
    made = make(name, "meeting", content, strict=True)
    assert (made.name, str(made.date)) == (f"{day}-sync", day)
    assert f"\ndate: {day}\n" in made.text


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"name": "Jane Smith", "strict": True}, "use 'jane-smith'"),
        ({"name": "../jane"}, "not a path"),
        ({"name": "!!"}, "letter or digit"),
        ({"name": "é" * limits.NAME_BYTES}, "Shorten"),
        ({"type": "robot"}, "person, org"),
        ({"type": None}, "Give the note a type"),
        ({"content": "---\ntype: org\n---\n"}, "agree"),
        ({"content": "---\nstatus: active\n---\n"}, "no status"),
        ({"content": "---\naliases: [JS\n---\n"}, "line 2"),
        ({"content": "---\ndate: soon\n---\n", "type": "meeting"}, "YYYY-MM-DD"),
        ({"content": "a" * limits.NOTE_BYTES}, "512 KB"),
    ],
)
def test_a_bad_draft_is_refused_with_the_cause(arguments, cause):
    with pytest.raises(VergerError, match=cause):
        make(**arguments)
