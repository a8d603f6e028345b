"""The words of a part that best show why it was found."""

import re
import unicodedata
import zlib
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice

from msgspec import Struct

from verger.indexer.search.dates import leading_date
from verger.indexer.search.parts import Part, heading_at
from verger.indexer.search.passages import Passage, passages, plain_text, restates_name
from verger.indexer.search.periods import Period
from verger.indexer.search.question import Question
from verger.indexer.search.words import STEMMED, for_index, query_words, start_of, stems
from verger.shared.wording import excerpt

_BEFORE, _AFTER = 60, 140
_WORD_CHARS = 20
_TRIES = 6
_PASSAGE_END = re.compile(r"\n(?![a-z])")
_TYPED_WORD = re.compile(r"[^\s!-/:-@\[-`{-~¡¿«»“”„\u2019\u3001\u3002\uff0c\uff1f]+")
_CALLOUT = re.compile(r">[> ]*+\[![\w-]++\][-+]? ++(.++)\n(?>(?:>.*+\n)*)")
_PHRASE = re.compile(r"[^\n]{1,120}\S{0,30}")


class Snippet(Struct, frozen=True, gc=False):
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
        typed = _as_typed(question.text)
        starts = dict.fromkeys(question.phrases, True) | {
            start: reader.may_be_boilerplate(form)
            for form in self._forms
            for start in (typed.get(form), start_of(form))
            if start
        }
        self._needles = [
            (needle, is_common)
            for start, is_common in starts.items()
            for needle in _spellings(start)
        ]

    def cut(self, part: Part, path: str) -> Snippet | None:
        """Give None if the words are only in the note's names or title."""
        text = f"{part.text}\n{part.properties}\n"
        passed_over = []
        for at, end, is_common in islice(self._places(text), _TRIES):
            start = text.rfind("\n", 0, at) + 1
            line = text[start:end]
            if line.startswith("# ") or (": " in line and restates_name(line, path)):
                passed_over += [line] if is_common else []
            elif is_common and self._is_shared(line):
                passed_over = [line]
            elif start > len(part.text):
                return Snippet(plain_text(line.partition(": ")[2][: _BEFORE + _AFTER]), "")
            else:
                return around(part, *_newest_mention(part.text, start, at))
        return _BOILERPLATE if any(map(self._is_shared, passed_over)) else None

    def cut_in_period(self, part: Part, path: str, period: Period) -> Snippet | None:
        """Show a passage from the period, if the part has one."""
        dated = [each for each in passages(part) if period.holds(each.date) and not each.is_label]
        for each in dated:
            if (snippet := self.cut(Part(each.text), path)) and snippet.text:
                return Snippet(snippet.text, each.heading)
        return _start_of(dated[0]) if dated else None

    def _is_shared(self, line: str) -> bool:
        return self._reader.is_boilerplate(zlib.crc32(line.strip().encode()))

    def _places(self, text: str) -> Iterator[tuple[int, int, bool]]:
        """Yield each word's first match in each line, and that line's end. The rarest is first."""
        lowered, end = b"", 0
        for needle, is_common in self._needles:
            if isinstance(needle, str):
                at = text.find(needle)
                while at >= 0:
                    yield at, (end := text.find("\n", at)), is_common
                    at = text.find(needle, end)
                continue
            lowered = lowered or text.encode("ascii", "replace").lower()
            at = lowered.find(needle)
            while at >= 0:
                # A capital starts a word even within another, as in `tideTable`.
                if not (lowered[at - 1 : at].isalnum() and text[at].islower()):
                    yield at, (end := text.find("\n", at)), is_common
                    at = end
                at = lowered.find(needle, at + 1)
        # Slower, for a word that the note spells with other accents than the query, or in capitals.
        for phrase in () if end or text.isascii() else _PHRASE.finditer(text):
            words = () if phrase[0].isascii() else STEMMED.analyze(for_index(phrase[0]))
            if not set(words).isdisjoint(self._forms):
                yield phrase.start(), text.find("\n", phrase.start()), True


def _newest_mention(text: str, line_start: int, at: int) -> tuple[int, int]:
    """Move from a word in a dated line to its last mention, if that line is as new or newer."""
    day = leading_date(text[line_start:at])
    if day and (word := _TYPED_WORD.match(text, at)):
        last = text.rfind(f"{text[at - 1]}{word[0]}") + 1
        last_start = text.rfind("\n", 0, last) + 1
        if (leading_date(text[last_start:last]) or "") >= day:
            return last_start, last
    return line_start, at


def _spellings(start: str) -> Iterable[bytes | str]:
    """Give what to look for: bytes in a text's lowered ASCII, or strings in the text as it is.

    Lowering a text outside ASCII is slower than looking for a word in each usual case.
    """
    if start.isascii():
        return [start.lower().encode()]
    return dict.fromkeys((start, start.lower(), start.capitalize()))


def _as_typed(query: str) -> dict[str, str]:
    """Map each term that has lost accents or marks to the start of the query's word for it."""
    typed = {}
    for word in () if query.isascii() else _TYPED_WORD.findall(query.lower()):
        terms = [] if word.isascii() else stems(query_words(word))
        for term in (term for term in terms if start_of(term) not in word):
            marks = sum(unicodedata.category(char) == "Mn" for char in word)
            typed[term] = word if terms[1:] else word[: len(start_of(term)) + marks]
    return typed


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
    words = f"…{words}" if start > line_start else words
    if text[line_start] == ">":
        words = _callout_title(text, line_start) + words
    return Snippet(words, heading_at(part, at))


def _callout_title(text: str, line_start: int) -> str:
    """Give the title of a quoted line's callout, as it may say that the line no longer holds."""
    start = text.rfind("\n", 0, max(text.rfind("[!", 0, line_start), 0)) + 1
    callout = _CALLOUT.fullmatch(text, start, line_start)
    return _as_prefix(callout[1]) if callout else ""


def _as_prefix(intro: str) -> str:
    words = excerpt(plain_text(intro), _BEFORE)
    return f"{words} " if words.endswith((":", "?")) else f"{words}: "


def nearest_passages(
    question: Question, parts: Mapping[int, Part], paths: Mapping[int, str]
) -> dict[int, Snippet]:
    """Show the start of each part's passage that is nearest in meaning."""
    assert question.meaning
    snippets = {}
    for id, places in question.meaning.nearest_places(list(parts)).items():
        for passage in map(passages(parts[id]).__getitem__, places):
            if not (passage.is_title or restates_name(passage.text, paths[id])):
                snippets[id] = _start_of(passage)
                break
    return snippets


def _start_of(passage: Passage) -> Snippet:
    prefix = _as_prefix(passage.intro[-1]) if passage.intro else ""
    return Snippet(prefix + excerpt(plain_text(passage.text), _BEFORE + _AFTER), passage.heading)
