"""Text that runs, fetches or hides something in Obsidian: finding it, and making it plain.

Appended lines are made plain, since nobody reviews them. Proposals are left as they are, and their
reviewer is told what was found.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from typing import NamedTuple

from verger.shared.notes.markdown import mask_code, maths_spans, splice

Edit = tuple[int, int, str]

# Control characters, and what Unicode calls default-ignorable: they are drawn as nothing.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f"
    "\u200b-\u200f\u202a-\u202e\u2060-\u206f\u3164\ud800-\udfff\ufe00-\ufe0f\ufeff\uffa0"
    "\ufff0-\ufffb\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff]+"
)
# Emoji, Persian, Indic scripts and some Chinese names need one of these after a visible character.
_JOINER = re.compile(
    "(?<=[^\x00-\x7f])(?:\ufe0f\u200d|[\u180b-\u180f\u200c-\u200f\ufe00-\ufe0f\U000e0100-\U000e01ef])"
    "|(?<=[0-9#*])\ufe0f"
    # The flags of England, Scotland and Wales.
    "|(?<=\U0001f3f4)\U000e0067\U000e0062[\U000e0061-\U000e007a]{3}\U000e007f"
)
_HIDING_MATHS = re.compile(
    r"(?<!\\)%|\\(?:[hv]?phantom|[a-z]*color|href|style|class|cssId|require|unicode|mmlToken|bbox"
    r"|[egx]?def|let|(?:re)?new[a-z]+|[a-z]*lap|m?kern|[hm]s(?:pace|kip)|raise|lower|toggle|[a-z]+tip)"
    r"(?![A-Za-z])"
)
# In a reviewed text these hide nothing and fetch nothing: a bare formatting tag, or a local embed.
_HARMLESS = re.compile(
    r"</?(?:b|br|em|i|kbd|mark|strong|su[bp]|u) ?/?>|!\[\[[^\[\]|:\n]++(?:\|[0-9x]++)?\]\]"
)
_UNESCAPED = r"(?<!\\)(?>(?:\\\\)*)"


class Hazard(NamedTuple):
    """A kind of active or hidden text. Its pattern's group `mark` is what makes it so."""

    description: str
    pattern: re.Pattern[str]
    disarm: Callable[[str], str]
    """Gives the plain text to put in place of the mark."""
    also_in_code: bool = False


def _escaped(mark: str) -> str:
    return f"\\{mark}"


def _spaced(mark: str) -> str:
    return f"{mark} "


_HAZARDS = (
    # Templater reads the raw text and the rendered text, so no escape stops it.
    Hazard(
        "a Templater command, which Obsidian can run",
        re.compile(r"(?P<mark><)\\?%"),
        _spaced,
        also_in_code=True,
    ),
    Hazard(
        "a Dataview query or a script, which Obsidian can run",
        re.compile(
            r"(?<!`)(?P<mark>`++|~~~++)[ \t]*+"
            r"(?:\$=|=(?!=)|(?:BUTTON|INPUT|VIEW)\[|(?:dataview(?:js)?|datacore[jt]sx?|js-engine|meta-bind[\w-]*)$)",
            re.MULTILINE,
        ),
        lambda _: "'",
        also_in_code=True,
    ),
    Hazard(
        "a comment, which a reader does not see",
        re.compile(rf"%(?P<mark>%)|{_UNESCAPED}(?=<!--)(?P<tag><)"),
        _escaped,
    ),
    Hazard(
        "HTML, which can hide text, run a script or fetch from elsewhere",
        re.compile(rf"{_UNESCAPED}(?P<mark><)(?!https?://[^\s<>]*>|!--)[A-Za-z/!?]"),
        _escaped,
    ),
    Hazard(
        "an image or an embed, which is fetched when the note is opened",
        re.compile(r"(?P<mark>!)\["),
        _spaced,
    ),
    Hazard(
        "a link definition, which a reader does not see",
        re.compile(r"^[ \t>*+\-0-9.)]*+(?P<mark>\[)(?!\^)[^\[\]]++\]:", re.MULTILINE),
        _escaped,
    ),
    Hazard(
        "a link that hides text or starts another program",
        re.compile(
            r"\[\s*+\](?P<mark>\()"  # It has no words.
            r"|\](?P<title>\()[^()\s]*+(?:\([^()\s]*+\)[^()\s]*+)*\s++[\"'(]"
            r"|\](?P<scheme>\()[\s<]*+(?!https?:|mailto:|tel:)[^\s/():]++:"
            r"|\[(?P<blank>\[)[^\[\]|]*+\|\s*+\]\]",
            re.IGNORECASE,
        ),
        _escaped,
    ),
    Hazard(
        "a Dataview field whose name a reader does not see",
        re.compile(r"\([^():\n]++:(?P<mark>:)"),
        _escaped,
    ),
    Hazard(
        "a character code, which a reader does not see as it is written",
        re.compile(rf"{_UNESCAPED}(?P<mark>&)(?!amp;|gt;|quot;|nbsp;)#?\w++;"),
        _escaped,
    ),
)


class Concealed(NamedTuple):
    """The first place where a text holds one kind of hazard, and how many places do."""

    description: str
    line: int
    places: int

    @property
    def sentence(self) -> str:
        more = f" ({self.places} places in all)" if self.places > 1 else ""
        return f"Line {self.line} holds {self.description}{more}."


def find_concealed(text: str) -> list[Concealed]:
    """Each kind of text that a reader would not see or that Obsidian would act on, in order."""
    offsets: dict[str, list[int]] = {}
    for description, (start, _, _) in _hazards(text):
        if not _HARMLESS.match(text, start):
            offsets.setdefault(description, []).append(start)
    line_starts = [found.end() for found in re.finditer("\n", text)] if offsets else []
    found = (
        Concealed(description, bisect_right(line_starts, min(starts)) + 1, len(starts))
        for description, starts in offsets.items()
    )
    return sorted(found, key=lambda each: each.line)


def make_inert(line: str) -> str:
    """One line as plain text. Only invisible characters are lost; the rest is escaped."""
    # An edit can change which backticks pair up, and so bring more markup out of code.
    while edits := {edit[0]: edit for _, edit in _hazards(line)}:
        line = splice(line, sorted(edits.values()))
    return line


def _hazards(text: str) -> Iterator[tuple[str, Edit]]:
    masked = mask_code(text, thorough=True)
    for hazard in _HAZARDS:
        for found in hazard.pattern.finditer(text if hazard.also_in_code else masked):
            start, end = found.span(found.lastgroup or 0)
            yield hazard.description, (start, end, hazard.disarm(text[start:end]))
    for start, end in maths_spans(masked):
        if _HIDING_MATHS.search(text, start, end):
            yield "a formula that can hide text", (start, start + 1, "\\$")
    for found in _INVISIBLE.finditer(text):
        is_bom = found.span() == (0, 1) and found[0] == "\ufeff"
        if not (is_bom or _JOINER.fullmatch(text, *found.span())):
            yield "invisible characters", (*found.span(), "")
