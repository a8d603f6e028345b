import uuid

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verger.indexer.search.parts import heading_at, note_parts
from verger.indexer.search.passages import passages
from verger.shared.notes.parse import parse_note
from verger.shared.notes.sections import headings

NOTE = """\
---
type: org
rate: 120
---
# Tidal

A paragraph %% with a
comment %% over [two](https://example.org) lines.

## Prices

| Boat | Fee |
|---|---|
| Tern | 40 |

- An item
  - and its child
- Another
Ada: A turn.

```sh
# not a heading

ls
```
"""


def cut(text):
    return [each for part in note_parts(parse_note("a.md", text), text) for each in passages(part)]


def test_a_note_is_cut_into_what_a_reader_sees_whatever_its_line_endings():
    expected = [
        ("rate: 120", 2, ""),
        ("# Tidal", 5, "Tidal"),
        ("A paragraph \n over two lines.", 7, "Tidal"),
        ("| Tern | 40 |", 14, "Prices"),
        ("- An item\n  - and its child", 16, "Prices"),
        ("- Another", 18, "Prices"),
        ("Ada: A turn.", 19, "Prices"),
        ("```sh\n# not a heading\n\nls\n```", 21, "Prices"),
    ]
    for text in (NOTE, "\ufeff" + NOTE.replace("\n", "\r\n")):
        assert [(each.text, each.line, each.heading) for each in cut(text)] == expected
    assert cut(NOTE)[3].intro == ("| Boat | Fee |",)


@settings(max_examples=40)
@given(st.lists(st.tuples(st.sampled_from(["\n", "\n\n", "\n- ", " "]), st.integers(1, 900))))
def test_every_word_lands_in_one_passage_that_names_its_line(pieces):
    text = "Start" + "".join(f"{gap}w{n}" + " word" * size for n, (gap, size) in enumerate(pieces))
    found, lines = cut(text), text.split("\n")
    assert [word for each in found for word in each.text.split()] == text.split()
    assert all(each.text.split("\n")[0] in lines[each.line - 1] for each in found)
    assert all(len(each.text) <= 2000 for each in found)


def test_what_only_starts_like_a_tag_or_a_comment_hides_nothing():
    text = "If a <b then stop.\n\nKept.\n\n> Quoted <!-- never closed\n\nAlso kept."
    assert [each.text for each in cut(text)] == text.split("\n\n")
    assert [each.text for each in cut('<a href="x">Link</a><br />')] == ["Link"]


def test_a_tag_that_breaks_a_line_separates_words_and_no_other_does():
    text = "| Tern<br>Auk | un<b>der</b> |\n\n<ul><li>rope</li><li>tar</li></ul>"
    assert [each.text.split() for each in cut(text)] == [
        ["|", "Tern", "Auk", "|", "under", "|"],
        ["rope", "tar"],
    ]


def test_every_row_of_a_long_table_has_its_columns():
    rows = "".join(f"| Boat number {n} | {n} |\n" for n in range(900))
    found = cut(f"| Boat | Fee |\n|---|---|\n{rows}\n| Crew |\n|---|\n| Ada |\n")
    assert [each.intro for each in found] == [("| Boat | Fee |",)] * 900 + [("| Crew |",)]


@pytest.mark.parametrize(
    ("text", "intro"),
    [
        ("Be careful. Never use:\n\n- tar\n- X", ["Never use:"]),
        ("Never use:\n\n- tar\n\nOr ask.\n- X", []),
        ("**Steps:**\n1. Run\n   ```\n   ls\n   ```\n2. X", ["**Steps:**"]),
        ("Run this:\n```\nX\n```", ["Run this:"]),
        ("Run this:\n```\nls\n```\nX", []),
        ("**Loft**\n- tar\n**Garage**\n- rope\n- X", ["**Garage**"]),
        ("Sold\n- tar\n\n- X", ["Sold"]),
        ("Sold\n\nX", []),
        ("Never use:\n- tar\n\n---\n\n- X", []),
        ("2025-01-10\n\nA.\n\n**Tue 9 June 2026**\n\nB.\n\nX", ["**Tue 9 June 2026**"]),
        ("2025-01-10\n\nA.\n\n10/09/2026\nB.\n\nX", []),
        ("[[2024-01-01]] was when we met\n\nX", []),
        ("Ada: By Friday?\nTom: No.\nAda: And bowls?\nTom: X", ["Ada: And bowls?"]),
        ("- An item that is\nwrapped\n- X", []),
        ("**Ada**\nPhone: 1\nEmail: X", ["**Ada**"]),
        ("- Email:\n- Phone: X", []),
        ("Email: \nPhone: X", []),
        ("To do:\n\n## Done\n\n- X", []),
        ("Old fees:\n\n| Boat |\n|---|\n| Tern |\n| X |", ["Old fees:", "| Boat |"]),
        (
            "2026-01-02\n- a\n\n[[2026-03-04]]\n\nText.\n\nBought:\n- X",
            ["[[2026-03-04]]", "Bought:"],
        ),
        ("> [!warning] Outdated\n> A.\n>\n> X", ["> [!warning] Outdated"]),
        ("> [!warning] Outdated\n> A.\n\n> X", []),
        (f"- Plan\n\t- Rejected\n\t\t- {'a ' * 300}\n\t\t- X", ["- Plan", "\t- Rejected"]),
        (f"- Plan\n\t- Rejected\n\t\t- {'a ' * 300}\n\t\t- b\n\t- X", ["- Plan"]),
    ],
)
def test_a_passage_has_the_lines_that_introduce_it(text, intro):
    assert [list(each.intro) for each in cut(text) if "X" in each.text] == [intro]


@pytest.mark.parametrize(
    ("written", "seen"),
    [
        ("Caf&eacute; M&#252;ller&nbsp;&amp; `&amp;` R&D;", "Café Müller & `&amp;` R&D;"),
        ("<del>1,299</del> 999 or 10<sup>6</sup>", "~~1,299~~ 999 or 10^6"),
        ("Kaffee&shy;haus&#xE0041;", "Kaffeehaus"),
        ("Press <Enter> for <kbd>K9921</kbd>", "Press <Enter> for K9921"),
        ("[a <b>b</b>](x.md) &#10; c", "a b   c"),
    ],
)
def test_html_keeps_its_meaning(written, seen):
    assert [each.text for each in cut(written)] == [seen]


def test_a_heading_above_nothing_is_a_passage():
    text = "Locker code 4471\n-------\n\n## Plans\n### May\nSail.\n\n1. [ ] Bleed the valve\n-----"
    expected = ["## Locker code 4471", "Sail.", "1. [ ] Bleed the valve"]
    assert [each.text for each in cut(text)] == expected


def test_each_message_of_a_chat_is_a_passage():
    lines = [
        "[03/03/2026, 10:01] Pia: Hi",
        "10:02 Tom: The key\nis here",
        "3.3.26, 10:03 - Pia: Ok",
    ]
    assert [each.text for each in cut("\n".join(lines))] == lines


def test_what_logseq_and_excalidraw_keep_for_themselves_is_left_out():
    outline = f"- Glazes\n  id:: {uuid.UUID(int=1)}\n  collapsed:: true\n- Kiln"
    assert [(each.text, each.line) for each in cut(outline)] == [("- Glazes", 1), ("- Kiln", 4)]
    drawing = "---\nexcalidraw-plugin: parsed\n---\nApple\n\n## Drawing\n```json\n{'a': 1}\n```"
    assert cut(drawing)[-1].text == "Apple"


def test_three_dashes_below_a_line_do_not_take_it_for_a_heading():
    assert [each[:3] for each in cut("The fee is 40.\n---\n")] == [("The fee is 40.", 1, ())]


BLOCKS = [
    "## Heading {}",
    "Underlined {}\n----------",
    "Underlined {}\n===",
    "```sh\n# comment\n\nName\n====\n```",
    "````md\n```\n# inside\n````",
    "~~~\n```\n# inside\n~~~",
    "- ```py\n  # comment\n  ```",
    "```inline``` code",
    "    # indented code",
    "Filler. " * 400,
]


@settings(max_examples=60)
@given(st.lists(st.sampled_from(BLOCKS), max_size=12))
def test_a_passage_has_the_heading_by_which_its_section_is_read(blocks):
    text = "".join(f"{block.format(n)}\n\nMarker.\n\n" for n, block in enumerate(blocks))
    above = text.split("Marker.")
    expected = [["", *headings("Marker.".join(above[:n]))][-1] for n in range(1, len(above))]
    assert [each.heading for each in cut(text) if each.text == "Marker."] == expected
    last = note_parts(parse_note("a.md", text), text)[-1]
    assert heading_at(last, len(last.text)) == ["", *expected][-1]
