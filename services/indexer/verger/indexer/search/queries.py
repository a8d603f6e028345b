"""What a search asks of the full-text index, and what it gets."""

import math
import re
from collections.abc import Collection, Iterable, Mapping
from typing import Literal, NamedTuple

from verger.shared.notes.name_index import Allowed

K1, B = 1.2, 0.75
"""The constants of BM25, as tantivy has them."""
TIE = 1e-4
"""Scores are rounded to this, so that what a boost leaves in the last bits breaks no tie."""
INSIDE_CHARS = range(3, 40)
"""The lengths of word that are looked for inside others."""

Field = Literal["names", "title", "text", "urls", "marks"]


class Term(NamedTuple):
    """A word that ranks."""

    forms: Mapping[str, float]
    """The indexed terms that stand for it, each with the share of its weight that it earns."""
    idf: float


def idf(holders: int, parts: int) -> float:
    """Weigh a term that so many of the parts hold."""
    return math.log(1 + (max(parts - holders, 0) + 0.5) / (holders + 0.5))


class Found(NamedTuple):
    path: str
    id: int
    """Of the part."""
    score: float


class Condition(NamedTuple):
    """Requires a word in a field: whole, as the start of a word, or as a regular expression."""

    field: Field
    word: str
    kind: Literal["whole", "start", "pattern"] = "whole"

    def is_met_by(self, fields: Mapping[str, Collection[str]]) -> bool:
        held = fields[self.field]
        if self.kind == "pattern":
            return any(map(re.compile(self.word).fullmatch, held))
        if self.kind == "start":
            return any(word.startswith(self.word) for word in held)
        return self.word in held


def all_words(field: Field, words: list[str]) -> list[Condition]:
    return [Condition(field, word) for word in words]


def typed_so_far(field: Field, words: list[str]) -> list[Condition]:
    """Require all the words, of which the last may be unfinished."""
    return [*all_words(field, words[:-1]), Condition(field, words[-1], "start")]


def inside_name(words: list[str]) -> list[Condition]:
    """Require all the words in a name, the last perhaps inside a longer word."""
    return [*all_words("names", words[:-1]), Condition("names", f".*{words[-1]}.*", "pattern")]


class Scope(NamedTuple):
    """The files that may be hits."""

    allowed: Allowed
    among: Collection[str] | None = None
    """The only paths that count, if a filter named them."""
    left_out: frozenset[str] = frozenset()

    def holds(self, path: str) -> bool:
        allowed, among, left_out = self
        return (among is None or path in among) and path not in left_out and allowed(path)

    def without(self, paths: Iterable[str]) -> "Scope":
        return Scope(self.allowed, self.among, self.left_out.union(paths))

    def only(self, paths: Iterable[str]) -> "Scope":
        return Scope(self.allowed, set(filter(self.holds, paths)))
