"""The answers of search and recall as text, for models and the command line."""

import re
from collections.abc import Mapping, Sequence

from verger.shared.messages.reads import Hit, Hits
from verger.shared.messages.recall import Recalled, RecalledPassage
from verger.shared.wording import excerpt

CHARS_A_TOKEN = 4

_WORD = re.compile(r"\w+")
_NO_HEADING = "## (top)"
_REPLY_CHARS = 12_000
_LINE_CHARS = 400
_LABEL_CHARS = 80
_TITLED_TOKENS = 1000
"""A smaller budget is not spent on titles."""
_NOTHING = "No notes match. Try fewer or other words; if the thing is new, propose it."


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
    about = hit.snippet if hit.snippet == hit.title else f"{hit.title} — {hit.snippet}"
    place = f"{hit.path}#{excerpt(hit.heading, _LABEL_CHARS)}" if hit.heading else hit.path
    line = f"- {place}{hit_facts(hit)}: "
    is_new = hit.last_log and not hit.due and hit.last_log[-40:] not in hit.snippet
    log = f" Newest log: {hit.last_log}" if is_new and hit.match != "body" else ""
    return f"{line}{excerpt(about, _LINE_CHARS)}{log}"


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
        self._notes: dict[str, tuple[str, dict[str, list[str]]]] = {}
        """Each note's header, and its passages by the lines that lead them."""

    def has_room_for(self, text: str) -> bool:
        return len(text) < self._room

    def add(self, passage: RecalledPassage) -> bool:
        """Add a passage if it fits, and tell whether it did."""
        header, sections = self._notes.get(passage.path) or (self._header(passage), {})
        heading = f"## {excerpt(passage.heading, _LABEL_CHARS)}" if passage.heading else _NO_HEADING
        lead = f"{heading}\n{passage.columns}" if passage.columns else heading
        cost = len(passage.text) + 1
        if lead not in sections:
            cost += _framing(header, [*sections, lead]) - _framing(header, list(sections))
        if cost > self._room:
            return False
        self._room -= cost
        sections.setdefault(lead, []).append(passage.text)
        self._notes[passage.path] = header, sections
        return True

    def __str__(self) -> str:
        return "\n".join(line for note in self._notes.values() for line in _lines(*note))

    def _header(self, passage: RecalledPassage) -> str:
        words = _WORD.findall(passage.title.lower()) if self._has_titles else []
        is_news = not all(map(passage.path.lower().__contains__, words))
        title = f" — {excerpt(passage.title, _LABEL_CHARS)}" if is_news else ""
        day = passage.note_date if (passage.note_date or "") not in passage.path else None
        return f"# {passage.path}{title}{_bracket(*_state(passage), day)}"


def _framing(header: str, leads: list[str]) -> int:
    """Count the characters that a note takes besides its passages."""
    return sum(len(line) + 1 for line in _lines(header, dict.fromkeys(leads, ()))) if leads else 0


def _lines(header: str, sections: Mapping[str, Sequence[str]]) -> list[str]:
    """Lay out one note. If all its passages stand under no heading, none is written."""
    if list(sections) == [_NO_HEADING]:
        return [header, *sections[_NO_HEADING]]
    return [header, *(line for lead, texts in sections.items() for line in (lead, *texts))]
