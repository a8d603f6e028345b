"""Ranking notes: gather candidates by words, meaning, dates and links, and weigh their signals."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from math import exp

from verger.indexer.search.queries import Condition, Scope
from verger.indexer.search.question import Question, is_question
from verger.indexer.search.ranking.links import around_named_notes, cited_by
from verger.indexer.search.ranking.weights import NOTE, weights
from verger.indexer.search.reader import Found
from verger.indexer.search.words import STEMMED, STOP_WORDS, fold

_NEAREST = 30
_BEST = 3
_FADE = 2
"""A note that scores so much below the best has a third of its influence on others."""
_MOST_PARTS = 4

NEAR = 0.3
"""A note with none of the query's words must be so near in meaning."""
_ANSWERS = 0.3
"""Unless some note is near or has this much coverage, the vault lacks what was asked for."""


@dataclass(slots=True)
class Candidate:
    path: str
    parts: dict[int, float] = field(default_factory=dict)
    """The ids of the parts that matched, each with its coverage plus its nearness."""
    signals: dict[str, float] = field(default_factory=dict)
    score: float = 0

    def note(self, signal: str, value: float) -> None:
        """Record a signal, keeping the higher of two values."""
        if value > self.signals.get(signal, 0):
            self.signals[signal] = value

    def is_found_by_meaning(self) -> bool:
        return self.signals.get("coverage", 0) < min(self.signals.get("meaning", 0) * 2, 0.7)

    def best_part(self) -> int | None:
        return max(self.parts, key=self.parts.__getitem__, default=None)


def rank_notes(question: Question, scope: Scope, limit: int) -> list[Candidate]:
    """List the notes that may answer, best first. There may be more than `limit`."""
    ranking = NoteRanking(question, scope, limit)
    return ranking.relevant()


class NoteRanking:
    def __init__(self, question: Question, scope: Scope, limit: int) -> None:
        self._question, self._scope, self._reader = question, scope, question.reader
        self._terms = list(question.terms.values())
        self._all_idf = sum(term.idf for term in self._terms) or 1
        self._weights = weights(NOTE, with_meaning=bool(question.meaning))
        self._candidates: dict[str, Candidate] = {}
        self._top_bm25 = 0.0
        self._gather(limit)
        self.ranked = self._rank()
        if self._follow_links() | self._add_feedback():
            self.ranked = self._rank()

    def relevant(self) -> list[Candidate]:
        """Leave out what is merely the least distant, and all if the vault lacks the subject."""

        def best(signal: str) -> float:
            return max((each.signals.get(signal, 0) for each in self.ranked), default=0)

        meaning = self._question.meaning
        if not meaning:
            return self.ranked
        if (
            best("coverage") < _ANSWERS
            and best("meaning") < NEAR
            and not best("period") + best("named")
        ):
            return [each for each in self.ranked if each.path not in meaning.parts]
        weak = {"meaning", "topic", "like_best"}
        return [
            each
            for each in self.ranked
            if each.signals.get("meaning", 0) >= NEAR * 0.8 or not weak.issuperset(each.signals)
        ]

    def _gather(self, limit: int) -> None:
        question, scope = self._question, self._scope
        found = self._reader.top_parts(self._terms, scope, limit)
        self._top_bm25 = found[0].score if found else 0
        # A long note has many parts, which must not crowd out the other notes.
        while found:
            self._add_words(found)
            if len(found) < limit or len(self._candidates) >= limit:
                break
            others = Scope(
                lambda path: path not in self._candidates and scope.allowed(path), scope.among
            )
            found = self._reader.top_parts(self._terms, others, limit)
        if question.period:
            dated = Condition("text", question.period.indexed, "pattern")
            found = self._reader.top_parts(self._terms, scope, limit, [dated])
            self._add_words(found)
            for each in found:
                self._candidates[each.path].note("period", 1)
        if question.meaning:
            nearest = question.meaning.nearest(max(limit, _NEAREST), scope.among)
            self._add_missing(path for path, _ in nearest if scope.holds(path))
            for path, id in nearest:
                if path in self._candidates:
                    self._candidates[path].parts.setdefault(id, 0)
            self._add_meaning(self._candidates.values())

    def _add_words(self, found: list[Found]) -> None:
        candidates, terms = self._candidates, self._question.terms
        for path, id, bm25 in found:
            candidate = candidates.get(path) or candidates.setdefault(path, Candidate(path))
            candidate.parts[id] = coverage = bm25 / self._all_idf
            if coverage > candidate.signals.get("coverage", 0):
                candidate.signals |= {
                    "coverage": coverage,
                    "words": bm25 / (self._top_bm25 or bm25),
                }
                title = _title_stems(self._question.catalog.readable[path].title)
                if shared := len(title.intersection(terms)):
                    candidate.signals["title"] = (shared / len(title)) ** 2

    def _add_missing(self, paths: Iterable[str]) -> list[Candidate]:
        """Add the notes that are not yet candidates, with the score of their words."""
        new = [Candidate(path) for path in dict.fromkeys(paths) if path not in self._candidates]
        self._candidates.update((each.path, each) for each in new)
        if new and self._top_bm25:
            among = Scope(self._scope.allowed, {each.path for each in new})
            self._add_words(self._reader.top_parts(self._terms, among, len(new) * 2))
        return new

    def _add_meaning(self, candidates: Iterable[Candidate]) -> None:
        if meaning := self._question.meaning:
            owners = {
                id: each
                for each in candidates
                for id in each.parts or meaning.parts.get(each.path, ())[:_MOST_PARTS]
            }
            for id, (best_passage, whole) in meaning.of_parts(list(owners)).items():
                owner = owners[id]
                owner.parts[id] = owner.parts.get(id, 0) + best_passage
                owner.note("meaning", best_passage)
                owner.note("topic", whole)

    def _add_feedback(self) -> bool:
        """Favour the notes that are like the best ones, each of which is compared with the rest."""
        meaning = self._question.meaning
        if not meaning or not self.ranked:
            return False
        owners = {id: each for each in self._candidates.values() if (id := each.best_part())}
        top = self.ranked[0].score
        best = {
            id: exp((each.score - top) / _FADE)
            for each in self.ranked[:5]
            if (id := each.best_part())
        }
        for id, likeness in meaning.likeness_to(best, list(owners)).items():
            owners[id].note("like_best", likeness)
        return True

    def _follow_links(self) -> bool:
        """Add the notes that the question names, their neighbours, and what the best notes cite."""
        question, best = self._question, self.ranked[:_BEST]
        if len(question.terms) < 2 or question.phrases:
            return False
        signals = list(around_named_notes(question))
        if is_question(question.text):
            parts = self._reader.parts([id for each in best if (id := each.best_part())])
            for source in best:
                if part := parts.get(source.best_part() or 0):
                    strength = exp((source.score - best[0].score) / _FADE)
                    signals += cited_by(question, source.path, part.text, strength)
        signals = [each for each in signals if self._scope.holds(each.path)]
        self._add_meaning(self._add_missing(each.path for each in signals))
        for path, name, value in signals:
            self._candidates[path].note(name, value)
        return bool(signals)

    def _rank(self) -> list[Candidate]:
        table = self._weights
        for each in self._candidates.values():
            score = 0.0
            for signal, value in each.signals.items():
                score += table[signal] * value
            each.score = round(score, 3)
        return sorted(self._candidates.values(), key=lambda c: (-c.score, len(c.path), c.path))


@lru_cache(maxsize=2048)
def _title_stems(title: str) -> frozenset[str]:
    return frozenset(STEMMED.analyze(fold(title))) - STOP_WORDS
