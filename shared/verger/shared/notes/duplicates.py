"""Merging two vaults' versions of a note into one, which keeps only one of the two bodies."""

import math
from collections.abc import Mapping
from datetime import datetime

from verger.shared.errors import Code, VergerError
from verger.shared.notes import frontmatter, log
from verger.shared.notes.draft import require_size
from verger.shared.notes.markdown import newline_of
from verger.shared.notes.merge import add_aliases, add_tags
from verger.shared.notes.parse import declared_tags, parse_note

TRAP = "trap"

_COUNTERS = ("hits", "occurrences")
_TIMES = ("updated", "lastseen")


def counters(block: frontmatter.Frontmatter) -> dict[str, int]:
    """The counts that a merge adds up. A trap that gives no `occurrences` was met once."""
    counts = {"occurrences": 1} if block.type == TRAP else {}
    for name in _COUNTERS:
        if (value := block.text(name) or "").isdecimal() and len(value) < 19:
            counts[name] = int(value)
    return counts


def takes_body(ours: str, theirs: str) -> bool:
    """Whether their body replaces ours: if it is newer, and never in a trap."""
    mine, other = frontmatter.read(ours), frontmatter.read(theirs)
    return mine.type != TRAP and _time(other, "updated") > _time(mine, "updated")


def merge_duplicates(
    ours: str,
    theirs: str,
    *,
    names: tuple[str, str],
    sections: tuple[str, str],
    counted: Mapping[str, int],
) -> str:
    """Add their Log, names, tags, counts and later times to our note, and their body if newer.

    `names` and `sections` give each side's file name and Log heading, ours first. `counted` is what
    an earlier merge already added of their counts. Raises UNEDITABLE or TOO_LARGE.
    """
    mine, other = frontmatter.read(ours), frontmatter.read(theirs)
    if other.problems:
        raise VergerError(Code.UNEDITABLE, other.problems[0])
    aliases = [names[1], *parse_note(names[1], theirs).aliases]
    text = ours
    if takes_body(ours, theirs):
        text = _with_body(ours, log.without_log(theirs, sections[1]))
        text = log.add_entries(text, sections[0], log.entries(ours, sections[0]))
        # Links may go by the title of the body that is replaced.
        titles = [parse_note(names[0], each).title for each in (ours, text)]
        aliases += titles[:1] if titles[0] != titles[1] else []
    text = log.add_entries(text, sections[0], log.entries(theirs, sections[1]))
    text = add_tags(add_aliases(text, aliases, own_name=names[0]), declared_tags(other))
    values = {
        other.spelling(name): other.text(name) or ""
        for name in _TIMES
        if _time(other, name) > _time(mine, name)
    }
    text = _with_counts(frontmatter.edit(text, values), counters(other), counted)
    require_size(text)
    return text


def _with_body(text: str, donor: str) -> str:
    head = text[: frontmatter.read(text).body]
    body = donor[frontmatter.read(donor).body :].replace("\r\n", "\n")
    if frontmatter.read(text).present and not head.endswith("\n"):
        body = f"\n{body}"
    return head + body.replace("\n", newline_of(text))


def _with_counts(text: str, theirs: Mapping[str, int], counted: Mapping[str, int]) -> str:
    ours = counters(frontmatter.read(text))
    more = {name: count - counted.get(name, 0) for name, count in theirs.items()}
    return frontmatter.edit(
        text, {name: str(ours.get(name, 0) + count) for name, count in more.items() if count > 0}
    )


def _time(block: frontmatter.Frontmatter, name: str) -> float:
    try:
        return datetime.fromisoformat(block.text(name) or "").timestamp()
    except (ValueError, OverflowError, OSError):
        return -math.inf
