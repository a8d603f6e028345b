import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from verger.shared.errors import Code, VergerError
from verger.shared.notes.frontmatter import add_to_list, edit, read, requote

TRICKY = st.one_of(
    st.text(min_size=1),
    st.text("ab1 :#,-[]{}'\"\\\n!&*@|>?~.", min_size=1),
    st.sampled_from(
        ["No", "null", "007", "12:30", "1e3", "1_0", "2031-02-03", "2031-13-45", "=", "5"]
    ),
)
# Valid YAML, each with a key of its own.
FIELDS = [
    "signed: 2031-02-03 # by post\n",
    'code: "007"\n',
    "address:\n  city: Oslo\n  updated: never\n",
    "# a comment\n",
    "\n",
    "notes: |\n  one\n\n  # two\n",
    "wrapped: one\n  two\n",
    "tags:\n- a\n-\n",
    "people: [\n  a, # first\n  b,\n]\n",
    "'odd key': {a: 1}\n",
    "empty:\n",
]
ALIASES = [
    "",
    "aliases:\n",
    "aliases: # none\n",
    "aliases: RFC\n",
    "aliases: []\n",
    'aliases: ["Rook, Finch and Co", RFC] # both\n',
    "aliases: [a, ]\n",
    "aliases: [\n  a # first\n]\n",
    "aliases:\n- a\n",
    "aliases: # some\n    - a # first\n\n    - 'b'\n",
]
FIELD_LISTS = st.lists(st.sampled_from(FIELDS), unique=True).map("".join)


def note(block):
    return f"---\n{block}---\nBody\n"


def as_yaml(text):
    block = read(text)
    return yaml.safe_load(text[text.index("\n") : block.end]) or {}


@pytest.mark.parametrize(
    ("source", "value"),
    [
        (" call: kickoff", "call: kickoff"),
        (" 2031-02-03 # by post", "2031-02-03"),
        (' "007"', "007"),
        (" No", "No"),
        (" 山田\u3000太郎", "山田\u3000太郎"),
        ("\n- a\xa0#b", ["a\xa0#b"]),
        (" C# and F#", "C# and F#"),
        (" 'it''s'", "it's"),
        (' "a\\tb \\u00e9 \\ud83e\\udded \\ud800"', "a\tb é 🧭 \ufffd"),
        ("", ""),
        (" null", ""),
        ("\tone\n  two", "one two"),
        ("\n  below", "below"),
        (" >-\n  one\n  two", "one two"),
        (" |\n  one\n  # two", "one\n# two"),
        (" [[tidal-works]]", "[[tidal-works]]"),
        (" [[a]], [[b]]", "[[a]], [[b]]"),
        (" [[[a]], [[b]]]", ["[[a]]", "[[b]]"]),
        (" [draft] plan", "[draft] plan"),
        (' "Dune" by Herbert', '"Dune" by Herbert'),
        (" {{date}}", "{{date}}"),
        (' ["Rook, Finch and Co", RFC]', ["Rook, Finch and Co", "RFC"]),
        (" [O'Neil, b, ]", ["O'Neil", "b"]),
        (" [\n  a, # first\n  b\n]", ["a", "b"]),
        ("\n- \n- @name\n- a: b", ["@name", "a: b"]),
        ("\n\t- a\n\n\t- b", ["a", "b"]),
        ("\n  - a\n- b", ["a", "b"]),
        ("\n  - one\n    two\n  - b", ["one two", "b"]),
        ("\n  city: Oslo\n  zip: 1", "city: Oslo\nzip: 1"),
        ("\n  - name: a\n    age: 1", "- name: a\n  age: 1"),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_value_is_read_as_its_author_meant_it(source, value, newline):
    block = read(note(f"key:{source}\nnext: 1\n").replace("\n", newline))
    assert (block.values, block.problems) == ({"key": value, "next": "1"}, [])


@pytest.mark.parametrize(
    "text",
    ["\ufeff---\na: b\n---\n", "--- \r\na : b\r\n---\t\r\n", "---\na: b\n...\n", "---\na: b\n---"],
)
def test_the_block_is_found_however_it_was_saved(text):
    assert (read(text).values, read(text).body) == ({"a": "b"}, len(text))


@pytest.mark.parametrize("text", ["---\ntype: org\nBody", "\n---\ntype: org\n---\n"])
def test_a_misplaced_block_is_all_body_and_never_gets_a_second(text):
    block = read(text)
    assert (block.values, block.body, len(block.problems)) == ({}, 0, 1)
    with pytest.raises(VergerError):
        edit(text, {"type": "person"})


@pytest.mark.parametrize(
    ("block", "line"),
    [
        ("type: org\naliases: [Tidal\n", 3),
        ('title: "open\nupdated: 2020-01-01"\n', 2),
        ("updated: a\nupdated: b\n", 3),
        ("Just some prose\n", 2),
        ("aliases: one\n- two\n", 2),
        ("updated:\n  by: hand\n", 2),
        ("updated: &day 2020-01-01\nseen: *day\n", 2),
    ],
)
def test_an_unsafe_edit_is_refused_with_its_line(block, line):
    with pytest.raises(VergerError, match=f"line {line}") as caught:
        edit(note(block), {"updated": "2031-02-03"})
    assert caught.value.code == Code.UNEDITABLE


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("updated:   old   # by hand\n", "updated:   new   # by hand\n"),
        ("Updated: old\n", "Updated: new\n"),
        ("updated: # soon\n", "updated: new # soon\n"),
        ("updated: old\naliases: [Tidal\n", "updated: new\naliases: [Tidal\n"),
        ("", "updated: new\n"),
    ],
)
def test_only_the_value_changes(before, after):
    assert edit(note(before), {"updated": "new"}) == note(after)


def test_a_new_block_goes_after_the_bom_in_the_notes_line_endings():
    assert edit("\ufeff# A\r\n", {"a": "b"}) == "\ufeff---\r\na: b\r\n---\r\n# A\r\n"


def test_dropping_a_key_keeps_the_comment_below_it():
    assert edit(note("a:\n- 1\n- 2\n# kept\nb: 3\n"), drop=["a", "z"]) == note("# kept\nb: 3\n")


def test_requoting_makes_loose_values_valid_yaml():
    text = requote(note("a: call: kickoff\nb: Mike, May\nc: [[x]]\nd:\n- @me\ne: 'x: y'\nf: 1\n"))
    assert as_yaml(text) == {**read(text).values, "f": 1}
    assert 'b: "Mike, May"\n' in text
    assert "e: 'x: y'\n" in text


@given(TRICKY, st.lists(TRICKY))
def test_what_is_written_reads_the_same_in_a_yaml_parser(scalar, items):
    text = edit("", {"one": scalar, "many": items})
    assert read(text).values == {"one": scalar, "many": items}
    assert (str(as_yaml(text)["one"]), as_yaml(text)["many"]) == (scalar, items)


@given(FIELD_LISTS, st.sampled_from(ALIASES), FIELD_LISTS, TRICKY, st.sampled_from(["\n", "\r\n"]))
def test_an_edit_keeps_every_other_byte(above, aliases, below, alias, newline):
    head = f"\ufeff---\n{above}".replace("\n", newline)
    tail = f"{below if aliases else ''}---\nBody\n".replace("\n", newline)
    text = head + aliases.replace("\n", newline) + tail
    if read(text).problems:
        return
    expected = {*read(text).items("aliases"), alias}
    for result, wanted in [
        (add_to_list(text, "aliases", [alias]), expected),
        (edit(text, {"aliases": [alias]}), {alias}),
    ]:
        assert result.startswith(head)
        assert result.endswith(tail)
        assert result.count("\n") == result.count(newline)
        assert set(read(result).items("aliases")) == set(as_yaml(result)["aliases"]) == wanted


@given(
    st.lists(st.sampled_from([*"ab:-#[]{},'\"|> \xa0\n\n", "\n  ", "\n- ", "\nb: "])).map("".join)
)
def test_editing_any_block_changes_no_other_value_or_is_refused(source):
    text = note(f"a: {source}\n")
    for key in ("a", "z"):
        try:
            result = edit(text, {key: "new"})
        except VergerError:
            continue
        assert read(result).values == {**read(text).values, key: "new"}
