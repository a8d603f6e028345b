"""Applying a proposed edit, `old` to `new`, to a note's text."""

from datetime import datetime

from rapidfuzz import fuzz

from verger.shared import limits
from verger.shared.errors import Code, VergerError
from verger.shared.notes import frontmatter
from verger.shared.notes.draft import require_text
from verger.shared.notes.inert import find_concealed
from verger.shared.notes.log_section import find_section
from verger.shared.notes.markdown import line_at, newline_of
from verger.shared.notes.merge import insert_above_log

_CONTEXT_CHARS = 120
_NEAREST_CHARS = 400


def apply_edit(text: str, section: str, old: str, new: str) -> str:
    """Replace `old`, or if it is empty add `new` above the Log. Line endings follow the note's.

    Raises INVALID unless `old` occurs once, and FORBIDDEN if the Log would change.
    """
    if old:
        start, end = _find_once(text, old)
        edited = text[:start] + _with_newlines_of(text, new) + text[end:]
    elif not new.strip():
        return text
    else:
        edited = insert_above_log(text, section, new.replace("\r\n", "\n").strip("\n"))
    if len(edited.encode()) > limits.NOTE_BYTES:
        raise VergerError(
            Code.TOO_LARGE,
            f"The edit would take the note over {limits.NOTE_BYTES // limits.KB} KB. "
            "Put the text in a new note that links to this one.",
        )
    require_text(edited)
    if _log_text(edited, section) != _log_text(text, section):
        raise VergerError(
            Code.FORBIDDEN,
            f"The edit would change or hide the note's {section}, which is history. "
            "Edit the text outside it, or correct an entry with a new one, through append_log.",
        )
    problems = frontmatter.read(edited).problems
    if problems and not frontmatter.read(text).problems:
        raise VergerError(Code.INVALID, f"The edit would break the frontmatter. {problems[0]}")
    return edited


def apply_accepted_edit(text: str, section: str, old: str, new: str, now: datetime) -> str:
    """`apply_edit`, which also sets `updated:` unless the edit does, or there is no frontmatter."""
    edited = apply_edit(text, section, old, new)
    before, after = frontmatter.read(text), frontmatter.read(edited)
    if after.present and not after.problems and before.get("updated") == after.get("updated"):
        return frontmatter.touch(edited, now)
    return edited


def edit_warnings(before: str, after: str, new: str) -> list[str]:
    """Warn of hidden or active text in `new`, and of any that the edit completes in the note."""
    known = {found.description: found.places for found in find_concealed(before)}
    added = [
        found for found in find_concealed(after) if found.places > known.get(found.description, 0)
    ]
    kinds = {found.description: None for found in (*find_concealed(new), *added)}
    return [f"The new text holds {description}." for description in kinds]


def is_found_once(text: str, old: str) -> bool:
    return len(_places(text, old)) == 1


def is_editable(text: str, section: str, old: str) -> bool:
    """Whether `old` stands once in the note, outside its Log. A quick test for a stale edit."""
    if len(places := _places(text, old)) != 1:
        return False
    [(start, end)], log = places, find_section(text, section, abridged=True)
    return not (log and log.heading.start < end and start < log.end)


def text_around(text: str, old: str) -> tuple[str, str]:
    """The parts of its lines that come before and after `old`, which must occur once."""
    start, end = _find_once(text, old)
    before = text[max(start - _CONTEXT_CHARS, 0) : start].rpartition("\n")[2]
    return before, text[end : end + _CONTEXT_CHARS].partition("\n")[0].rstrip("\r")


def _places(text: str, old: str) -> list[tuple[int, int]]:
    """The start and end of the first two places where `old` stands."""
    wanted = old if old in text else _with_newlines_of(text, old)
    first = text.find(wanted)
    starts = (first, text.find(wanted, first + 1))
    return [(start, start + len(wanted)) for start in starts if start >= 0]


def _find_once(text: str, old: str) -> tuple[int, int]:
    """Find the one place where `old` stands. Raises INVALID, with a hint, if there is not one."""
    places = _places(text, old)
    if not places:
        nearest = _nearest_text(text, old)
        hint = f"The nearest text is:\n{nearest}" if nearest else "Read the note again."
        raise VergerError(
            Code.INVALID, f"The note does not contain `old`, which must match exactly. {hint}"
        )
    if len(places) > 1:
        first, second = (line_at(text, start) for start, _ in places)
        raise VergerError(
            Code.INVALID,
            f"`old` occurs more than once in the note, first on lines {first} and {second}. "
            "Include more of the text around it, so that it occurs once.",
        )
    return places[0]


def _nearest_text(text: str, old: str) -> str:
    """The lines of the note that are most like `old`."""
    found = fuzz.partial_ratio_alignment(old[:_NEAREST_CHARS], text, score_cutoff=40)
    if found is None:
        return ""
    start = max(text.rfind("\n", 0, found.dest_start + 1) + 1, found.dest_start - _CONTEXT_CHARS)
    rest_of_line = text[found.dest_end - 1 : found.dest_end + _CONTEXT_CHARS].partition("\n")[0]
    return (text[start : found.dest_end - 1] + rest_of_line).strip()


def _with_newlines_of(text: str, part: str) -> str:
    return part.replace("\r\n", "\n").replace("\n", newline_of(text))


def _log_text(text: str, section: str) -> str | None:
    found = find_section(text, section)
    return text[found.heading.start : found.end].rstrip() if found else None
