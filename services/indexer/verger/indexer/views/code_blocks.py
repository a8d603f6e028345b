"""Colours fenced code, and labels the blocks that are in no language that we know."""

import re
from functools import lru_cache
from html import escape, unescape
from itertools import groupby
from typing import TYPE_CHECKING

from verger.indexer.views.budget import Budget
from verger.indexer.views.maths import mathml

if TYPE_CHECKING:
    from pygments.lexer import Lexer

_BLOCK = re.compile(
    r'<pre( data-line="[0-9]++")?><code class="language-([^"<>]++)">([^<]*+)</code></pre>'
)
_MAX_CHARS = 20_000
"""Longer code stays plain, since some lexers take more than linear time."""
_COLOURS = {
    "Comment": "comment",
    "Keyword": "keyword",
    "Operator.Word": "keyword",
    "Literal.String": "string",
    "Literal.Number": "number",
    "Name.Attribute": "name",
    "Name.Builtin": "name",
    "Name.Class": "name",
    "Name.Decorator": "name",
    "Name.Function": "name",
    "Name.Tag": "name",
    "Generic.Heading": "keyword",
    "Generic.Inserted": "string",
    "Generic.Deleted": "deleted",
}


def format_code_blocks(html: str, budget: Budget) -> str:
    return _BLOCK.sub(lambda found: _format_block(found, budget), html)


def _format_block(found: re.Match[str], budget: Budget) -> str:
    line, language, code = found[1] or "", found[2], found[3]
    if language == "math":
        return f"<p{line}>{mathml(unescape(code), budget, is_block=True)}</p>"
    lexer = _lexer(language.lower())
    if lexer and len(code) <= _MAX_CHARS and budget.spend(code):
        code = _coloured(unescape(code), lexer)
    source = "" if lexer else " data-source"
    return f'<pre{line} data-language="{language}"{source}><code>{code}</code></pre>'


@lru_cache(maxsize=256)
def _lexer(language: str) -> "Lexer | None":
    from pygments.lexers import get_lexer_by_name
    from pygments.util import ClassNotFound

    try:
        return get_lexer_by_name(language, stripnl=False)
    except ClassNotFound:
        return None


def _coloured(code: str, lexer: "Lexer") -> str:
    pieces = []
    for colour, tokens in groupby(lexer.get_tokens(code), lambda token: _colour(token[0])):
        text = escape("".join(value for _, value in tokens))
        pieces.append(f'<span data-token="{colour}">{text}</span>' if colour else text)
    return "".join(pieces)


def _colour(kind: tuple[str, ...]) -> str | None:
    return _COLOURS.get(".".join(kind[:2])) or _COLOURS.get(".".join(kind[:1]))
