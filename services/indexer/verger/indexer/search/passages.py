"""Cutting a part into passages: paragraphs, list items, table rows, fields and code blocks."""

import re
import zlib
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from verger.indexer.search.dates import leading_date
from verger.indexer.search.lines import Line, read_lines
from verger.indexer.search.parts import Part, cut

URL = re.compile(r"https?://[^\s<>]++")
TASK = re.compile(r"^[ \t>]*+(?:[-*+]|\d++[.)]) \[([ /xX])\] ", re.MULTILINE)

_PASSAGE_CHARS = 2000
_LIST_CHARS = 500
"""An item keeps the items below it until it is this long."""
_LABEL_CHARS = 64
_WIKILINK_START = re.compile(r"\[\[(?:[^][|]*+\|)?")
_LINE_START = re.compile(r"\n\s*+(?>(?:(?:[-*+>]|#{1,6}|\[!\w++\][-+]?)\s++)+)")
_BRACKETED_URL = re.compile(rf"<{URL.pattern}>|{URL.pattern}")
_NAME_KEYS = ("title", "alias", "aliases")
_LETTER = re.compile(r"[^\W_]")
_BOOKKEEPING = re.compile(
    r"^(?:type|kind|status|date|created|updated|modified|id|publish|cssclass(?:es)?): .*+\n?",
    re.MULTILINE | re.IGNORECASE,
)


class Passage(NamedTuple):
    text: str
    line: int
    headings: tuple[str, ...] = ()
    """Those above it, the outermost first."""
    intro: tuple[str, ...] = ()
    """The lines that it must be read with, such as its parent item or its table's first row."""
    is_title: bool = False
    """A top-level heading says what its note is about, but answers no question."""
    is_label: bool = False
    """Whether it is a short line that introduces other passages, or a heading above none."""

    @property
    def heading(self) -> str:
        return self.headings[-1] if self.headings else ""

    @property
    def plain(self) -> str:
        """The words alone, as they are embedded."""
        return plain_text("\n".join((*self.intro, self.text)))

    @property
    def date(self) -> str | None:
        """The day that it starts with, or else the nearest line that introduces or heads it."""
        return leading_date(self.text) or _nearest_date(self.headings + self.intro)

    @property
    def line_hash(self) -> int:
        """Identifies its longest line, by which boilerplate is recognised."""
        line = max(self.text.split("\n"), key=len) if "\n" in self.text else self.text
        return zlib.crc32(line.strip().encode())


@lru_cache(maxsize=64)
def _nearest_date(lines: tuple[str, ...]) -> str | None:
    return next(filter(None, map(leading_date, reversed(lines))), None)


@lru_cache(maxsize=1024)
def shown_heading(heading: str, title: str) -> str | None:
    """Give a heading without its markup, unless it is the note's title."""
    plain = plain_text(heading) if heading and heading != title else ""
    return plain if plain and plain != title else None


def plain_text(markdown: str) -> str:
    """Remove markup and URLs, and join the lines."""
    text = markdown
    if "\n" in text or not text[:1].isalnum():
        text = _LINE_START.sub(" ", f"\n{text}")
    if "[" in text or "]" in text:
        text = _WIKILINK_START.sub("", text.replace("![[", "[[")).replace("]]", "")
    if "://" in text:
        text = _BRACKETED_URL.sub("", text)
    text = text.replace("**", "").replace("`", "").replace("\\|", "").replace("|", "")
    # Of all white space, only the space itself is printable.
    return text.strip() if text.isprintable() and "  " not in text else " ".join(text.split())


def restates_name(text: str, path: str) -> bool:
    """Tell whether a text only repeats its note's name, as `id: tidal-works` or its aliases do."""
    if ": " not in text:
        return False
    for line in text.lower().split("\n"):
        key, _, value = line.partition(": ")
        if key not in _NAME_KEYS and f"/{value.strip('` ')}.md" not in f"/{path.lower()}":
            return False
    return True


def passages(part: Part) -> list[Passage]:
    """List the part's passages in order. Its properties, if any are worth reading, come first."""
    blocks = [Passage(_BOOKKEEPING.sub("", part.properties).strip(), 2), *_blocks(part)]
    labels = {line for each in blocks for line in each.intro if len(line) <= _LABEL_CHARS}
    found: list[Passage] = []
    for block in blocks:
        if len(block.text) > _PASSAGE_CHARS:
            found += _pieces(block)
        else:
            found.append(block._replace(is_label=True) if block.text in labels else block)
    return [each for each in found if _LETTER.search(each.text)]


def _pieces(block: Passage) -> Iterator[Passage]:
    line = block.line
    for text in cut(block.text, _PASSAGE_CHARS):
        yield block._replace(text=text.strip(), line=line)
        line += text.count("\n")


def _blocks(part: Part) -> Iterator[Passage]:
    lines: list[Line] = []
    every = [*read_lines(part), Line("", "blank", 0, (), ())]
    for at, line in enumerate(every):
        number = part.line + at
        if lines and not _continues(lines, line):
            first, text = lines[0], "\n".join([each.text for each in lines]).rstrip()
            # Only below its parent does an item's indent mean something.
            text = text if first.indent and first.intro else text.lstrip()
            yield Passage(text, number - len(lines), first.headings, first.intro)
            lines = []
        if line.kind == "heading" and not line.text.lstrip().startswith("##"):
            yield Passage(line.text.strip(), number, line.headings, is_title=True)
        elif line.kind == "heading" and _heads_nothing(every, at):
            yield Passage(line.text.strip(), number, line.headings[:-1], is_label=True)
        elif line.kind not in ("blank", "heading", "columns", "rule"):
            lines.append(line)


def _heads_nothing(lines: list[Line], at: int) -> bool:
    """Tell whether a heading's section is empty. It is then all that says what it says."""
    for below in islice(lines, at + 1, None):
        if below.kind != "blank":
            return below.kind == "heading" and len(below.headings) <= len(lines[at].headings)
    return True


def _continues(lines: list[Line], line: Line) -> bool:
    if line.kind == "item" and line.indent:
        is_inside = lines[0].kind == "item" and line.indent >= lines[0].indent
        return is_inside and sum(len(each.text) for each in lines) < _LIST_CHARS
    return line.kind == "code" or (line.kind == "text" and lines[-1].kind not in ("code", "row"))
