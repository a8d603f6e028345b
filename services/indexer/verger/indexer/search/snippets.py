"""The line of a note that best shows why it was found."""

import os
import re

from verger.indexer.search.words import STEMMED, for_index

_BEFORE, _AFTER = 60, 140
_HEAD_BYTES = 8000
_FOLDED_BYTES = 64_000
_PHRASE = re.compile(r"[^\n]{1,120}[^\s]{0,30}")


class Snipper:
    """Tantivy's own snippets tokenise the whole note, so this searches bytes instead."""

    def __init__(self, words: list[str]) -> None:
        """The words, as `query_words` gives them, rarest first."""
        stems = [STEMMED.analyze(word)[0] for word in words]
        self._stems = set(stems)
        # `ferry` and its stem `ferri` share what `ferries` starts with too.
        shared = (os.path.commonprefix(pair) for pair in zip(words, stems, strict=True))  # noqa: RUF071
        self._needles = [start.encode() for start in shared]

    def cut(self, body: bytes) -> str:
        """Empty if the words are only in the note's names."""
        at = self._find(body[:_HEAD_BYTES])
        if at is None and len(body) > _HEAD_BYTES:
            at = self._find(body)
        if at is None and not body.isascii():
            at = self._find_folded(body)
        if at is None:
            return ""
        line = body.rfind(b"\n", 0, at) + 1
        start = max(line, at - _BEFORE)
        if start > line:
            start = body.find(b" ", start, at) + 1 or start
        end = at + _AFTER
        if end < len(body):
            end = max(
                body.rfind(b" ", at + _BEFORE, end),
                body.rfind(b"\n", at + _BEFORE, end),
                at + _BEFORE * 2,
            )
        text = " ".join(body[start:end].decode(errors="ignore").split())
        return f"{'…' if start > line else ''}{text}{'…' if end < len(body) else ''}"

    def _find(self, body: bytes) -> int | None:
        lowered = body.lower()
        for needle in self._needles:
            at = lowered.find(needle)
            while at > 0 and needle.isascii() and lowered[at - 1 : at].isalnum():
                at = lowered.find(needle, at + 1)
            if at >= 0:
                return at
        return None

    def _find_folded(self, body: bytes) -> int | None:
        """Slower, for a word that the note spells with accents or with capitals outside ASCII."""
        text = body[:_FOLDED_BYTES].decode(errors="ignore")
        for phrase in _PHRASE.finditer(text):
            if not phrase[0].isascii() and self._stems.intersection(
                STEMMED.analyze(for_index(phrase[0]))
            ):
                return len(text[: phrase.start()].encode())
        return None
