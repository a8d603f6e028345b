"""Reads what the catalog keeps of a note's Log."""

import re

from verger.shared.notes.links import find_links, is_attachment
from verger.shared.notes.log_section import find_section
from verger.shared.notes.name_index import key
from verger.shared.notes.parse import Parsed
from verger.shared.wording import excerpt

_LINE_CHARS = 200
_H2 = re.compile(r"## (?<![^\n]## )(.{1,100})")
_ANY_HEADING = re.compile(r"\n#{1,6}[ \t]")
_NEXT_SECTION = re.compile(r"\n##?[ \t]")
_BULLET = re.compile(r"\n[-*+][ \t]++(\S.{0,999})")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_COMMENT = re.compile(r"<!--.*?(?:-->|$)|%%.*?(?:%%|$)")


def newest_line(text: str, section: str) -> str:
    """The Log's last bullet, or its first if that has a later date. Empty if there is none.

    It looks only at the Log's two ends: parsing would double the cost of indexing a note.
    """
    start = _log_start(text, section)
    if start is None:
        return ""
    first = _BULLET.search(text, start, _next(_NEXT_SECTION, text, start))
    if first is None:
        return ""
    # A Log with no list of its own is divided by subheadings, as by year.
    own_end = _next(_ANY_HEADING, text, start)
    end = own_end if first.start() < own_end else _next(_NEXT_SECTION, text, start)
    last = _BULLET.match(text, text.rfind(first[0][:3], start, end), end) or first
    first_day, last_day = (_DATE.search(each[1], 0, 16) for each in (first, last))
    newest = first if first_day and last_day and first_day[0] > last_day[0] else last
    return excerpt(_COMMENT.sub("", newest[1]), _LINE_CHARS)


def attachments_only_in_log(text: str, note: Parsed, section: str) -> tuple[str, ...]:
    """The targets of the links to attachments that the note has in its Log and nowhere else."""
    targets = {target for target in note.links if "." in target and is_attachment(target)}
    if not targets or key(section).partition("-")[0] not in text.casefold():
        return ()
    log = find_section(text, section, abridged=True)
    if log is None:
        return ()
    elsewhere = (link for link in find_links(text) if not log.heading.end <= link.start < log.end)
    return tuple(sorted(targets - {link.target for link in elsewhere}))


def _log_start(text: str, section: str) -> int | None:
    wanted = key(section)
    for heading in _H2.finditer(text):
        if wanted[:3] in heading[1].casefold() and key(heading[1]) == wanted:
            fences = (text.count(fence, 0, heading.start()) for fence in ("\n```", "\n~~~"))
            if not any(count % 2 for count in fences):
                return heading.end()
    return None


def _next(heading: re.Pattern[str], text: str, start: int) -> int:
    found = heading.search(text, start)
    return found.start() if found else len(text)
