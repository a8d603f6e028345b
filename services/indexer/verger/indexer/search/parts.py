"""Cutting a file's text into parts, which are what the full-text index holds.

Most notes are one part. A long one is several, so that no search has to read it whole.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from verger.indexer.search.visible_text import visible_text
from verger.shared.notes.inline_fields import read_inline_fields
from verger.shared.notes.parse import Parsed

FENCE = r"[ \t]*+(?:(?:[-*+]|\d++[.)]) ++)?(?:`{3,}+(?!.*`)|~~~)"
"""The start of a line that may open or close a code block."""
TABLE_RULE = r" *+\|[-:| ]++$"

_PART_CHARS = 6000
_FENCE_OR_HEADING = re.compile(rf"\n(?:({FENCE}.*+)| {{0,3}}+(#{{1,6}}[ \t]++\S.*+))")
_FENCE_MARKS = re.compile(r"`++|~++")
_TABLE_START = re.compile(rf"^( *+\|.*+)\n{TABLE_RULE}", re.MULTILINE)
_HEADING = re.compile(r" {0,3}+#{1,6}[ \t]++(\S.*+)")
_DRAWING = re.compile(r"\n#+ Drawing\n")
_BREAKS = ("\n#", "\n\n", "\n- ", "\n", ". ", "。", " ")


class Part(NamedTuple):
    text: str
    """Markdown, without what a reader does not see."""
    line: int = 1
    """The line of the file on which it starts."""
    outline: str = ""
    """The lines of the headings under which it starts, the outermost first."""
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
    body = visible_text(text[note.body :])
    if "excalidraw-plugin" in note.frontmatter:
        body = _DRAWING.split(body, maxsplit=1)[0]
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


def _split(whole: Part) -> Iterator[Part]:
    """Cut a text that is too long for one part."""
    first, *rest = cut(whole.text, _PART_CHARS)
    yield (part := whole._replace(text=first) if rest else whole)
    for text in rest:
        outline, fence = _after(part.text, part.outline, part.fence)
        columns = _last_columns(part) if text.startswith("|") else ""
        yield (part := Part(text, part.line + part.text.count("\n"), outline, fence, columns))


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
            return (
                found[1] if is_sure else _last_heading(_after(above, part.outline, part.fence)[0])
            )
        offset -= 1
    return _last_heading(part.outline)


def with_heading(outline: str, line: str) -> str:
    """Add a heading's line to an outline, in place of the headings whose sections it ends."""
    marks = line.split(maxsplit=1)[0]
    outer = (each for each in outline.split("\n") if each and not each.startswith(marks))
    return "\n".join((*outer, line.strip()))


def heading_words(outline: str) -> tuple[str, ...]:
    return tuple(line.lstrip("#").strip() for line in outline.split("\n")) if outline else ()


def _last_heading(outline: str) -> str:
    return heading_words(outline)[-1] if outline else ""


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


def _after(text: str, outline: str, fence: str) -> tuple[str, str]:
    """Tell under which headings a text ends, and which fence is then open."""
    for fence_line, heading in _FENCE_OR_HEADING.findall(f"\n{text}"):
        if fence_line:
            fence = fence_after(fence_line, fence)
        elif not fence:
            outline = with_heading(outline, heading)
    return outline, fence


def cut(text: str, chars: int) -> Iterator[str]:
    """Cut a text into pieces of at most `chars`: at a heading, line, sentence or word."""
    start = 0
    while len(text) - start > chars:
        places = (text.rfind(mark, start + chars // 2, start + chars) + 1 for mark in _BREAKS)
        end = next(filter(None, places), start + chars)
        yield text[start:end]
        start = end
    yield text[start:]
