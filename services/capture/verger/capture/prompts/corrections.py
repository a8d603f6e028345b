"""The part of the single JSON reply in which a model corrects what a note says.

A small model miscopies text, so it picks the outdated sentence from a list.
"""

import re
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from verger.shared.notes import frontmatter
from verger.shared.wording import excerpt

SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")

_CHARS_A_NOTE = 500
_REASON_CHARS = 300
_HEADING_OR_LOG_LINE = re.compile(r"#|[-*+] (\[.\] )?\d{4}-\d\d-\d\d")
_TASK = """\
The existing notes say the following. Only if the text makes one of these sentences false, list it \
in "corrections": as "old", and as "new" the same sentence put right. Otherwise leave that empty."""


class Correction(Struct):
    old: str
    new: str


class Statements:
    """The first sentences of the notes that a text names."""

    def __init__(self) -> None:
        self.notes: dict[str, str] = {}
        """The path of the note that makes each statement."""

    def add(self, path: str, note: str) -> None:
        lines = note[frontmatter.read(note).body :].splitlines()
        prose = "\n".join(line for line in lines if not _HEADING_OR_LOG_LINE.match(line))
        room = _CHARS_A_NOTE
        for sentence in filter(None, map(str.strip, SENTENCE_END.split(prose))):
            if len(sentence) <= room and note.count(sentence) == 1:
                self.notes.setdefault(sentence, path)
                room -= len(sentence)

    def instructions(self) -> str:
        listed = (f"{path}: {sentence}" for sentence, path in self.notes.items())
        return "\n".join((_TASK, *listed)) if self.notes else ""

    def calls(self, corrections: list[Correction], text: str) -> Iterator[dict[str, Any]]:
        reason = f"A capture says: {excerpt(text, _REASON_CHARS)}"
        for old, new in {each.old: each.new.strip() for each in corrections}.items():
            if old in self.notes and new not in ("", old):
                edit = {"note": self.notes[old], "old": old, "new": new, "reason": reason}
                yield {"command": "propose_edit", **edit}
