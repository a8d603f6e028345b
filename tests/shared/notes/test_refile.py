from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.shared.notes.test_frontmatter import ALIASES, FIELD_LISTS
from verger.shared.errors import VergerError
from verger.shared.notes.frontmatter import read
from verger.shared.notes.refile import refile
from verger.shared.schema import Schema

PIER = "---\ntype: project\nstatus: active\nupdated: 2030-01-01\nsource: me\n---\nBody\n"


def move(path, type=None, name=None, text=PIER):
    return refile(Schema("work"), path, text, type, name, datetime(2031, 2, 3, tzinfo=UTC))


def test_a_dated_type_adds_the_date_and_drops_a_foreign_status():
    moved = move("projects/pier.md", "meeting")
    assert (moved.path, moved.alias_added) == ("meetings/2031-02-03-pier.md", "pier")
    assert moved.status_dropped == "active"
    assert moved.text == (
        "---\ntype: meeting\nupdated: 2031-02-03\nsource: me\ndate: 2031-02-03\n"
        "aliases: [pier]\n---\nBody\n"
    )


@pytest.mark.parametrize(
    ("path", "type", "name", "new_path", "alias"),
    [
        ("projects/pier.md", "system", None, "systems/pier.md", None),
        ("inbox/pier.md", "system", None, "inbox/pier.md", None),
        ("projects/old/pier.md", "project", "New Pier", "projects/old/new-pier.md", "pier"),
        ("Old Pier.md", "project", None, "projects/Old Pier.md", None),
        ("a/2030-05-06-pier.md", "system", None, "systems/pier.md", "2030-05-06-pier"),
        ("a/2030-05-06-pier.md", "meeting", None, "meetings/2030-05-06-pier.md", None),
        ("projects/pier.md", "glossary", None, "inbox/pier.md", None),
    ],
)
def test_the_path_follows_the_type_and_name(path, type, name, new_path, alias):
    moved = move(path, type, name)
    assert (moved.path, moved.alias_added) == (new_path, alias)


def test_a_note_from_outside_the_schema_can_be_renamed_or_typed():
    assert move("a/Old.md", name="new", text="Body").path == "a/new.md"
    assert read(move("a/Old.md", "org", text="Body").text).values == {
        "type": "org",
        "updated": "2031-02-03",
        "source": "owner",
    }


@pytest.mark.parametrize(("type", "cause"), [(None, "new type"), ("robot", "Unknown type")])
def test_a_refile_needs_a_known_type_or_a_name(type, cause):
    with pytest.raises(VergerError, match=cause):
        move("projects/pier.md", type)


@given(FIELD_LISTS, st.sampled_from(ALIASES), st.text(), st.sampled_from(["\n", "\r\n"]))
def test_a_refile_adds_one_alias_and_keeps_every_other_line(fields, aliases, body, newline):
    head = f"\ufeff---\n{fields}source: me\n".replace("\n", newline)
    text = head + f"type: org\n{aliases}---\n".replace("\n", newline) + body
    moved = move("orgs/old.md", "person", "new", text).text
    assert moved.startswith(head)
    assert moved.endswith(f"{newline}---{newline}{body}")
    assert sorted(read(moved).items("aliases")) == sorted([*read(text).items("aliases"), "old"])
