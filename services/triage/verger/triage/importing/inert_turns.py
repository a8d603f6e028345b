"""Making a turn of a conversation safe to open in Obsidian, while its code stays readable."""

import re
from collections.abc import Iterator
from functools import cache

from verger.shared.notes.inert import Edit, make_inert
from verger.shared.notes.markdown import spans, splice

_LANGUAGE = re.compile(r"\s*+(?:`{3,}+(?![^\n]*`)|~{3,}+)[ \t]*+(\S++)")
# Dataview runs code that starts with = or $=, in a line or in a block.
_QUERY = re.compile(r"(?:\s*+(?:`{3,}+[^\n`]*+|~{3,}+[^\n]*+)\n[\s>]*+|`*+\s*+)(?=\$?=(?!=))")
_EQUALS_AFTER = re.compile(r"[ \t]*+(?=\$?=)")
_FIELD = re.compile(r":(?=:[ \t])")
# Most turns have none of these, and `make_inert` would take most of an import's time.
_MAY_BE_ACTIVE = ("<", "![", "%%", "\\require")
_ODD_LINK = re.compile(r"\]\((?!https?:)")


def inert_turn(text: str) -> str:
    """Escape what would run, fetch or become a property of the note."""
    if any(mark in text for mark in ("`", "~~~", "=", "::")):
        text = splice(text, _edits(text))
    is_active = any(mark in text for mark in _MAY_BE_ACTIVE) or _ODD_LINK.search(text)
    return make_inert(text) if is_active else text


def _edits(text: str) -> Iterator[Edit]:
    """`make_inert` would break up such code, which one appended line can afford."""
    prose = 0
    for start, end in spans(text, "Code", "CodeBlock"):
        yield from _fields(text, prose, start)
        prose = end
        language = _LANGUAGE.match(text, start, end)
        # A plugin can claim any name, so only the names of programming languages are kept.
        if language and language[1].lower() not in _languages():
            yield language.start(1), language.start(1), "text "
        if query := _QUERY.match(text, start, end):
            yield query.end(), query.end(), "'"
        if text[end - 1] == "`" and (equals := _EQUALS_AFTER.match(text, end)):
            yield equals.end(), equals.end(), "\\"
    yield from _fields(text, prose, len(text))


def _fields(text: str, start: int, end: int) -> Iterator[Edit]:
    return ((found.end(), found.end(), "\\") for found in _FIELD.finditer(text, start, end))


@cache
def _languages() -> frozenset[str]:
    from pygments.lexers import get_all_lexers

    return frozenset(name for _, names, _, _ in get_all_lexers(plugins=False) for name in names)
