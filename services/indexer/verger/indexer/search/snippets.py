"""The line of a note that best shows why it was found."""

import os
import re
from collections.abc import Mapping

from verger.indexer.search.words import STEMMED, for_index

BREAK = "\0"
"""Stands before each property's value, so that no snippet runs into one."""

_BREAK = BREAK.encode()
_BEFORE, _AFTER = 60, 140
_WORD_CHARS = 20
_HEAD_BYTES = 8000
_FOLDED_BYTES = 64_000
_PHRASE = re.compile(rf"[^\n{BREAK}]{{1,120}}[^\s{BREAK}]{{0,30}}")
# Unlike a summary's line, a snippet may hold only half of a link.
_MARKUP = re.compile(
    rb"\[\[(?:[^][|]*+\|)?|\]\]|\[(?=[^][]*+\]\()|\]\([^\s)]*+\)?|\*\*|`|#(?<![^\n]#)#*+ "
)


class SnippetCutter:
    """Tantivy's own snippets tokenise the whole note, so this searches bytes instead."""

    def __init__(self, words: list[str], idfs: Mapping[str, float]) -> None:
        """The words, as `query_words` gives them, and how rare each of their stems is."""
        pairs = [(word, STEMMED.analyze(word)[0]) for word in words]
        pairs.sort(key=lambda pair: -idfs[pair[1]])
        self._stems = set(idfs)
        # `ferry` and its stem `ferri` share what `ferries` starts with too.
        self._needles = [os.path.commonprefix(pair).encode() for pair in pairs]  # noqa: RUF071

    def cut(self, body: bytes) -> str:
        """Empty if the words are only in the note's names."""
        at = self._find(body[:_HEAD_BYTES])
        if at is None and len(body) > _HEAD_BYTES:
            at = self._find(body)
        if at is None and not body.isascii():
            at = self._find_folded(body)
        if at is None:
            return ""
        return _around(body, at)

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


def _around(body: bytes, at: int) -> str:
    start, end = max(0, at - _BEFORE), at + _AFTER
    line = max(body.rfind(b"\n", start, at), body.rfind(_BREAK, start, at))
    opening = "…" if line < 0 < start else ""
    start = (body.find(b" ", start, at) if opening else line) + 1 or start
    text, broken, _ = body[start:end].partition(_BREAK)
    words = _MARKUP.sub(b"", text).decode(errors="ignore").split()
    if broken or end >= len(body):
        return opening + " ".join(words)
    # The last word is cut short, but in an unspaced script it may be the whole snippet.
    if len(words) > 1 and len(words[-1]) < _WORD_CHARS:
        words.pop()
    return f"{opening}{' '.join(words)}…"
