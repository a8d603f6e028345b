"""Cutting a file's text into parts, which are what the full-text index holds.

Most notes are one part. A long one is several, so that no search has to read it whole.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from verger.shared.notes.inline_fields import read_inline_fields
from verger.shared.notes.markdown import mask_code, splice
from verger.shared.notes.parse import Parsed

FENCE = r"[ \t]*+(?:(?:[-*+]|\d++[.)]) ++)?(?:`{3,}+(?!.*`)|~~~)"
"""The start of a line that may open or close a code block."""
TABLE_RULE = r" *+\|[-:| ]++$"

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
_BREAKING_TAG = re.compile(
    r"</?(?:br|hr|p|div|li|t[dhr]|d[dt]|h[1-6]|summary|blockquote|(?:fig)?caption)\b", re.IGNORECASE
)
# People type three dashes for a rule, also right below a line, so a heading needs more.
_UNDERLINED = re.compile(
    r"^(?<![^\n]\n)(?![\s#>|]|[-*+] )(.{1,120}+)\n(={3,}+|-{4,}+) *+$", re.MULTILINE
)
_FENCE_OR_HEADING = re.compile(rf"\n(?:({FENCE}.*+)| {{0,3}}+#{{1,6}}[ \t]++(\S.*+))")
_FENCE_MARKS = re.compile(r"`++|~++")
_TABLE_START = re.compile(rf"^( *+\|.*+)\n{TABLE_RULE}", re.MULTILINE)
_HEADING = re.compile(r" {0,3}+#{1,6}[ \t]++(\S.*+)")
_BREAKS = ("\n#", "\n\n", "\n", ". ", "。", " ")


class Part(NamedTuple):
    text: str
    """Markdown, without what a reader does not see."""
    line: int = 1
    """The line of the file on which it starts."""
    heading: str = ""
    """The heading under which it starts."""
    fence: str = ""
    """What opened the code block in which it starts, if any."""
    columns: str = ""
    """The first row of the table in which it starts, if any."""
    properties: str = ""
    """The frontmatter, as one `key: value` to a line. Only a note's first part has it."""

    @property
    def chars(self) -> int:
        return len(self.text) + len(self.properties) + 1


def note_parts(note: Parsed, text: str) -> list[Part]:
    """Cut a note into parts, of which there is at least one."""
    body = _with_hash_headings(visible_text(text[note.body :]))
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
        if markdown[start - 1 : start].strip() and _BREAKING_TAG.match(found[0]):
            label = " " + "\n" * markdown.count("\n", start, end)
        pieces += markdown[position:start], label or "\n" * markdown.count("\n", start, end)
        position = end
    return "".join(pieces) + markdown[position:]


def _with_hash_headings(markdown: str) -> str:
    """Write each underlined heading with `#` instead. No line moves."""
    if "\n===" not in markdown and "\n----" not in markdown:
        return markdown
    edits = (
        (*found.span(), f"{'#' if '=' in found[2] else '##'} {markdown[slice(*found.span(1))]}\n")
        for found in _UNDERLINED.finditer(mask_code(markdown))
    )
    return splice(markdown, edits)


def _split(whole: Part) -> Iterator[Part]:
    """Cut a text that is too long for one part."""
    first, *rest = cut(whole.text, _PART_CHARS)
    yield (part := whole._replace(text=first) if rest else whole)
    for text in rest:
        heading, fence = _after(part.text, part.heading, part.fence)
        columns = _last_columns(part) if text.startswith("|") else ""
        yield (part := Part(text, part.line + part.text.count("\n"), heading, fence, columns))


def _last_columns(part: Part) -> str:
    """Give the first row of the table with which a part ends."""
    before, _, last_block = part.text.rpartition("\n\n")
    first_rows: list[str] = _TABLE_START.findall(last_block)
    return first_rows[-1].strip() if first_rows else "" if before else part.columns


def heading_at(part: Part, offset: int) -> str:
    """Find the heading above an offset, or that of its line if the line is one."""
    text = part.text
    while (offset := text.rfind("#", 0, offset + 1)) >= 0:
        offset = text.rfind("\n", 0, offset) + 1
        if found := _HEADING.match(text, offset):
            above = text[: found.end()]
            is_sure = not (part.fence or _has_fence(above))
            return found[1] if is_sure else _after(above, part.heading, part.fence)[0]
        offset -= 1
    return part.heading


def is_in_code(part: Part, offset: int) -> bool:
    """Tell whether an offset lies inside a fenced code block."""
    above = part.text[:offset]
    return bool(_after(above, "", part.fence)[1] if _has_fence(above) else part.fence)


def fence_after(line: str, fence: str) -> str:
    """Give the fence that is open after a line that matches `FENCE`, from the one open before."""
    if not fence:
        marks: str = _FENCE_MARKS.findall(line)[0]
        return marks
    line = line.strip()
    return "" if line.startswith(fence) and not line.strip(fence[0]) else fence


def _has_fence(text: str) -> bool:
    # One character is found many times quicker than three.
    return ("`" in text and "```" in text) or ("~" in text and "~~~" in text)


def _after(text: str, heading: str, fence: str) -> tuple[str, str]:
    """Tell under which heading a text ends, and which fence is then open."""
    for fence_line, title in _FENCE_OR_HEADING.findall(f"\n{text}"):
        if fence_line:
            fence = fence_after(fence_line, fence)
        elif not fence:
            heading = title
    return heading, fence


def cut(text: str, chars: int) -> Iterator[str]:
    """Cut a text into pieces of at most `chars`: at a heading, line, sentence or word."""
    start = 0
    while len(text) - start > chars:
        places = (text.rfind(mark, start + chars // 2, start + chars) + 1 for mark in _BREAKS)
        end = next(filter(None, places), start + chars)
        yield text[start:end]
        start = end
    yield text[start:]
