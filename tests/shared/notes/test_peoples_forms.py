"""Notes as people and their editors write them."""

import json
from datetime import UTC, date, datetime

import pytest

from verger.shared.notes import frontmatter
from verger.shared.notes.dates import read_day
from verger.shared.notes.parse import parse_note


def parse(text, path="a.md"):
    return parse_note(path, text)


@pytest.mark.parametrize(
    "line",
    [
        'type: "[[Clients]]"',
        "type: [[Clients]]",
        'type:\n  - "[[kinds/Clients|a client]]"',
        "kind: Clients",
    ],
)
def test_a_link_as_the_type_means_its_name(line):
    assert parse(f"---\n{line}\n---\n").type == "Clients"


def test_a_field_on_a_line_of_its_own_is_a_property_and_not_the_summary():
    note = parse(
        "---\nowner: Ada\n---\nstatus:: active\nalias:: Jetty, [[The Pier]]\n"
        "- **Due date**:: soon\nOwner:: Bo\n\n```\ntype:: code\n```\nstd::vector is a container.\n"
    )
    assert (note.status, note.aliases, note.type) == ("active", ("Jetty", "The Pier"), None)
    assert (note.frontmatter["Due date"], note.frontmatter["owner"]) == ("soon", "Ada")
    assert "Owner" not in note.frontmatter
    assert note.summary == "std::vector is a container."


@pytest.mark.parametrize(
    ("path", "text", "title"),
    [
        ("tides/README.md", "Tables.", "tides"),
        ("sea/Tides/index.md", "# Index\n", "Tides"),
        ("tides/README.md", "# Tide tables\n", "Tide tables"),
        ("README.md", "", "README"),
    ],
)
def test_a_folder_note_is_called_after_its_folder(path, text, title):
    assert parse(text, path).title == title


def test_a_json_block_is_read_and_edited_as_json():
    members = '"type": "org",\n  "aliases": ["TW"],\n  "n": 1.50,\n  "x": {"by": "[[Ada]]"}'
    text = f"---\n{{\n  {members}\n}}\n---\nA.\n"
    note = parse(text)
    assert (note.type, note.aliases, note.links, note.problems) == ("org", ("TW",), ("Ada",), ())
    assert note.frontmatter["n"] == "1.50"
    edited = frontmatter.edit(frontmatter.add_to_list(text, "aliases", ["Tidal"]), drop=["type"])
    edited = frontmatter.touch(edited, datetime(2031, 2, 3, tzinfo=UTC))
    assert json.loads(edited.split("---")[1]) == {
        "aliases": ["TW", "Tidal"],
        "n": 1.5,
        "x": {"by": "[[Ada]]"},
        "updated": "2031-02-03",
    }
    assert '\n  "n": 1.50,\n' in edited


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_list_item_may_be_a_block_of_text(newline):
    items = "  - >-\n    The long\n    name: here\n  - TW\n  - |\n    Last"
    text = f"---\naliases:\n{items}\ntype: org\n---\n"
    note = parse(text.replace("\n", newline))
    assert (note.aliases, note.problems) == (("The long name: here", "TW", "Last"), ())


@pytest.mark.parametrize(
    "line",
    [
        "title: Q3: plans",
        "by: @ada",
        "tags:\t\n\t- a",
        "see: [[a]], [[b]]",
        'say: "a" b',
        "t: [a] b",
    ],
)
def test_invalid_yaml_is_a_problem_that_names_the_line(line):
    note = parse(f"---\ntype: org\n{line}\n---\n")
    assert f"line {3 + line.count(chr(10))}" in "".join(note.problems)
    assert note.type == "org"


@pytest.mark.parametrize(
    "line",
    [
        "url: https://e.org/a?b=[1]",
        "map:\n  a: [1, {b: 2}]",
        "at: 12:30",
        "d: {{date}}",
        "s: |\n  a: @b",
    ],
)
def test_valid_yaml_is_no_problem(line):
    assert parse(f"---\n{line}\n---\n").problems == ()


@pytest.mark.parametrize("body", ["```js\ncode\n", "~~~\na\n```\n", "````\na\n```", "```"])
def test_a_code_fence_that_never_closes_is_a_problem_that_names_the_line(body):
    assert "line 3" in parse(f"# A\n\n{body}").problems[0]


@pytest.mark.parametrize(
    "body", ["```\na\n```", "~~~\na\n  ~~~~ \n\n", "    ```\n", "- ```\n  a\n  ```", "`a`"]
)
def test_closed_code_is_no_problem(body):
    assert parse(f"# A\n\n{body}").problems == ()


def test_an_html_table_holds_no_tags_up_to_the_next_blank_line():
    assert parse("<table>\r\n <tr><td>top: #1a1a1a</td>\r\n</table>\r\n\r\n#real").tags == ("real",)


def test_formulas_and_styles_hold_no_links_or_tags_but_prices_may_stand_around_them():
    note = parse(
        '$f[x](y)$ <b style="color: #ff0000">a</b> [[Bug #a1]] US$5 [[Ada]] #real US$6\n\n'
        "$$\n[[1, 2]] #x\n\n$$\n<style>a { color: #abc }</style>"
    )
    assert (note.links, note.tags) == (("Bug", "Ada"), ("real",))


@pytest.mark.parametrize(
    "text",
    [
        *(f"---\nprivate: {word}\n---\n" for word in ("true", "Yes", '"on"', 1, "[true]", "ja")),
        "---\nPrivate: true\n---\n",
        "---\nprivate: true\nprivate: false\n---\n",
        "---\nprivate:true\n---\n",
        '---\ntitle: "open\nprivate: true\n---\n',
        "---\nprivate: true\nNever closed.\n",
        "\n---\nprivate: true\n---\n",
        "---\rprivate: true\r---\r",
        '---\n{"private": true}\n---\n',
        "---\n{private: true}\n---\n",
        "# A\nprivate:: true\n",
        "---\nprivate: false\n---\nprivate::true",
    ],
)
def test_a_note_is_private_in_any_spelling_and_in_a_block_that_cannot_be_read(text):
    assert parse(text).private


@pytest.mark.parametrize(
    "text",
    [
        "---\nprivate: false\n---\n",
        "---\nprivate:\n---\n",
        "```\nprivate:: true\n```",
        "# A\n---\n```\nprivate:\n```",
    ],
)
def test_other_notes_are_not_private(text):
    assert not parse(text).private


@pytest.mark.parametrize(
    "text", ["2023-11-15T09:00", "[[2023/11/15]]", "15.11.2023", "1700049600000"]
)
def test_a_day_is_read_in_each_known_form(text):
    assert read_day(text) == date(2023, 11, 15)
