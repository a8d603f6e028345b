"""Three-way merging of one note. No conflict marker ever leaves this file."""

import heapq
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile

from verger.shared.errors import VergerError
from verger.shared.notes import frontmatter, log
from verger.shared.notes.log_section import find_section
from verger.shared.notes.markdown import decode_note, splice
from verger.triage.git.program import Git
from verger.triage.git.trees import merge_lines

_UPDATED = "updated"


def three_way_merge(
    git: Git, section: str, base: bytes, winner: bytes, loser: bytes
) -> tuple[bytes, bool]:
    """The note with both sides' edits, and True.

    If the edits clash: the winner with the bullets that the loser appended, and False.
    """
    texts = [text for text in map(decode_note, (base, winner, loser)) if text is not None]
    if len(texts) < 3:
        return winner, False
    with suppress(VergerError):
        if (merged := _merge_cleanly(git, section, *_with_same_date(*texts))) is not None:
            return _without_doubles(merged, texts[1:], section).encode(), True
    with suppress(VergerError):
        _, appended = _without_appends(texts[2], texts[0], section)
        return log.add_entries(texts[1], section, appended).encode(), False
    return winner, False


def _merge_cleanly(git: Git, section: str, base: str, one: str, other: str) -> str | None:
    if (merged := _merge_lines(git, base, one, other)) is not None:
        return merged
    # Two appends touch the same line, so merge what is left without them.
    (one, ones), (other, others) = (
        _without_appends(one, base, section),
        _without_appends(other, base, section),
    )
    if (merged := _merge_lines(git, base, one, other)) is None:
        return None
    # Bullets start with their date, and this order is the same whichever side does the merging.
    return log.add_entries(merged, section, heapq.merge(ones, others))


def _without_doubles(merged: str, sides: Sequence[str], section: str) -> str:
    """Keep once a bullet that both sides gained, each in another place."""
    one, other = (Counter(log.entries(side, section)) for side in sides)
    for bullet in (Counter(log.entries(merged, section)) - (one | other)).elements():
        if bullet in one and bullet in other:
            merged = log.remove_entry(merged, section, bullet) or merged
    return merged


def _with_same_date(base: str, one: str, other: str) -> Sequence[str]:
    """Give all three the latest `updated:`, which would else clash with edits beside it."""
    texts = (base, one, other)
    blocks = [frontmatter.read(text) for text in texts]
    was, *now = (block.text(_UPDATED) for block in blocks)
    if not all(now):
        return texts
    latest = max((date for date in now if date and date != was), default=None)
    return [
        frontmatter.edit(text, {_UPDATED: latest})
        if latest and block.present and block.text(_UPDATED) != latest
        else text
        for text, block in zip(texts, blocks, strict=True)
    ]


def _without_appends(text: str, base: str, section: str) -> tuple[str, list[str]]:
    """The text without the bullets that were appended since `base`, and those bullets."""
    found, known = find_section(text, section), set(log.entries(base, section))
    newest_first = reversed(log.entries(text, section))
    added = list(takewhile(lambda bullet: bullet not in known, newest_first))[::-1]
    if not (found and added):
        return text, []
    rest = splice(text, ((item.start, item.end, "") for item in found.items[-len(added) :]))
    if not rest[found.heading.end :].strip():
        # The first bullet brings a blank line, and the heading too if there was none.
        had_heading = find_section(base, section) is not None
        rest = rest[: found.heading.end if had_heading else found.heading.start]
        rest = rest.rstrip("\r\n") + base[len(base.rstrip("\r\n")) :]
    return rest, added


def _merge_lines(git: Git, base: str, one: str, other: str) -> str | None:
    """Git's merge of the lines. None if they clash, or if it would break the frontmatter."""
    if base in (one, other) or one == other:
        return other if one == base else one
    if (merged := merge_lines(git, base, one, other)) is None:
        return None
    # Lines can merge cleanly into a block that has one key twice.
    was_sound = not (frontmatter.read(one).problems or frontmatter.read(other).problems)
    return None if was_sound and frontmatter.read(merged).problems else merged
