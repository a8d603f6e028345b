"""Names that may mean the same thing as another. A likeness is a hint, and never decides."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from msgspec import Struct
from rapidfuzz import process
from rapidfuzz.distance import OSA

from verger.shared.messages.reads import LookAlike
from verger.shared.notes.names import key

_TITLES = frozenset(
    "the mr mrs ms miss mx dr doctor prof professor sir dame rev capt herr frau mme sra".split()  # noqa: SIM905
)
_SUFFIXES = frozenset(
    "inc incorporated corp corporation co company ltd limited llc llp plc gmbh ag sa sarl srl "  # noqa: SIM905
    "bv nv ab oy pty group holdings jr sr phd md esq".split()
)
_FILLERS = frozenset({"and", "of", "for"})
_ACCENTS = re.compile("[\u0300-\u036f\u064b-\u0652]")
_UNACCENTED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_NUMBERS = re.compile(r"\d+")

_LONGEST_NAME = 120
_NAMES_A_NOTE = 20
_COMMON_WORD = 3
"""A word that ends or starts more names than this says nothing about any one of them."""

Likeness = tuple[float, str]


class _Name(Struct, frozen=True, gc=False):
    path: str
    written: str
    words: tuple[str, ...]
    """Without accents, titles or suffixes."""

    @property
    def letters(self) -> str:
        return "".join(self.words)

    @property
    def hooks(self) -> set[str]:
        """What a name that is spelled quite differently would still have in common with it."""
        return {self.words[0], self.words[-1], _acronym(self.words)}


class LookAlikes:
    def __init__(self) -> None:
        self._waiting: dict[str, Sequence[str]] = {}
        self._names: dict[str, list[_Name]] = {}
        self._by_hook: dict[str, list[_Name]] = {}
        self._by_length: defaultdict[int, dict[str, list[_Name]]] = defaultdict(dict)

    def add(self, path: str, names: Sequence[str]) -> None:
        """The work is put off until `settle` or `find`, to keep it out of a mount."""
        self.remove(path)
        self._waiting[path] = names

    def remove(self, path: str) -> None:
        self._waiting.pop(path, None)
        for name in self._names.pop(path, ()):
            for table, entry in self._places(name):
                table[entry].remove(name)
                if not table[entry]:
                    del table[entry]

    def settle(self, notes: int) -> bool:
        """Take in up to so many added notes, and tell whether any are left."""
        for _ in range(min(notes, len(self._waiting))):
            path, names = self._waiting.popitem()
            self._names[path] = _read_names(path, names)
            for name in self._names[path]:
                for table, entry in self._places(name):
                    table.setdefault(entry, []).append(name)
        return bool(self._waiting)

    def find(
        self, names: Sequence[str], allowed: Callable[[str], bool], limit: int = 3
    ) -> list[LookAlike]:
        self.settle(len(self._waiting))
        best: dict[str, LookAlike] = {}
        for name in _read_names("", names):
            for other, (score, reason) in self._likenesses(name, allowed):
                if other.path not in best or best[other.path].score < score:
                    because = f"{reason}: “{name.written}” and “{other.written}”"
                    best[other.path] = LookAlike(other.path, round(score, 2), because)
        return sorted(best.values(), key=lambda found: (-found.score, found.path))[:limit]

    def _places(self, name: _Name) -> Iterator[tuple[dict[str, list[_Name]], str]]:
        yield self._by_length[len(name.letters)], name.letters
        for hook in name.hooks - {""}:
            yield self._by_hook, hook

    def _likenesses(
        self, name: _Name, allowed: Callable[[str], bool]
    ) -> Iterator[tuple[_Name, Likeness]]:
        for other, likeness in self._spelled_alike(name):
            if allowed(other.path):
                yield other, likeness
        for hook in {*name.words, _acronym(name.words)}:
            for other in self._by_hook.get(hook, ()):
                if (reworded := _reworded(name.words, other.words)) and allowed(other.path):
                    yield other, reworded
        yield from self._cut_short(name, allowed)

    def _spelled_alike(self, name: _Name) -> Iterator[tuple[_Name, Likeness]]:
        length = len(name.letters)
        slips = 0 if length < 4 else 1 if length < 10 else 2
        turns = range(len(name.words) if len(name.words) <= 3 else 1)
        for letters in {"".join(name.words[turn:] + name.words[:turn]) for turn in turns}:
            for near in range(length - slips, length + slips + 1):
                table = self._by_length.get(near, {})
                for match, distance, _ in process.extract(
                    letters, table.keys(), scorer=OSA.distance, score_cutoff=slips, limit=None
                ):
                    for other in table[match]:
                        if likeness := _respelled(name, other, int(distance)):
                            yield other, likeness

    def _cut_short(
        self, name: _Name, allowed: Callable[[str], bool]
    ) -> Iterator[tuple[_Name, Likeness]]:
        """`Jane` for `Jane Smith`, while few others could be meant."""
        if len(name.words) == 1 and len(word := name.words[0]) > 3:
            longer = (
                other
                for other in self._by_hook.get(word, ())
                if len(other.words) == 2 and word in other.words and allowed(other.path)
            )
            few = list(islice(longer, _COMMON_WORD + 1))
            if len(few) <= _COMMON_WORD:
                yield from ((other, (0.6, "part of the name")) for other in few)


def _read_names(path: str, names: Sequence[str]) -> list[_Name]:
    by_words: dict[tuple[str, ...], _Name] = {}
    for written in names[:_NAMES_A_NOTE]:
        if len(written) <= _LONGEST_NAME and (words := _core(_words(written))):
            by_words.setdefault(words, _Name(path, written, words))
    return list(by_words.values())


def _words(name: str) -> list[str]:
    text = key(name)
    if not text.isascii():
        bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
        text = unicodedata.normalize("NFC", bare).translate(_UNACCENTED)
    return [word for word in text.split("-") if word]


def _core(words: list[str]) -> tuple[str, ...]:
    words = [word for word in words if word not in _FILLERS] or words
    while len(words) > 1 and words[0] in _TITLES:
        del words[0]
    while len(words) > 1 and words[-1] in _SUFFIXES:
        del words[-1]
    return tuple(words)


def _acronym(words: tuple[str, ...]) -> str:
    return "".join(word[0] for word in words) if len(words) > 2 else ""


def _respelled(name: _Name, other: _Name, distance: int) -> Likeness | None:
    if _NUMBERS.findall(name.letters) != _NUMBERS.findall(other.letters):
        return None  # Phase 1 and phase 2 are two things.
    if distance:
        differing = set(name.words) ^ set(other.words)
        if len(differing) == 1:
            return None  # A whole word more is no slip of the finger.
        if distance > 1 and len(differing) <= 2 and max(map(len, differing), default=0) < 7:
            return None  # Two changes in one short word make another word.
        return 0.92 - distance / len(name.letters), "a likely typo"
    if key(name.written) == key(other.written):
        return 1.0, "a shared name or alias"
    if name.letters != other.letters:
        return 0.93, "the same words in another order"
    if "".join(_words(name.written)) == "".join(_words(other.written)):
        return 0.98, "the same but for accents or spacing"
    return 0.95, "the same but for a title or suffix"


def _reworded(ours: tuple[str, ...], theirs: tuple[str, ...]) -> Likeness | None:
    short, full = (ours, theirs) if len(ours) <= len(theirs) else (theirs, ours)
    if len(short) == 1:
        return (0.7, "an acronym") if short[0] == _acronym(full) else None
    if len(full) > len(short) + 1 or ours == theirs:
        return None
    if len(short) == len(full) and sorted(short) == sorted(full):
        return 0.93, "the same words in another order"
    if len(full) > 4:
        return None
    # A middle name may be missing, and a surname may come first.
    whole = full if len(full) == len(short) else (full[0], *full[2:])
    if len(short) == 2 and whole == short:
        return 0.8 if len(full[1]) == 1 else 0.65, "a middle name or initial"
    if _initialled(short, whole) or _initialled((*short[1:], short[0]), whole):
        return 0.75, "initials"
    return None


def _initialled(ours: tuple[str, ...], theirs: tuple[str, ...]) -> bool:
    pairs = list(zip(ours, theirs, strict=True))
    return (
        all(a == b or (a[0] == b[0] and a[0] in (a, b) and a[0].isalpha()) for a, b in pairs)
        and any(a == b and len(a) > 1 for a, b in pairs)
        and ours != theirs
    )
