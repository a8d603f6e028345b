"""A part's lines, each with what it must be read with.

"Switch to Postgres" means another thing below "Rejected:", and a price another below last year's
date. So a line carries its headings, and the lines above it that introduce it.
"""

import re

from msgspec import Struct

from verger.indexer.search.dates import DAY, without_leading_date
from verger.indexer.search.parts import (
    FENCE,
    TABLE_RULE,
    Part,
    fence_after,
    heading_words,
    with_heading,
)

_KIND = re.compile(
    r"(?P<blank>[\s>]*+$)|(?P<divider>\s*+[-=*_]{3,}+\s*+$)"
    rf"|(?P<fence>{FENCE})|(?P<rule>{TABLE_RULE})"
    r"|(?P<heading> {0,3}+#{1,6}[ \t]++)|(?P<row> *+\|)"
    r"|(?P<item>\s*+(?:[-*+]|\d++[.)])\s)|(?P<callout>>[> ]*+\[!)"
    rf"|(?P<dated>[*\[]{{0,4}}+(?:{DAY}|\d\d?[-/.]\d\d?[-/.]\d\d|\d\d?:\d\d))"
    r"|(?P<label>(?:\*\*[^*]{1,60}+\*\*:?|[A-Z][\w ']{0,40}+:)\s*+$)"
    r"|(?P<field>[*\[]{0,2}\w[\w .'-]{0,30}+\**+::?\**+\s)"
)
_RUNS = {"item": "list", "row": "table", "rule": "table", "field": "fields"}
"""The kinds of line of which several in a row share one introduction."""
_SENTENCE_END = re.compile(r"[.!?]\s++(?![a-z])|\u3002")
_SHORT_LINE = re.compile(r"[^#>!\s].{0,50}(?<![.!?\u3002])")
_TIME = re.compile(r"\W*+\d\d?:")
_INTRO_CHARS = 200
_COLUMNS_CHARS = 600
_ANSWER_CHARS = 60
"""So short an answer, in a transcript or on a flash card, needs its question."""
_MORE_THAN_A_DATE = re.compile(r"\b(?!\w+day\b)\w", re.IGNORECASE)


class Line(Struct, frozen=True, gc=False):
    text: str
    kind: str
    """A group of `_KIND`, `code` after a fence, `columns` for a table's first row, or `text`."""
    indent: int
    headings: tuple[str, ...]
    intro: tuple[str, ...]


def read_lines(part: Part) -> list[Line]:
    outline, fence = part.outline, part.fence
    headings, intros = heading_words(outline), _Intros(part.columns)
    texts = part.text.split("\n")
    lines: list[Line] = []
    for text in texts:
        kind, indent = _kind_of(text) if text else "blank", 0
        intro: tuple[str, ...] = ()
        if fence:
            kind, fence = "code", fence_after(text, fence) if kind == "fence" else fence
        elif kind == "blank":
            intros.pass_gap(text)
        elif kind == "divider":
            kind, intros = "blank", _Intros()
        elif kind == "heading":
            outline = with_heading(outline, text)
            headings, intros = heading_words(outline), _Intros()
        else:
            if kind == "fence":
                fence = fence_after(text, fence)
            elif kind == "row" and not intros.columns and _is_rule(texts, len(lines) + 1):
                kind = "columns"
            if text[0].isspace():
                indent = len(text[: -len(text.lstrip())].expandtabs(4))
            intro = intros.of_next(text.rstrip(), kind, indent)
        lines.append(Line(text, kind, indent, headings, intro))
    return lines


def _is_rule(texts: list[str], at: int) -> bool:
    return at < len(texts) and _kind_of(texts[at]) == "rule"


def _kind_of(text: str) -> str:
    found = _KIND.match(text)
    return (found and found.lastgroup) or "text"


def _shortened(line: str) -> str:
    return line if len(line) <= _INTRO_CHARS else f"{line[:_INTRO_CHARS]}…"


class _Intros:
    """Follows the lines under one heading."""

    def __init__(self, columns: str = "") -> None:
        self.columns = columns
        self._date_line = self._callout = self._lead_in = ""
        self._parents: list[tuple[int, str]] = []
        """The indent and text of each list item that is still open."""
        self._above, self._above_kind, self._run = "", "", ""
        self._is_after_gap = True

    def pass_gap(self, text: str) -> None:
        """Take a blank line, which ends a table, and a callout unless it is quoted."""
        self._is_after_gap, self.columns = True, ""
        if not text.startswith(">"):
            self._callout = ""

    def of_next(self, text: str, kind: str, indent: int) -> tuple[str, ...]:
        """Give the lines that introduce the next one, the outermost first."""
        if kind == "callout" or not text.startswith(">"):
            self._callout = ""
        if kind not in ("row", "rule"):
            self.columns = ""
        while self._parents and self._parents[-1][0] >= indent:
            self._parents.pop()
        run = "list" if self._parents else _RUNS.get("row" if kind == "columns" else kind, "")
        if not run or run != self._run:
            self._lead_in = "" if kind in ("label", "dated") else self._announcement(run)
        if kind == "dated" and not _TIME.match(text):
            self._date_line = ""
        lines = [self._date_line, self._callout, self._lead_in, self.columns[:_COLUMNS_CHARS]]
        if kind == "field" and len(text) <= _ANSWER_CHARS and self._above.endswith("?"):
            lines.append(_shortened(self._above))
        if self._parents:
            lines += [_shortened(parent) for _, parent in self._parents]
        self._remember(text, kind, indent)
        self._run = run
        return tuple(dict.fromkeys(filter(None, lines))) if any(lines) else ()

    def _remember(self, text: str, kind: str, indent: int) -> None:
        if kind == "item":
            self._parents.append((indent, text))
        elif kind == "columns":
            self.columns = text.strip()
        elif kind == "callout":
            self._callout = _shortened(text)
        elif kind == "dated" and not _MORE_THAN_A_DATE.search(without_leading_date(text)):
            self._date_line = text
        if kind in ("text", "dated") and self._is_after_gap and _SHORT_LINE.fullmatch(text):
            kind = "short"
        self._above = "" if self._parents else text
        self._above_kind, self._is_after_gap = kind, False

    def _announcement(self, run: str) -> str:
        """Give what the line above says of the block that starts now, if it announces that."""
        above, kind = self._above, self._above_kind
        if above.rstrip("*_").endswith((":", "\uff1a")):
            sentence = _SENTENCE_END.split(above)[-1].strip()
            # Among fields, `Email:` is one that was left empty.
            return sentence if run != "fields" and len(sentence) <= _INTRO_CHARS else ""
        return above if kind == "label" or (run and kind == "short") else ""
