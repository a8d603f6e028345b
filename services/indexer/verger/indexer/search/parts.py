"""Cutting a file's text into parts, which are what the full-text index holds.

Most notes are one part. A long one is several, so that no search has to read it whole.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from verger.shared.notes.inline_fields import read_inline_fields
from verger.shared.notes.markdown import mask_code
from verger.shared.notes.parse import Parsed

_PART_CHARS = 6000
_DESTINATION = r"\((?>(?:[^()\n]++|\([^()\n]*+\))*)\)"
# Every alternative starts with a plain character, so that the engine can skip ahead to one.
_UNSEEN = re.compile(
    r"%%[^%]*+(?>(?:%(?!%)[^%]*+)*)%%|<!--[^-]*+(?>(?:-(?!->)[^-]*+)*)(?:-->|\Z)"
    r"|</?[A-Za-z][A-Za-z0-9-]*+(?:\s++[\w:-]++=[^<>]*+)?\s?/?>"
    rf"|!\[[^][\n]*+\]{_DESTINATION}"
    rf"|\[(?:!\[[^][\n]*+\]{_DESTINATION}|([^][\n]*+))\]{_DESTINATION}"
    r"|\n\[[^]^\n]++\]: *+\S++(?: ++\".*+)?(?![^\n])|\^(?<= \^)[\w-]++(?![^\n])"
)
_UNSEEN_SIGNS = ("%%", "<", "](", "]:", "^")
_FENCE_OR_HEADING = re.compile(r"\n *+(?:(```|~~~)|#{1,6}[ \t]++(\S.*+))")
_HEADING = re.compile(r" *+#{1,6}[ \t]++(\S.*+)")
_BREAKS = ("\n#", "\n\n", "\n", ". ", "。", " ")


class Part(NamedTuple):
    text: str
    """Markdown, without what a reader does not see."""
    line: int = 1
    """The line of the file on which it starts."""
    heading: str = ""
    """The heading under which it starts."""
    in_code: bool = False
    """Whether it starts inside a code block."""
    properties: str = ""
    """The frontmatter, as one `key: value` to a line. Only a note's first part has it."""

    @property
    def chars(self) -> int:
        return len(self.text) + len(self.properties) + 1


def note_parts(note: Parsed, text: str) -> list[Part]:
    """Cut a note into parts, of which there is at least one."""
    body = visible_text(text[note.body :])
    # A field that the body gives as `key:: value` is not repeated.
    inline = read_inline_fields(body)
    properties = "\n".join(
        f"{key}: {written}".replace("\n", " ")
        for key, value in note.frontmatter.items()
        if inline.get(key) != value
        if (written := value if isinstance(value, str) else ", ".join(filter(None, value)))
    )
    line = text.count("\n", 0, note.body) + 1
    return list(_split(Part(body, line, properties=properties)))


def extracted_parts(text: str) -> list[Part]:
    """Cut a PDF's or a canvas's text into parts. What looks like a tag in it is text to keep."""
    return list(_split(Part(text)))


def visible_text(markdown: str) -> str:
    """Remove comments, HTML tags, images and the destinations of links. No line moves."""
    if "\r" in markdown:
        markdown = markdown.replace("\r\n", "\n").replace("\r", "\n")
    if not any(sign[0] in markdown and sign in markdown for sign in _UNSEEN_SIGNS):
        return markdown
    pieces: list[str] = []
    position = 0
    has_code = "`" in markdown or "~~~" in markdown
    for found in _UNSEEN.finditer(mask_code(markdown) if has_code else markdown):
        start, end = found.span()
        if found[0].startswith("<!--") and not found[0].endswith("-->"):
            break
        label = visible_text(markdown[slice(*found.span(1))]) if found.lastindex else ""
        pieces += markdown[position:start], label or "\n" * markdown.count("\n", start, end)
        position = end
    return "".join(pieces) + markdown[position:]


def _split(whole: Part) -> Iterator[Part]:
    """Cut a text that is too long for one part."""
    _, line, heading, in_code, properties = whole
    pieces = list(cut(whole.text, _PART_CHARS))
    for text in pieces:
        yield Part(text, line, heading, in_code, properties)
        if len(pieces) > 1:
            line, properties = line + text.count("\n"), ""
            heading, in_code = _after(text, heading, in_code)


def heading_at(part: Part, offset: int) -> str:
    """Find the heading above an offset, or that of its line if the line is one."""
    text = part.text
    while (offset := text.rfind("#", 0, offset + 1)) >= 0:
        offset = text.rfind("\n", 0, offset) + 1
        if found := _HEADING.match(text, offset):
            above = text[: found.end()]
            is_sure = not (part.in_code or _has_fence(above))
            return found[1] if is_sure else _after(above, part.heading, part.in_code)[0]
        offset -= 1
    return part.heading


def is_in_code(part: Part, offset: int) -> bool:
    """Tell whether an offset lies inside a fenced code block."""
    above = part.text[:offset]
    return _after(above, "", part.in_code)[1] if _has_fence(above) else part.in_code


def _has_fence(text: str) -> bool:
    # One character is found many times quicker than three.
    return ("`" in text and "```" in text) or ("~" in text and "~~~" in text)


def _after(text: str, heading: str, in_code: bool) -> tuple[str, bool]:
    """Tell under which heading a text ends, and whether inside a code block."""
    for fence, title in _FENCE_OR_HEADING.findall(f"\n{text}"):
        in_code ^= bool(fence)
        heading = title if title and not in_code else heading
    return heading, in_code


def cut(text: str, chars: int) -> Iterator[str]:
    """Cut a text into pieces of at most `chars`: at a heading, line, sentence or word."""
    start = 0
    while len(text) - start > chars:
        places = (text.rfind(mark, start + chars // 2, start + chars) + 1 for mark in _BREAKS)
        end = next(filter(None, places), start + chars)
        yield text[start:end]
        start = end
    yield text[start:]
