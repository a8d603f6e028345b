from hypothesis import given, settings
from hypothesis import strategies as st

from verger.indexer.search.parts import note_parts
from verger.indexer.search.passages import passages
from verger.shared.notes.parse import parse_note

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
        assert [each[:3] for each in cut(text)] == expected
    assert cut(NOTE)[3].columns == "| Boat | Fee |"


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
