"""The words of a part that best show why it was found."""

import re
import zlib
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from verger.indexer.search.parts import Part, heading_at
from verger.indexer.search.passages import passages, plain_text, restates_name
from verger.indexer.search.question import Question
from verger.indexer.search.words import STEMMED, for_index, start_of
from verger.shared.wording import excerpt

_BEFORE, _AFTER = 60, 140
_WORD_CHARS = 20
_TRIES = 6
_PASSAGE_END = re.compile(r"\n(?![a-z])")
_PHRASE = re.compile(r"[^\n]{1,120}\S{0,30}")


class Snippet(NamedTuple):
    text: str
    heading: str
    is_boilerplate: bool = False


_BOILERPLATE = Snippet("", "", is_boilerplate=True)


class SnippetCutter:
    """Searches the text for the start of each word, as analysing it would take most of a search."""

    def __init__(self, question: Question) -> None:
        reader = self._reader = question.reader
        terms = sorted(question.terms.values(), key=lambda term: -term.idf)
        self._forms = [form for term in terms for form in term.forms if reader.count(form)]
        self._needles = [(phrase.lower(), True) for phrase in question.phrases] + [
            (start_of(form), reader.may_be_boilerplate(form)) for form in self._forms
        ]
        """Each with whether it is common."""
        self._is_ascii = all(needle.isascii() for needle, _ in self._needles)
        self._shared_lines: dict[str, bool] = {}

    def cut(self, part: Part, path: str) -> Snippet | None:
        """Give None if the words are only in the note's names or title."""
        text = f"{part.text}\n{part.properties}\n"
        found = None
        for at, is_common in islice(self._places(text), _TRIES):
            start = text.rfind("\n", 0, at) + 1
            line = text[start : text.find("\n", at)]
            if is_common and self._is_boilerplate(line):
                found = _BOILERPLATE
            elif ": " in line and restates_name(line, path):
                continue
            elif start > len(part.text):
                return Snippet(plain_text(line.partition(": ")[2][: _BEFORE + _AFTER]), "")
            elif not line.startswith("# "):
                return around(part, start, at)
        return found

    def _is_boilerplate(self, line: str) -> bool:
        if line not in self._shared_lines:
            self._shared_lines[line] = self._reader.is_boilerplate(
                zlib.crc32(line.strip().encode())
            )
        return self._shared_lines[line]

    def _places(self, text: str) -> Iterator[tuple[int, bool]]:
        """Yield the first match of each word in each line, the rarest word's first."""
        is_found = False
        # Offsets must stay as they are, and lowering ASCII alone is much quicker.
        lowered = (
            text.encode("ascii", "replace").lower().decode()
            if self._is_ascii
            else text.replace("İ", "i").lower()
        )
        for needle, is_common in self._needles:
            at = lowered.find(needle)
            while at >= 0:
                if not (lowered[at - 1].isalnum() and text[at].islower() and needle.isascii()):
                    yield at, is_common
                    at, is_found = text.find("\n", at), True
                at = lowered.find(needle, at + 1)
        # Slower, for a word that the note spells with accents.
        for phrase in () if is_found or text.isascii() else _PHRASE.finditer(text):
            words = () if phrase[0].isascii() else STEMMED.analyze(for_index(phrase[0]))
            if not set(words).isdisjoint(self._forms):
                yield phrase.start(), True


def around(part: Part, line_start: int, at: int) -> Snippet:
    """Cut the words around an offset, which is in the line that starts at `line_start`."""
    text, start, end = part.text, line_start, at + _AFTER
    if at - start > _BEFORE:
        start = text.find(" ", at - _BEFORE, at) + 1 or at - _BEFORE
    # It ends with its passage, unless that is a heading.
    passage_end = _PASSAGE_END.search(text, at, end) if text[line_start] != "#" else None
    words = plain_text(text[start : passage_end.start() if passage_end else end])
    if end < len(text) and not passage_end:
        # The last word is cut short, but in an unspaced script it may be the whole snippet.
        kept, _, last = words.rpartition(" ")
        words = f"{kept if kept and len(last) < _WORD_CHARS else words}…"
    return Snippet(f"…{words}" if start > line_start else words, heading_at(part, at))


def nearest_passages(
    question: Question, parts: Mapping[int, Part], paths: Mapping[int, str]
) -> dict[int, Snippet]:
    """Show the start of each part's passage that is nearest in meaning."""
    assert question.meaning
    snippets = {}
    for id, places in question.meaning.nearest_places(list(parts)).items():
        for passage in map(passages(parts[id]).__getitem__, places):
            if not (passage.is_title or restates_name(passage.text, paths[id])):
                text = excerpt(plain_text(passage.text), _BEFORE + _AFTER)
                snippets[id] = Snippet(text, passage.heading)
                break
    return snippets
