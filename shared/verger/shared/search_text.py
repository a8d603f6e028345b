"""The answers of search and recall as text, for models and the command line."""

import re
from functools import lru_cache
from itertools import dropwhile, pairwise
from operator import attrgetter

from verger.shared.messages.reads import Hit, Hits
from verger.shared.messages.recall import Recalled, RecalledPassage
from verger.shared.wording import excerpt

CHARS_A_TOKEN = 4

_WORD = re.compile(r"\w+")
_ITEM = re.compile(r"\s*+(?:[-*+]|\d++[.)])\s")
_LINE = attrgetter("line")
_REPLY_CHARS = 12_000
_LINE_CHARS = 400
_LABEL_CHARS = 80
_TITLE_CHARS = 180
_TITLED_TOKENS = 1000
"""A smaller budget is not spent on titles."""
_NOTHING = "No notes match. Try fewer or other words; if the thing is new, propose it."

_GAP = "…"

_Section = dict[tuple[str, ...], list[RecalledPassage]]
"""The passages under one heading, by their intros."""


def hits_text(found: Hits) -> str:
    """List the hits, one to a line, without their scores."""
    if not found.hits:
        return f"No notes match. {found.notice}" if found.notice else _NOTHING
    lines = [found.notice] if found.notice else []
    room = _REPLY_CHARS
    for shown, hit in enumerate(found.hits):
        line = _hit_line(hit)
        if (room := room - len(line) - 1) < 0:
            lines.append(f"…and {len(found.hits) - shown} more. Narrow the search to see them.")
            break
        lines.append(line)
    return "\n".join(lines)


def hit_facts(hit: Hit) -> str:
    """Give a hit's type, status and date in brackets, after a space."""
    return _bracket(hit.type, *_state(hit), f"due {hit.due}" if hit.due else hit.updated)


def _hit_line(hit: Hit) -> str:
    about = excerpt(hit.title, _TITLE_CHARS)
    if hit.snippet != hit.title:
        about += f" — {hit.snippet}"
    place = f"{hit.path}#{excerpt(hit.heading, _LABEL_CHARS)}" if hit.heading else hit.path
    line = f"- {place}{hit_facts(hit)}: "
    is_new = hit.last_log and not hit.due and hit.last_log[-40:] not in hit.snippet
    log = f" Newest log: {hit.last_log}" if is_new and hit.match != "body" else ""
    return f"{line}{about}{log}"


def _state(result: Hit | RecalledPassage) -> list[str]:
    """List the status and the marks, but not a status that a mark repeats."""
    if not result.status or any(result.status.lower() in mark for mark in result.marks):
        return result.marks
    return [excerpt(result.status, 40), *result.marks]


def _bracket(*facts: str | None) -> str:
    listed = ", ".join(excerpt(fact, _LINE_CHARS) for fact in facts if fact)
    return f" ({listed})" if listed else ""


def recall_text(recalled: Recalled, tokens: int) -> str:
    """Write the passages that `recall` chose for this budget."""
    text = RecallText(tokens)
    for passage in recalled.passages:
        text.add(passage)
    nothing = recalled.notice or "Nothing in the vault answers that. Try other words, or search."
    return str(text) or nothing[: tokens * CHARS_A_TOKEN]


class RecallText:
    """Passages grouped by note and then by heading, within a budget."""

    def __init__(self, tokens: int) -> None:
        self._room = tokens * CHARS_A_TOKEN + 1
        self._has_titles = tokens >= _TITLED_TOKENS
        self._headers: dict[str, str] = {}
        self._notes: dict[str, dict[str, _Section]] = {}
        """Each note's sections, by their headings."""

    def has_room_for(self, text: str) -> bool:
        return len(text) < self._room

    def add(self, passage: RecalledPassage) -> bool:
        """Add a passage if it fits, and tell whether it did."""
        path, intro = passage.path, tuple(passage.intro)
        heading = _joined(*passage.outer_headings, passage.heading)
        sections = self._notes.get(path, {})
        header = self._headers.get(path) or self._header(passage)
        lines = [passage.text] if sections else [header, passage.text]
        if heading not in sections:
            lines += [_heading_line(heading)] if heading else []
            # Its room is kept even if it is not written, so that passages fit alike in any order.
            if sections and (not heading or list(sections) == [""]):
                lines.append(_heading_line(""))
        if intro and intro not in sections.get(heading, ()):
            lines += *intro, _GAP
        cost = sum(map(len, lines)) + len(lines)
        if cost > self._room:
            return False
        self._room -= cost
        self._headers[path], self._notes[path] = header, sections
        sections.setdefault(heading, {}).setdefault(intro, []).append(passage)
        return True

    def __str__(self) -> str:
        lines = []
        for path, sections in self._notes.items():
            lines.append(self._headers[path])
            for number, (heading, section) in enumerate(sections.items()):
                lines += [_heading_line(heading)] if heading or number else []
                lines += _section_lines(section)
        return "\n".join(lines)

    def _header(self, passage: RecalledPassage) -> str:
        words = _WORD.findall(passage.title.lower()) if self._has_titles else []
        is_news = not all(map(passage.path.lower().__contains__, words))
        title = f" — {excerpt(passage.title, _LABEL_CHARS)}" if is_news else ""
        day = passage.note_date if (passage.note_date or "") not in passage.path else None
        return f"# {passage.path}{title}{_bracket(*_state(passage), day)}"


@lru_cache(maxsize=256)
def _joined(*headings: str | None) -> str:
    return " > ".join([excerpt(each, _LABEL_CHARS) for each in headings if each])


def _heading_line(heading: str) -> str:
    """Without a heading of its own, a passage would seem to belong to the one before."""
    return f"## {heading or '(under no heading)'}"


def _section_lines(section: _Section) -> list[str]:
    """Write passages in the note's order. Dated ones keep theirs, so that a newer fact leads."""
    intros = set().union(*section)
    runs = [[each] for each in section.get((), ()) if each.text not in intros]
    runs += (run for intro, run in section.items() if intro)
    if _are_dated([each for run in runs for each in run]):
        runs.sort(key=lambda run: -run[0].score)
    else:
        runs = sorted((sorted(run, key=_LINE) for run in runs), key=lambda run: run[0].line)
    lines: list[str] = []
    for before, run in pairwise([[], *runs]):
        lines += _lines_between(before[-1], run[0]) if before else run[0].intro
        lines += (each.text for each in run)
    return lines


def _lines_between(before: RecalledPassage, passage: RecalledPassage) -> list[str]:
    """Give the rest of a passage's intro, after a mark if the one before would seem to go on."""
    written = {*before.intro, *before.text.split("\n")}

    def is_written(line: str) -> bool:
        return line in written or (line.endswith(":") and before.text.endswith(line))

    rest = list(dropwhile(is_written, passage.intro))
    # An item's indent shows where it ends, and a new label ends the one before.
    has_ended = any(not _ITEM.match(each) for each in before.intro if each not in passage.intro)
    return [_GAP, *rest] if has_ended and (not rest or _ITEM.match(rest[0])) else rest


def _are_dated(passages: list[RecalledPassage]) -> bool:
    first = passages[0].date
    return any(each.date != first or (first and first in each.text) for each in passages)
