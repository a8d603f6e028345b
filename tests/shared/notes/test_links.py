import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from verger.shared.notes.links import find_links, is_attachment, rewrite_links


@pytest.mark.parametrize(
    ("text", "targets"),
    [
        ("[[a]] [[ b |B]] [[c#Costs]] [[d#^day|D]] [[#Own heading]]", ["a", "b", "c", "d"]),
        ("[[a|see [1] here]] [[[b]]]", ["a", "b"]),
        ("| x |\n|---|\n| [[a\\|A]] |", ["a"]),
        ("~~~\n[[ -d cache ]]\n~~~\n`[[sample]]` ``a ` [[b]]``", []),
        ("é 港\n\n    [[indented]]\n\n> ```\n> [[quoted]]\n> ```\n🧭 [[a]]", ["a"]),
        ("- item\n    - [[nested]]\n\n\t[[continued]]", ["nested", "continued"]),
        ("````\n```\n[[a]]\n```\n````\n[[b]]\n```\n[[never closed]]", ["b"]),
        ("a ` stray\n\n[[a]] and ` another", ["a"]),
        ("%% [[a]] %% <!-- [[b]] -->\n\n<!--\n[[c]]\n-->", ["a", "b", "c"]),
        ("\\[[escaped]] [[two\nlines]] [[]]", []),
        (
            '[A](../a%20b.md#x "t") [B](<c d.md>) ![](e.png) [F](f)',
            ["../a b.md", "c d.md", "e.png", "f"],
        ),
        ("[x](https://e.org/a.md) [y](#top) [z](www.e.org) [m](mailto:a) [p](//e.org/a.md)", []),
        (
            '[A][a] [a] ![B][] [c]\n\n[A]: a.md#x "t"\n[b]: <b c.png>\n[c]:\n  ../c%20d.md',
            ["a.md", "b c.png", "../c d.md"],
        ),
        ("[w][1] x[^1]\n\n[1]: https://e.org/a.md\n[unused]: b.md\n\n[^1]: Ibid", []),
        ("[Ada]: hello there\n[Bo]: hi\n\n[a]\n\n```\n[a]: a.md\n```", []),
        ("[山](山田\u3000太郎.md)", ["山田\u3000太郎.md"]),
        ("[[a]](aside) [![badge](b.png)](https://e.org)", ["a", "b.png"]),
        ("---\na: \"[[a]]\"\nb: [[b]]\nc:\n  - '[[it''s]]'\n# [[no]]\n---\n", ["a", "b", "it's"]),
        ('---\nissue: "see #4 and [[a]]" # [[no]]\n---\n', ["a"]),
    ],
)
def test_links_are_found_everywhere_but_in_code(text, targets):
    assert [link.target for link in find_links(text)] == targets
    assert [link.target for link in find_links(text.replace("\n", "\r\n"))] == targets


@given(st.lists(st.sampled_from([*"`` \n\n>-a\\", "[[a]]", "\r\n", "\n \n", "<b>"])).map("".join))
def test_skipping_the_markdown_parser_never_changes_the_links(text):
    # A tab anywhere makes the note go through the parser.
    assert find_links(f"A\n{text}") == find_links(f"A\n{text}\n\n\t")


def test_embeds_tell_attachments_from_notes():
    links = find_links("![[dock.png|240]] ![[terms.PDF#page=2]] ![[rates#^day]] [[Node.js]]")
    assert [(x.target, x.heading, x.display, x.embed, is_attachment(x.target)) for x in links] == [
        ("dock.png", None, "240", True, True),
        ("terms.PDF", "page=2", None, True, True),
        ("rates", "^day", None, True, False),
        ("Node.js", None, None, False, False),
    ]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "[[old#Costs|pier]] `[[old]]` ![[old]]",
            "[[new pier#Costs|pier]] `[[old]]` ![[new pier]]",
        ),
        ("| [[old\\|pier]] |", "| [[new pier\\|pier]] |"),
        ("[pier][old]\n\n[old]: old.md#Costs", "[pier][old]\n\n[old]: new%20pier.md#Costs"),
        ('[pier](old.md#Costs "t")', '[pier](new%20pier.md#Costs "t")'),
        (
            "\ufeff---\r\na: [[old]]\r\n---\r\n港 [[old]]",
            "\ufeff---\r\na: [[new pier]]\r\n---\r\n港 [[new pier]]",
        ),
    ],
)
def test_a_rewrite_changes_only_the_target(before, after):
    assert rewrite_links(before, lambda link: "new pier") == after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("met [[TW]] and [[TW|them]]", "met [[tidal-works|TW]] and [[tidal-works|them]]"),
        ("[[TW#Costs]] ![[TW]]", "[[tidal-works#Costs|TW]] ![[tidal-works]]"),
        ("a | b\n--|--\n[[TW]] | c", "a | b\n--|--\n[[tidal-works\\|TW]] | c"),
        ("[[tidal-works]]", "[[tidal-works]]"),
    ],
)
def test_a_link_by_alias_keeps_its_words(before, after):
    assert rewrite_links(before, lambda link: "tidal-works", keep_words=True) == after


@given(st.text("ab '\":,\\{?#]", min_size=1), st.sampled_from(["'", '"', ""]))
def test_frontmatter_stays_valid_whatever_the_new_target(target, quote):
    result = rewrite_links(f"---\na: {quote}[[old]]{quote}\n---\n", lambda link: f"x{target}x")
    assert list(yaml.safe_load(result[4:-4])) == ["a"]
    assert [link.target for link in find_links(result)] in (["old"], [f"x{target}x"])


@given(
    st.lists(st.sampled_from([*"[]()|#`!\\ \né", "[[a]]", "[a](a.md)", "[[", "]]", "a"])).map(
        "".join
    )
)
def test_rewriting_reaches_every_link_and_makes_no_others(text):
    result = rewrite_links(text, lambda link: "b")
    assert [link.target[0] for link in find_links(result)] == ["b"] * len(find_links(text))


def test_a_link_that_only_looks_like_a_definition_is_rewritten_once():
    text = "[x] [y]:[[a]]\n\n[x]: [[a]]\n"
    assert rewrite_links(text, lambda link: "b") == text.replace("[[a]]", "[[b]]")


@pytest.mark.parametrize(
    ("text", "targets"),
    [
        ("[![a map](map.png)](harbour.md)", ["harbour.md", "map.png"]),
        ("[a \\[draft](harbour.md)", ["harbour.md"]),
        ("[a [b [c]]](plan(v(2)).md)", ["plan(v(2)).md"]),
        ('[a](  harbour.md\n  "the \\"old\\" one" )', ["harbour.md"]),
        ("[a](R&amp;D.md) [b](R&D.md)", ["R&D.md", "R&D.md"]),
        ("[a][b c]\n\n[b\n c]: harbour.md", ["harbour.md"]),
        ("[a](<>) [b](<c)d", []),
    ],
)
def test_markdown_links_are_found_as_commonmark_finds_them(text, targets):
    assert [link.target for link in find_links(text)] == targets
