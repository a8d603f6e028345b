import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from verger.indexer.views.budget import Budget
from verger.indexer.views.dialect import html_of
from verger.shared.html import clean

RATES = """---
aliases: [Tariff]
---
# Rates

## Day

Ten a day. ^day

### Weekends

Twelve.

## Night

- dusk ^dusk
- dawn

| a |
|---|
| 1 |

^table
"""


@pytest.fixture
async def show(server):
    files = {"docs/rates.md": RATES, "pics/old dock.png": b"png", "terms.pdf": b"%", "a.mp3": b"."}
    vault = await server.create_vault("notes", files | {"latin.md": b"caf\xe9"})

    async def show(text, **others):
        for name, other in others.items():
            vault.write(f"{name}.md", other)
            await vault.get("/note", path=f"{name}.md")
        vault.write("docs/page.md", text)
        html = (await vault.get("/render", path="docs/page.md"))["html"]
        return html.replace(' rel="noopener noreferrer"', "").replace("<wbr>", "")

    show.vault = vault
    return show


async def test_links_of_every_kind_lead_to_their_note(show):
    rates = '<a data-path="docs/rates.md"'
    for text, expected in {
        "[[Tariff]]": f"{rates}>Tariff</a>",
        "[[rates#Day|a *b* <i>]]": f'{rates} data-heading="Day">a *b* &lt;i&gt;</a>',
        "[[rates#^day]]": f'{rates} data-heading="^day">rates › ^day</a>',
        "[**cost**](rates.md#Day%20One)": f'{rates} data-heading="Day One"><strong>cost</strong>',
        "[cost][1]\n\n[1]: ../docs/rates.md": f"{rates}>cost</a>",
        "| a |\n|--:|\n| [[rates\\|cost]] |": f'<td align="right">{rates}>cost</a></td>',
        "[[#Own|here]]": '<a data-heading="Own">here</a>',
        "[[Re: 100% new]]": '<a data-unresolved="Re: 100% new">Re: 100% new</a>',
        "see https://example.com/a_(b)?c=1&d.": '<a href="https://example.com/a_(b)?c=1&amp;d">',
    }.items():
        assert expected in await show(text), text


async def test_code_is_left_as_written(show):
    code = "[[rates]] %%kept%% ==a== https://example.com ^id"
    assert f"<code>{code}</code>" in await show(f"`{code}`")
    assert f"<code>{code}\nnext\n</code>" in await show(f"```sh\n{code}\nnext\n```")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("$2*a*b$", "<mn>2</mn><mo>*</mo><mi>a</mi><mo>*</mo><mi>b</mi>"),
        ("$5 or $6", "<p>$5 or $6</p>"),
        ("`$a$`", "<code>$a$</code>"),
        ("$f[x](y)$", "<mi>f</mi>"),
        ("$a==b==c<d$", "<mi>c</mi><mo>&lt;</mo>"),
        (r"$\mathbf{ab}\mathcal L$", "𝐚</mi>"),
        ("> $$\n> a_1\n> $$", '<math display="block"><mrow><msub><mi>a</mi><mn>1</mn></msub></m'),
        (r"$$\begin{aligned}a&=b\\c&=d\end{aligned}$$", "<mtable"),
        ("```math\nx\n```", '<math display="block">'),
        ("$a^$", '<code data-language="tex">a^</code>'),
        (r"$\def\a{xx}\a$", '<code data-language="tex">'),
        ("```py\nif '<b>': 1\n```", """<span data-token="string">'&lt;b&gt;'</span>"""),
        ("```dataview\nLIST <b>\n```", 'data-source=""><code>LIST &lt;b&gt;\n</code>'),
    ],
)
def test_maths_and_code_are_formatted(text, expected):
    assert expected in clean(html_of(text))


def test_formulas_past_the_limit_stay_source():
    html = html_of("$a$ " * 3000 + "$2*a*b$")
    assert html.count("<math") == 3000
    assert "<code>$2*a*b$</code>" in html


def test_code_and_formulas_past_a_pages_budget_stay_whole_and_plain():
    text = "$a+b$\n\n```python\nif a: b\n```\n\n$c+d$\n\n```math\ne+f\n```"
    html = html_of(text, budget=Budget(6))
    assert html.count("<math") == 2
    assert "<code>if a: b\n</code>" in html
    assert '<code data-language="tex">e+f\n</code>' in html


def test_a_formula_cannot_carry_markup_or_a_link():
    tex = r"$\text{<img src=x onerror=a>} \href{javascript:a}{b} \style{top:0}{c} \class{d}{e}$"
    html = clean(html_of(tex))
    assert "<math" in html
    assert not re.search("<img|href|style|class", html), html


BLOCKS = [
    "- [ ] @\n",
    "1. [x] @\n",
    "> - [ ] @\n",
    "\n",
    "\n# @\n",
    "\n@\n\n",
    "\n%%\n- [ ] no\n%%\n\n",
    "\n```\n- [ ] no\n```\n",
    "\n$$\na\n$$\n\n",
    "\n<p>é</p><li>\n\n",
    "\n> [!tip] é\n\n",
]


@given(st.lists(st.sampled_from(BLOCKS)), st.sampled_from(["\n", "\r\n"]))
def test_blocks_and_tasks_carry_their_line_in_the_file(blocks, newline):
    lines = "".join(["---\na: b\n---\n", *blocks]).split("\n")
    text = newline.join(line.replace("@", f"L{at}") for at, line in enumerate(lines, 1))
    pairs = re.findall(r'data-line="(\d+)"[^<>]*>\s*L(\d+)', clean(html_of(text, lines=True)))
    assert [marked for marked, _ in pairs] == re.findall(r"L(\d+)", text)
    assert all(marked == written for marked, written in pairs)


async def test_a_preview_renders_unsaved_text_and_writes_nothing(show):
    reader = await show.vault.as_role("reader")
    reply = await reader.post("/render", path="docs/new.md", content="[[Tariff]]")
    assert 'data-path="docs/rates.md"' in reply["html"]
    assert not (show.vault.root / "docs/new.md").exists()
    (await reader.post("/render", path="../a.md", content="")).refused(400, "outside_vault")


async def test_frontmatter_and_comments_are_hidden(show):
    html = await show("\ufeff---\r\na: b\r\n---\r\nx %%no\r\n\r\n[[rates]]%% y <!-- ![[rates]] -->")
    assert html.split() == ["<p>x", "y", "</p>"]


async def test_the_dialect_of_notes_is_formatted(show):
    for text, expected in {
        "> [!WARNING]- Mind *it*\n> Slowly": '<blockquote data-callout="warning">\n'
        '<p data-callout-title="">Mind <em>it</em></p><p>\nSlowly</p>',
        "> [!tip]": '<p data-callout-title="">Tip</p>',
        "a ==b **c**== d == e": "a <mark>b <strong>c</strong></mark> d == e",
        "one\ntwo": "one<br>\ntwo",
        "- [x] done": 'checked=""',
        "Said. ^quote-1": 'Said. <span id="^quote-1"></span></p>',
        "~~no~~": "<del>no</del>",
    }.items():
        assert expected in await show(text), text


async def test_footnotes_of_an_embedded_note_stay_apart(show):
    html = await show("a[^1] ![[other]]\n\n[^1]: ours", other="b[^1]\n\n[^1]: theirs")
    marks, notes = re.findall(r'href="#(.*?)"', html), re.findall(r'id="(.*?)"', html)
    assert len(set(marks)) == 2
    assert set(marks) == set(notes)


async def test_attachments_are_shown_or_linked(show):
    route = "/api/vaults/notes/attachment?path="
    for text, expected in {
        "![[old dock.png|24]]\n*x*": f'<img src="{route}pics/old%20dock.png" width="24"><br>\n<em>',
        "![Dock](../pics/old%20dock.png)": f'<img src="{route}pics/old%20dock.png" alt="Dock">',
        "<img src='pics/old dock.png'>": f'<img src="{route}pics/old%20dock.png">',
        "![[terms.pdf#page=2|Terms]]": f'<span data-pdf="2"><a href="{route}terms.pdf">Terms</a>',
        "![[a.mp3]]": f'<audio src="{route}a.mp3" controls="">',
        "![[gone.png]]": "<a>gone.png</a>",
    }.items():
        assert expected in await show(text), text


async def test_a_remote_image_is_a_plain_link(show):
    link = '<a href="https://example.com/a.png">Chart</a>'
    assert await show("![Chart](https://example.com/a.png)") == f"<p>{link}</p>\n"
    assert await show("[![Chart](https://example.com/b.png)](https://example.com/a.png)") == (
        f"<p>{link}</p>\n"
    )


async def test_an_embed_shows_just_the_part_that_it_names(show):
    for part, words in {
        "#Day": "Day Ten a day. Weekends Twelve.",
        "#day#weekends": "Weekends Twelve.",
        "#^day": "Ten a day.",
        "#^dusk": "dusk",
        "#^table": "a 1",
    }.items():
        html = await show(f"![[rates{part}]]")
        assert '<div data-embed="docs/rates.md">' in html
        assert re.sub("<.*?>", " ", html).split() == words.split(), part


async def test_what_cannot_be_embedded_is_a_link(show):
    assert 'data-heading="Noon">rates › Noon</a>' in await show("![[rates#Noon]]")
    assert '<a data-path="latin.md">latin</a>' in await show("![[latin]]")
    assert '<a data-unresolved="ghost">ghost</a>' in await show("![[ghost]]")


async def test_embeds_end_at_a_cycle_a_depth_and_a_count(show):
    await show("")
    html = await show("![[other]]", other="![[page]]")
    assert html.count("data-embed") == 1
    assert '<a data-path="docs/page.md">page</a>' in html
    chain = {f"n{at}": f"![[n{at + 1}]]" for at in range(6)}
    assert (await show("![[n0]]", **chain)).count("data-embed") == 3
    many = await show("".join(f"![[rates|r{at}]] " for at in range(150)))
    assert (many.count("data-embed"), many.count("data-path")) == (100, 50)


async def test_repeating_one_embed_cannot_multiply_a_page(show):
    html = await show("![[big]] " * 2000, big="word " * 80_000)
    assert len(html) < 2_000_000


async def test_an_embedded_note_cannot_leave_its_frame(show):
    html = await show("![[other]]\n\nafter", other="</div>inside<div><b>")
    assert re.search(r'data-embed="other.md">inside.*</div>.*<p>after</p>', html, re.DOTALL)


async def test_a_note_runs_no_script_and_fetches_nothing(show):
    html = await show(
        '<script>alert(1)</script><p id="main" style="top:0" onclick="alert(1)">a</p>\n\n'
        '[b](javascript:alert(1)) ![c](javascript:alert(1)) [[d" onclick="e]]\n\n'
        '<iframe src="https://example.com"></iframe><video src="https://example.com/v"></video>'
    )
    assert not re.search(r'<script|<iframe|href=|src=|id=|style=|" onclick="e"', html), html


@pytest.mark.parametrize(
    "unit", [">", "- ", "<div>", "[[", "[[a]]", "==a ", "`", "<p><b id=1>", "<a "]
)
async def test_a_pathological_note_is_rendered(show, unit):
    html = await show(unit * (100_000 // len(unit)) + "x\n\nend")
    assert "end" in html


async def test_only_notes_of_the_vault_are_rendered(show):
    (await show.vault.get("/render", path="gone.md")).refused(404, "not_found")
    (await show.vault.get("/render", path="../a.md")).refused(400, "outside_vault")
    (await show.vault.get("/render", path="terms.pdf")).refused(400)


PIECES = [
    "[[",
    "]]",
    "![",
    "](",
    ")",
    "#",
    "|",
    "^a",
    "==",
    "%%",
    "`",
    "\n",
    "> ",
    "[!a]",
    "é",
    " ",
]


@given(
    st.lists(st.sampled_from([*PIECES, "<", ">", '"', "<img src=x ", "<script>", "https://a"])),
    st.sampled_from(["", "^a", "é"]),
)
def test_any_text_gives_harmless_html(pieces, part):
    html = clean(html_of("".join(pieces), part) or "")
    assert not re.search(r"<script|<img[^<>]* src", html)
