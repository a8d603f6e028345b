"""The answers of search and recall as text, for models and the command line."""

import re
from collections.abc import Collection

from verger.shared.messages.reads import Hit, Hits
from verger.shared.messages.recall import Recalled, RecalledPassage
from verger.shared.wording import excerpt

CHARS_A_TOKEN = 4

_WORD = re.compile(r"\w+")
_NO_HEADING = "## (under no heading)"
"""Written only after another heading, to which the passage would seem to belong."""
_REPLY_CHARS = 12_000
_LINE_CHARS = 400
_LABEL_CHARS = 80
_TITLE_CHARS = 180
_TITLED_TOKENS = 1000
"""A smaller budget is not spent on titles."""
_NOTHING = "No notes match. Try fewer or other words; if the thing is new, propose it."

_Place = tuple[str | None, str | None]
"""A passage's heading, and the columns of its table."""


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
        self._notes: dict[str, dict[_Place, list[str]]] = {}
        """Each note's lines, by their place."""

    def has_room_for(self, text: str) -> bool:
        return len(text) < self._room

    def add(self, passage: RecalledPassage) -> bool:
        """Add a passage if it fits, and tell whether it did."""
        sections, place = self._notes.get(passage.path, {}), (passage.heading, passage.columns)
        lines, cost = [] if sections else [self._header(passage)], 0
        if place not in sections:
            if passage.heading:
                lines.append(f"## {excerpt(passage.heading, _LABEL_CHARS)}")
            lines += [passage.columns] if passage.columns else []
            cost = _marker_chars([*sections, place]) - _marker_chars(sections)
        lines.append(passage.text)
        cost += sum(map(len, lines)) + len(lines)
        if cost > self._room:
            return False
        self._room -= cost
        if place not in sections and not passage.heading and any(each for each, _ in sections):
            lines.insert(0, _NO_HEADING)
        sections.setdefault(place, []).extend(lines)
        self._notes[passage.path] = sections
        return True

    def __str__(self) -> str:
        sections = (lines for note in self._notes.values() for lines in note.values())
        return "\n".join(map("\n".join, sections))

    def _header(self, passage: RecalledPassage) -> str:
        words = _WORD.findall(passage.title.lower()) if self._has_titles else []
        is_news = not all(map(passage.path.lower().__contains__, words))
        title = f" — {excerpt(passage.title, _LABEL_CHARS)}" if is_news else ""
        day = passage.note_date if (passage.note_date or "") not in passage.path else None
        return f"# {passage.path}{title}{_bracket(*_state(passage), day)}"


def _marker_chars(places: Collection[_Place]) -> int:
    """Count the most that `_NO_HEADING` can take, so that passages fit alike in any order."""
    unheaded = sum(not heading for heading, _ in places)
    return unheaded * (len(_NO_HEADING) + 1) if unheaded < len(places) else 0
