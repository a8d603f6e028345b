"""Finding notes that may be about the same thing as another. A likeness is only ever a hint."""

import re
from collections.abc import Callable, Iterator, Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from verger.indexer.catalog.name_forms import Name, ascii_words, consonants, read_name, sound
from verger.shared.messages.reads import LookAlike
from verger.shared.notes.multimap import add_to, remove_from
from verger.shared.notes.names import key

# A digit between letters is more often a typo than a number.
_NUMBER = re.compile(r"(?<![a-z])\d+|\d+(?![a-z])")
_REPEAT = re.compile(r"(.)(?=\1)")
_PARTICLES = ({"al", "el"}, {"ben", "bin"}, {"van", "von"}, {"de", "da"}, {"de", "di"})
_LONGEST_NAME = 120
_NAMES_A_NOTE = 20
_EXTRA_WORDS = 3
_BUCKETS = 4096
_FEW = 3
"""A part that more names share than this says nothing about any one of them."""


class Likeness(NamedTuple):
    score: float
    reason: str


class _WordMatch(IntEnum):
    """How alike two words are, from least to most."""

    NONE = 0
    INITIAL = 1
    SHORT_FORM = 2
    TYPO = 3
    SOUND = 4
    SAME = 5


_PART = Likeness(0.6, "part of the name")
_BY_WEAKEST_WORD = {
    _WordMatch.INITIAL: Likeness(0.75, "initials"),
    _WordMatch.SHORT_FORM: Likeness(0.7, "a short form of a name"),
    _WordMatch.TYPO: Likeness(0.78, "a likely typo"),
    _WordMatch.SOUND: Likeness(0.8, "another spelling"),
    _WordMatch.SAME: Likeness(0.93, "the same words in another order"),
}


class LookAlikes:
    """Its tables hold each name as one string, which takes far less memory than a `Name`."""

    def __init__(self) -> None:
        self._names: dict[str, tuple[str, ...]] = {}
        self._fingerprints: dict[str, int] = {}
        self._by_fingerprint: dict[int, Sequence[str]] = {}
        """By a fingerprint modulo `_BUCKETS`, as a key for each would take 90 bytes a note."""
        self._by_word: dict[str, Sequence[str]] = {}
        """By the consonants of a name's first word and of its last, and by its acronym."""
        self._by_length: dict[str, list[str]] = {}
        """By a name's length with its first letter, and again with its last."""
        self._letters: dict[str, list[str]] = {}
        """The letters of each name in `_by_length`, in the same order."""

    def add(self, path: str, names: Sequence[str], fingerprint: int = 0) -> None:
        """Give a note's names, in place of those that it had."""
        self.remove(path)
        if fingerprint:
            self._fingerprints[path] = fingerprint
            add_to(self._by_fingerprint, fingerprint % _BUCKETS, path)
        read = _read_names(path, names)
        self._names[path] = tuple(map(_pack, read))
        for name, packed in zip(read, self._names[path], strict=True):
            letters = name.letters
            for length in _length_entries(name, letters, len(letters)):
                self._by_length.setdefault(length, []).append(packed)
                self._letters.setdefault(length, []).append(letters)
            for entry in _end_entries(name):
                add_to(self._by_word, entry, packed)

    def remove(self, path: str) -> None:
        if fingerprint := self._fingerprints.pop(path, 0):
            remove_from(self._by_fingerprint, fingerprint % _BUCKETS, path)
        for packed in self._names.pop(path, ()):
            name = _unpack(packed)
            for length in _length_entries(name, name.letters, len(name.letters)):
                at = self._by_length[length].index(packed)
                del self._by_length[length][at], self._letters[length][at]
                if not self._letters[length]:
                    del self._by_length[length], self._letters[length]
            for entry in _end_entries(name):
                remove_from(self._by_word, entry, packed)

    def find(
        self,
        names: Sequence[str],
        allowed: Callable[[str], bool],
        limit: int = 3,
        fingerprint: int = 0,
    ) -> list[LookAlike]:
        """The allowed notes with a name like one of these, or this text, the likeliest first."""
        bucket = self._by_fingerprint.get(fingerprint % _BUCKETS, ())
        sharing = (path for path in bucket if self._fingerprints[path] == fingerprint)
        same_text = list(islice(filter(allowed, sharing), _FEW + 1))
        # A text that many notes share is a template's.
        best = {
            path: LookAlike(path, 0.97, "the same text")
            for path in same_text
            if len(same_text) <= _FEW
        }
        for name in _read_names("", names):
            for other, (score, reason) in self._likenesses(name, allowed):
                if other.path not in best or best[other.path].score < round(score, 2):
                    because = f"{reason}: “{name.written}” and “{other.written}”"
                    best[other.path] = LookAlike(other.path, round(score, 2), because)
        return sorted(best.values(), key=lambda found: (-found.score, found.path))[:limit]

    def _likenesses(
        self, name: Name, allowed: Callable[[str], bool]
    ) -> Iterator[tuple[Name, Likeness]]:
        for other, likeness in self._spelled_alike(name):
            if allowed(other.path):
                yield other, likeness
        parts: dict[str, Name] = {}
        for entry in sorted(_word_entries(name, name.words)):
            for other in map(_unpack, self._by_word.get(entry, ())):
                reworded = _reworded(name, other)
                if reworded and allowed(other.path):
                    if reworded is _PART:
                        parts.setdefault(other.path, other)
                    else:
                        yield other, reworded
        if len(parts) <= _FEW:
            yield from ((other, _PART) for other in parts.values())

    def _spelled_alike(self, name: Name) -> Iterator[tuple[Name, Likeness]]:
        """The names whose letters differ by a typo or two, wherever their words are divided."""
        length = len(name.letters)
        typos = 0 if length < 4 else 1 if length < 10 else 2
        rotations = range(len(name.words) if len(name.words) <= 3 else 1)
        for letters in dict.fromkeys("".join(name.words[n:] + name.words[:n]) for n in rotations):
            lengths = range(length - typos, length + typos + 1)
            for near in _length_entries(name, letters, *lengths):
                choices = self._letters.get(near, [])
                for _, distance, at in process.extract(
                    letters, choices, scorer=OSA.distance, score_cutoff=typos, limit=None
                ):
                    other = _unpack(self._by_length[near][at])
                    if likeness := _respelled(name, other, int(distance)):
                        yield other, likeness


def _pack(name: Name) -> str:
    return f"{name.path}\0{name.first_sounds}\0{' '.join(name.words)}\0{name.written}"


@lru_cache(maxsize=4096)
def _unpack(packed: str) -> Name:
    path, first_sounds, words, written = packed.split("\0", 3)
    return Name(path, written, tuple(words.split(" ")), int(first_sounds))


def _end_entries(name: Name) -> set[str]:
    return _word_entries(name, (name.words[0], name.words[-1]))


def _read_names(path: str, names: Sequence[str]) -> list[Name]:
    by_words: dict[tuple[str, ...], Name] = {}
    for written in islice(names, _NAMES_A_NOTE):
        if len(written) <= _LONGEST_NAME and (name := read_name(path, written)):
            by_words.setdefault(name.words, name)
    return list(by_words.values())


def _word_entries(name: Name, words: Sequence[str]) -> set[str]:
    telling = (word for word in (*words, name.acronym) if word[1:] and not word.isdigit())
    numbers = _numbers(name)
    return {" ".join((consonants(word), *numbers)) for word in telling}


def _length_entries(name: Name, letters: str, *lengths: int) -> list[str]:
    """One typo leaves the first letter or the last as it is, and two nearly always do."""
    numbers = " ".join(_numbers(name))
    ends = (f"{letters[:1]}-", f"-{letters[-1:]}")
    return [f"{length} {end} {numbers}" for length in lengths for end in ends]


def _numbers(name: Name) -> list[str]:
    """Part of every key. Phase 1 and phase 2 are two things, so other numbers never share one."""
    return _NUMBER.findall(" ".join(name.words))


def _respelled(name: Name, other: Name, distance: int) -> Likeness | None:
    if distance:
        differing = set(name.words) ^ set(other.words)
        if len(differing) == 1 or max(map(len, differing), default=0) == 1:
            return None  # A whole word more is no typo, and nor is another initial.
        if distance > 1 and len(name.words) != len(other.words) and len(name.letters) < 14:
            return None
        if distance > 1 and len(differing) <= 2 and max(map(len, differing), default=0) < 8:
            return None  # Two changes in one short word make another word.
        return Likeness(0.92 - distance / len(name.letters), "a likely typo")
    if key(name.written) == key(other.written):
        return Likeness(1.0, "a shared name or alias")
    if name.letters != other.letters:
        return _BY_WEAKEST_WORD[_WordMatch.SAME]
    if name.is_transliterated != other.is_transliterated:
        return Likeness(0.95, "the same in another script")
    if "".join(ascii_words(name.written)) == "".join(ascii_words(other.written)):
        return Likeness(0.98, "the same but for accents or spacing")
    return Likeness(0.95, "the same but for a title or suffix")


def _reworded(name: Name, other: Name) -> Likeness | None:
    """Compare word by word: each word of the shorter name must have its like in the longer."""
    short, full = (name, other) if len(name.words) <= len(other.words) else (other, name)
    extra = len(full.words) - len(short.words)
    if extra and short.words == (full.acronym,):
        return Likeness(0.7, "an acronym")
    if extra > _EXTRA_WORDS or short.first_sounds & ~full.first_sounds or name.words == other.words:
        return None
    if len(short.words) == 1 and extra:
        is_end = short.words[0] in (full.words[0], full.words[-1])
        return _PART if short is name and is_end and len(short.letters) > 3 else None
    return _paired(short, full)


def _paired(short: Name, full: Name) -> Likeness | None:
    across_scripts = short.is_transliterated != full.is_transliterated
    matches, left = [], list(full.words)
    # Whole words are paired first, so that an initial cannot take the word that another needs.
    short_words = sorted(short.words, key=len, reverse=True)
    for word in short_words:
        match, like = max((_compare(word, each, across_scripts), each) for each in left)
        if not match:
            return None
        matches.append(match)
        left.remove(like)
    # One word must be sure, unless all are long enough for a typo to leave little doubt.
    if max(matches) < _WordMatch.SOUND and (
        min(matches) < _WordMatch.TYPO or min(map(len, short.words)) < 6
    ):
        return None
    if not left:
        return _BY_WEAKEST_WORD[min(matches)]
    if matches[short_words.index(short.words[-1])] is _WordMatch.SHORT_FORM:
        return None  # A first name may be shortened, but a last name is then another name.
    if len(left) == 1 and left[0] not in (full.words[0], full.words[-1]):
        return Likeness(0.8 if len(left[0]) == 1 else 0.65, "a middle name or initial")
    return _PART if min(matches) >= _WordMatch.TYPO else None


def _compare(word: str, other: str, across_scripts: bool) -> _WordMatch:
    if word == other:
        return _WordMatch.SAME
    short, long = (word, other) if len(word) < len(other) else (other, word)
    if len(short) == 1:
        return _WordMatch.INITIAL if long.startswith(short) else _WordMatch.NONE
    ours, theirs = sound(word), sound(other)
    if _REPEAT.sub("", word) == _REPEAT.sub("", other) or {word, other} in _PARTICLES:
        return _WordMatch.SOUND
    if ours == theirs or (across_scripts and consonants(word) == consonants(other)):
        return _WordMatch.SOUND
    length = max(len(ours), len(theirs)) if OSA.distance(word, other) < 2 or across_scripts else 0
    if OSA.distance(ours, theirs) <= (length >= 5) + (length >= 6 and across_scripts):
        return _WordMatch.TYPO
    return _WordMatch.SHORT_FORM if _is_short_form(short, long) else _WordMatch.NONE


def _is_short_form(short: str, long: str) -> bool:
    """`Ben` for `Benjamin`, or `Intl` for `International`."""
    if len(short) < 3 or len(long) < len(short) + 3:
        return False
    return long.startswith(short) or (
        len(short) > 3 and long.startswith(short[:-1]) and long.endswith(short[-1])
    )
