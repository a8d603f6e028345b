"""Cutting a part into passages: paragraphs, list items, table rows, fields and code blocks."""

import re
import zlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from verger.indexer.search.parts import FENCE, TABLE_RULE, Part, cut, fence_after

URL = re.compile(r"https?://[^\s<>]++")
TASK = re.compile(r"^[ \t>]*+(?:[-*+]|\d++[.)]) \[([ /xX])\] ", re.MULTILINE)

_PASSAGE_CHARS = 2000
_LIST_CHARS = 500
"""An item keeps the items below it until it is this long."""
_LINE = re.compile(
    r"(?P<blank>[\s>]*+$|\s*+[-=*_]{3,}+\s*+$)"
    rf"|(?P<fence>{FENCE})|(?P<rule>{TABLE_RULE})"
    r"|(?P<heading> {0,3}+#{1,6}[ \t]++)|(?P<row> *+\|)"
    r"|(?P<item>(?:[-*+]|\d++[.)])\s|[*\[]{0,2}\w[\w .'-]{0,30}+\**+::?\**+\s)"
    r"|(?P<subitem>\s++(?:[-*+]|\d++[.)])\s)"
)
_IN_LIST = re.compile(r"(?:[-*+]|\d++[.)])?\s")
_COLONS = (":", "\uff1a")
_SENTENCE_END = re.compile(r"[.!?]\s++(?![a-z])|\u3002|\n(?![a-z])")
_INTRO_CHARS = 200
_WIKILINK_START = re.compile(r"\[\[(?:[^][|]*+\|)?")
_LINE_START = re.compile(r"\n\s*+(?>(?:(?:[-*+>]|#{1,6}|\[!\w++\][-+]?)\s++)+)")
_BRACKETED_URL = re.compile(rf"<{URL.pattern}>|{URL.pattern}")
_NAME_KEYS = ("title", "alias", "aliases")
_LETTER = re.compile(r"[^\W_]")
_BOOKKEEPING = re.compile(
    r"^(?:type|kind|status|source|date|created|updated|modified|id|cssclass(?:es)?): .*+\n?"
    r"|^.*: (?:true|false)$\n?",
    re.MULTILINE | re.IGNORECASE,
)


class Passage(NamedTuple):
    text: str
    line: int
    heading: str
    intro: str = ""
    """What it must be read with: its table's first row, or the sentence that announces it."""
    is_title: bool = False
    """A top-level heading says what its note is about, but answers no question."""

    @property
    def plain(self) -> str:
        """The words alone, as they are embedded."""
        return plain_text(f"{self.intro} {self.text}" if self.intro else self.text)

    @property
    def line_hash(self) -> int:
        """Identifies its longest line, by which boilerplate is recognised."""
        line = max(self.text.split("\n"), key=len).strip() if "\n" in self.text else self.text
        return zlib.crc32(line.encode())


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
    text = text.replace("**", "").replace("`", "").replace("|", "")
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
    properties = Passage(_BOOKKEEPING.sub("", part.properties), 2, "")
    found: list[Passage] = []
    for block in (properties, *_with_intros(_blocks(part))):
        is_whole = len(block.text) <= _PASSAGE_CHARS and block.text == block.text.strip()
        found += [block] if is_whole else _pieces(block)
    return [each for each in found if _LETTER.search(each.text)]


def _pieces(block: Passage) -> Iterator[Passage]:
    line = block.line
    for text in cut(block.text, _PASSAGE_CHARS):
        yield block._replace(text=text.strip(), line=line)
        line += text.count("\n")


def _with_intros(blocks: Iterable[Passage]) -> Iterator[Passage]:
    """Give the items of a list, or a code block, the sentence with a colon that comes before."""
    intro = heading = ""
    for block in blocks:
        in_list = _IN_LIST.match(block.text)
        is_code = block.text.startswith(("```", "~~~"))
        is_announced = intro and block.heading == heading and (in_list or is_code)
        yield block._replace(intro=intro) if is_announced else block
        if not (is_announced and in_list):
            intro = "" if in_list or block.is_title else _announcement(block.text)
            heading = block.heading


def _announcement(text: str) -> str:
    """Give a text's last sentence, if that is short and ends in a colon."""
    if not text.rstrip("*_ ").endswith(_COLONS):
        return ""
    sentence = _SENTENCE_END.split(text)[-1].strip()
    return sentence if len(sentence) <= _INTRO_CHARS else ""


def _blocks(part: Part) -> Iterator[Passage]:
    heading, fence, columns = part.heading, part.fence, part.columns
    lines: list[str] = []
    has_closed = False
    for number, line in enumerate([*part.text.split("\n"), "\0"], part.line):
        found = _LINE.match(line)
        kind = found.lastgroup if found else None
        continues = bool(fence) or (kind is None and not has_closed)
        if kind == "subitem" and not fence:
            continues = sum(map(len, lines)) < _LIST_CHARS
        if lines and (line == "\0" or not continues):
            yield Passage("\n".join(lines), number - len(lines), heading)
            lines = []
        fence = fence_after(line, fence) if kind == "fence" else fence
        has_closed = kind == "fence" and not fence
        if fence or kind in (None, "fence", "item", "subitem"):
            lines.append(line)
        elif found and kind == "heading":
            heading = line[found.end() :]
            if found[0].count("#") == 1:
                yield Passage(line, number, heading, is_title=True)
        elif kind == "row" and (columns or not _is_ruled(part, line)):
            yield Passage(line, number, heading, columns)
        elif kind == "row":
            columns = line.strip()
        if kind not in ("row", "rule"):
            columns = ""


def _is_ruled(part: Part, row: str) -> bool:
    """Tell whether a rule follows the row, which then names the columns."""
    below = _LINE.match(part.text.partition(f"{row}\n")[2].partition("\n")[0])
    return bool(below and below.lastgroup == "rule")
