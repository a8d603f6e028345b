"""What notes add to CommonMark: wikilinks, maths, comments, callouts, highlights, block ids.

Everything here is pure, and takes time in proportion to the text.
"""

import re
from collections.abc import Iterator
from urllib.parse import quote, unquote

from verger.indexer.views.budget import Budget
from verger.indexer.views.code_blocks import format_code_blocks
from verger.indexer.views.maths import mathml
from verger.shared.html import unsafe_html
from verger.shared.notes import frontmatter
from verger.shared.notes.links import links_in
from verger.shared.notes.markdown import (
    COMMENT,
    line_at,
    mask_code,
    maths_spans,
    splice,
)
from verger.shared.notes.sections import section_or_block

_MAX_FORMULAS = 3000
"""Further formulas in one note stay source, to bound the time that it takes."""
_HEADING_LINK = re.compile(r"!?\[\[(?<!\\\[\[)#([^\[\]\n|]++)(?:\|([^\[\]\n]*+))?\]\]")
_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
_CALLOUT = re.compile(
    r"<blockquote>\n<p( [^<>]*+)?>\[!([\w-]++)(?:\|[^\]\n]*+)?\][+-]?[ \t]*+(.*+)"
)
_FORMULA = re.compile(r'<code data-tex="([^"<>]*+)"></code>')
_QUOTE_MARKS = re.compile(r"\n[ \t>]*+")
_FOOTNOTE = re.compile(
    r'(?P<mark><sup class="footnote-reference"><a href="#)|<div class="footnote-definition" id="'
)
_NOT_PROSE = re.compile(
    r"<(?:(?P<block>pre)|code|a)\b(?s:.*?)(?:</(?(block)pre|(?:code|a))>|\Z)"
    r"|(?P<edge></?(?:p|br|hr|[uod]l|li|d[dt]|div|h[1-6]|blockquote|t[a-z]++|details|summary|input)"
    r"\b[^<>]*+>)|<[^<>]*+>"
)
# These match masked HTML: block tags are replaced by \0, and other tags, code and links by \1.
_HIGHLIGHT = re.compile(r"==(?<!===)(?![\s=])(?>(?:[^=\0]++|=(?!=))+)(?<!\s)==")
_PROSE = re.compile(
    r"(?<![^\s\0])\^(?P<block>[A-Za-z0-9-]++)(?=[\n\0])"
    r"|(?P<url>\bhttps?://(?:(?!&quot;|&[lg]t;|==)[^\s\0\1()\"]|\([^\s\0\1()\"]*+\))*[\w/)=])"
    r"|(?<=[^\s\0])\n(?=[ \t]*+[^\s\0])"
)


def html_of(
    text: str, part: str = "", serial: int = 0, *, lines: bool = False, budget: Budget | None = None
) -> str | None:
    """Render a note's body, or only the heading or `^block` named by `part`; None if absent.

    The HTML is not sanitised. Wikilinks have become relative links and embeds images. `serial`
    keeps the footnotes of notes on one page apart. With `lines`, each block of a whole note
    carries the number of its line in the file.
    """
    start = frontmatter.read(text).body
    written = text[start:].replace("\r\n", "\n")
    comments = [(*found.span(), "") for found in COMMENT.finditer(mask_code(written))]
    body = splice(written, comments)
    shown = section_or_block(body, part) if part else body
    if shown is None:
        return None
    masked = mask_code(shown)
    tags = list(_without_overlaps(sorted([*_wikilinks(shown, masked), *_formulas(shown, masked)])))
    numbers: list[int] = []
    if lines and not part:
        numbers = list(range(line_at(text, start), text.count("\n") + 2))
        numbers = _lines_left(_lines_left(numbers, written, comments), body, tags)
    html = unsafe_html(splice(shown, tags), numbers)
    html = _FOOTNOTE.sub(
        lambda found: (found["mark"] or '<div data-footnote id="') + f"fn:{serial}n", html
    )
    html = _format_prose(_CALLOUT.sub(_callout, html))
    budget = budget or Budget()
    html = _FORMULA.sub(lambda found: _draw_formula(found, budget), html)
    return format_code_blocks(html, budget)


def _lines_left(numbers: list[int], text: str, edits: list[tuple[int, int, str]]) -> list[int]:
    """Given the number of each line of a text, drop those that edits join to an earlier line."""
    joined: set[int] = set()
    offset = line = 0
    for start, end, _ in edits:
        first = line + text.count("\n", offset, start)
        offset, line = end, first + text.count("\n", start, end)
        joined.update(range(first + 1, line + 1))
    return [number for at, number in enumerate(numbers) if at not in joined]


def _formulas(body: str, masked: str) -> Iterator[tuple[int, int, str]]:
    """Replace each formula with an empty tag, so that markdown leaves its TeX alone."""
    for at, (start, end) in enumerate(maths_spans(masked)):
        tex = _QUOTE_MARKS.sub("\n", body[start:end])
        if at < _MAX_FORMULAS:
            yield start, end, f'<code data-tex="{quote(tex)}"></code>'
        else:
            yield start, end, f"<code>{_literal(' '.join(tex.split()))}</code>"


def _draw_formula(found: re.Match[str], budget: Budget) -> str:
    tex = unquote(found[1])
    is_block = tex.startswith("$$")
    return mathml(tex[2:-2] if is_block else tex[1:-1], budget, is_block=is_block)


def _wikilinks(body: str, masked: str) -> Iterator[tuple[int, int, str]]:
    for link in links_in(body, 0, masked):
        if link.wiki:
            address = f"{quote(link.target)}#{quote(link.heading or '')}"
            heading = (link.heading or "").replace("page=", "page ")
            name = " › ".join(filter(None, (link.target, *heading.split("#"))))
            if link.embed:
                # A tag alone on its line would start a block of raw HTML.
                tag = f'<wbr><img src="{address}" alt="{_literal(link.display or name)}">'
            else:
                tag = f'<a href="{address}">{_literal(link.display or name)}</a>'
            yield link.start, link.end, tag
    for found in _HEADING_LINK.finditer(masked):
        heading = body[found.start(1) : found.end(1)].removesuffix("\\")
        words = body[found.start(2) : found.end(2)] or heading
        yield *found.span(), f'<a data-heading="{_literal(heading)}">{_literal(words)}</a>'


def _without_overlaps(edits: list[tuple[int, int, str]]) -> Iterator[tuple[int, int, str]]:
    end = 0
    for edit in edits:
        if edit[0] >= end:
            end = edit[1]
            yield edit


def _literal(text: str) -> str:
    """Escape text so that neither markdown nor HTML treats any of it as syntax."""
    return _PUNCTUATION.sub(lambda found: f"&#{ord(found[0])};", text)


def _callout(found: re.Match[str]) -> str:
    line, kind, (title, closed, _) = found[1] or "", found[2], found[3].partition("</p>")
    return (
        f'<blockquote data-callout="{kind.lower()}"{line}>\n'
        f"<p data-callout-title>{title or kind.capitalize()}</p>{'' if closed else '<p>'}"
    )


def _format_prose(html: str) -> str:
    """Add highlights, block ids, bare URLs and line breaks, outside code and links."""
    masked = _NOT_PROSE.sub(lambda tag: ("\0" if tag.lastgroup else "\1") * len(tag[0]), html)
    edits = []
    for found in _HIGHLIGHT.finditer(masked):
        start, end = found.span()
        edits += [(start, start + 2, "<mark>"), (end - 2, end, "</mark>")]
    for found in _PROSE.finditer(masked):
        if found["block"]:
            edits.append((*found.span(), f'<span id="{found[0]}"></span>'))
        else:
            edits.append(
                (
                    *found.span(),
                    f'<a href="{found[0]}">{found[0]}</a>' if found["url"] else "<br>\n",
                )
            )
    return splice(html, _without_overlaps(sorted(edits)))
