"""Ranking notes: gather candidates by words, meaning, dates and links, and weigh their signals."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from math import exp
from unicodedata import normalize

from verger.indexer.search.dates import note_date
from verger.indexer.search.queries import Condition, Found, Scope
from verger.indexer.search.question import Question
from verger.indexer.search.ranking.links import (
    NAME_SIGNALS,
    Signal,
    around_named_notes,
    cited_by,
    without_brackets,
)
from verger.indexer.search.ranking.relevance import is_answered, least_nearness
from verger.indexer.search.ranking.weights import NOTE, weights
from verger.indexer.search.variants import accented_words
from verger.indexer.search.words import query_words, stems

_NEAREST = 30
_BEST = 3
_FADE = 2
"""A note that scores so much below the best has a third of its influence on others."""
_LEAST_LEAD = 0.3
_MOST_PARTS = 4
_SHORT_NOTE = 2
"""A note of more parts has more chances of a passage that is near by accident."""
_FEW_TERMS = 5
_FOR_KEYWORDS = {"all_words": 8, "as_typed": 4}
"""Each of a few keywords is meant, so the notes that have them all, as typed, come first."""
_ONLY_MENTIONS_PERIOD = 0.6
_AS_TYPED = 2
"""Accents are ignored in finding notes, but those that have the query's own come first."""
_MOST_HOLDERS = 200
_BY_MEANING = frozenset(("meaning", "topic", "nearest", "other_wording", "like_best", "focus"))


@dataclass(slots=True)
class Candidate:
    path: str
    parts: dict[int, float] = field(default_factory=dict)
    """The ids of the parts that matched, each with its coverage plus its nearness."""
    signals: dict[str, float] = field(default_factory=dict)
    score: float = 0
    for_name: float = 0
    """How much of its score it owes to being named by the query."""

    def note(self, signal: str, value: float) -> None:
        """Record a signal, keeping the higher of two values."""
        if value > self.signals.get(signal, 0):
            self.signals[signal] = value

    def is_found_by_meaning(self) -> bool:
        return self.signals.get("coverage", 0) < min(self.signals.get("meaning", 0) * 2, 0.7)

    def best_part(self) -> int:
        """Give the id of the part that matched best, or 0 if none did."""
        if len(self.parts) == 1:
            return next(iter(self.parts))
        return max(self.parts, key=self.parts.__getitem__, default=0)


def rank_notes(
    question: Question, scope: Scope, limit: int, *, follow_links: bool = True
) -> list[Candidate]:
    """List the notes that may answer, best first. There may be more than `limit`."""
    return NoteRanking(question, scope, limit, follow_links=follow_links).relevant()


class NoteRanking:
    def __init__(
        self, question: Question, scope: Scope, limit: int, *, follow_links: bool = True
    ) -> None:
        self._question, self._scope, self._reader = question, scope, question.reader
        self._terms = list(question.terms.values())
        self._all_idf = sum(term.idf for term in self._terms) or 1
        self._weights = weights(NOTE, with_meaning=bool(question.meaning))
        self._weights["as_typed"] = _AS_TYPED
        if not question.is_sentence:
            self._weights |= _FOR_KEYWORDS
        self._weights["period"] += question.period_emphasis
        self._candidates: dict[str, Candidate] = {}
        self._top_bm25 = self._lead = 0.0
        self._gather_by_words(limit)
        self._gather_by_meaning(max(limit, _NEAREST))
        self._compare_accents()
        self.ranked = self._rank()
        if (follow_links and self._follow_names_and_links()) | self._add_feedback():
            self.ranked = self._rank()

    def relevant(self) -> list[Candidate]:
        """Leave out what is merely the least distant, and all if the vault lacks the subject."""
        question, meaning, best = self._question, self._question.meaning, self.ranked[: _BEST * 3]
        if question.period and not question.terms:
            return [each for each in self.ranked if "period" in each.signals]
        if not (best and (meaning or question.is_sentence)):
            return self.ranked
        if is_answered(question, [each.signals for each in best]):
            least = least_nearness(question)
            return [
                each
                for each in self.ranked
                if each.signals.get("meaning", 0) >= least or each.signals.keys() - _BY_MEANING
            ]
        if not meaning:
            return []
        # Each keyword is meant, and a note that is not yet embedded cannot be ruled out.
        has_keywords = not question.is_sentence
        worded = (each for each in self.ranked if "words" in each.signals)
        return [each for each in worded if has_keywords or not meaning.parts.get(each.path)]

    def _gather_by_words(self, limit: int) -> None:
        scope, period = self._scope, self._question.period
        found = self._reader.top_parts(self._terms, scope, limit, by_note=True)
        self._top_bm25 = found[0].score if found else 0
        third = found[2].score if len(found) > 2 else 0
        if self._top_bm25:
            # A lead that rests on a small part of the query is mostly chance.
            matched = min(self._top_bm25 / self._all_idf, 1)
            self._lead = (1 - third / self._top_bm25) * matched**2
        self._add_words(found)
        if len(self._terms) == 1:
            for each in self._candidates.values():
                each.signals["all_words"] = 1
        elif len(self._terms) <= _FEW_TERMS and found:
            forms = [max(term.forms, key=self._reader.count) for term in self._terms]
            self._add_meeting("all_words", [Condition("text", form) for form in forms], limit)
            if not self._question.is_sentence:
                self._add_scattered(forms, limit)
        if period:
            self._add_meeting("period", [Condition("text", period.indexed, "pattern")], limit)
            readable = self._question.catalog.readable
            for each in self._candidates.values():
                if period.holds(note_date(readable[each.path])):
                    each.signals["period"] = 1
                elif "period" in each.signals:
                    each.signals["period"] = _ONLY_MENTIONS_PERIOD

    def _add_meeting(self, signal: str, required: list[Condition], limit: int) -> None:
        found = self._reader.top_parts(self._terms, self._scope, limit, required)
        self._add_words(found)
        for path, id, _ in found:
            self._candidates[path].signals[signal] = 1
            self._candidates[path].parts[id] += 1

    def _add_scattered(self, words: list[str], limit: int) -> None:
        """Find the long notes that have all the words, if no single part has."""
        if any("all_words" in each.signals for each in self._candidates.values()):
            return
        scope = self._scope
        for word in sorted(words, key=self._reader.count):
            found = self._reader.top_parts([], scope, _MOST_HOLDERS, [Condition("text", word)])
            if not found:
                return
            scope = scope.only(each.path for each in found)
        found = self._reader.top_parts(self._terms, scope, limit * len(words))
        self._add_words(found)
        for path, _, _ in found:
            self._candidates[path].signals["all_words"] = 1

    def _compare_accents(self) -> None:
        """Record the share of the query whose accents or tones each note has as they were typed."""
        terms = self._question.terms
        shares = {
            word: sum(terms[stem].idf for stem in stems(query_words(word)) if stem in terms)
            for word in accented_words(self._question.text)
        }
        if not shares:
            return
        owners = {each.best_part(): each for each in self._candidates.values()}
        for id, part in self._reader.parts(owners).items():
            text = normalize("NFC", part.text)
            matched = sum(share for word, share in shares.items() if _has_word(text, word))
            owners[id].note("as_typed", matched / self._all_idf)

    def _gather_by_meaning(self, limit: int) -> None:
        if meaning := self._question.meaning:
            nearest = meaning.nearest(limit, self._scope.among)
            self._add_missing(path for path, _ in nearest if self._scope.holds(path))
            for path, id in nearest:
                if path in self._candidates:
                    self._candidates[path].parts.setdefault(id, 0)
            self._add_meaning(self._candidates.values())

    def _add_words(self, found: list[Found]) -> None:
        candidates = self._candidates
        for path, id, bm25 in found:
            candidate = candidates.get(path) or candidates.setdefault(path, Candidate(path))
            coverage = candidate.parts.setdefault(id, bm25 / self._all_idf)
            if coverage > candidate.signals.get("coverage", 0):
                candidate.signals["coverage"] = coverage
                candidate.signals["words"] = words = bm25 / (self._top_bm25 or bm25)
                candidate.signals["lead"] = words * self._lead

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
                owner.note("focus", min(_SHORT_NOTE / len(meaning.parts[owner.path]), 1))

    def _add_feedback(self) -> bool:
        """Favour the notes that are like the best ones."""
        meaning = self._question.meaning
        if not meaning or not self.ranked:
            return False
        owners = {each.best_part(): each for each in self._candidates.values()}
        best = {each.best_part(): self._influence(each) for each in self.ranked[:5]}
        for id, likeness in meaning.likeness_to(best, list(owners)).items():
            owners[id].note("like_best", likeness)
        return True

    def _follow_names_and_links(self) -> bool:
        question = self._question
        if not question.terms or question.phrases:
            return False
        signals = list(around_named_notes(question, self._candidates))
        if self.ranked and question.is_sentence:
            signals += self._cited_by_the_best()
        readable, holds = question.catalog.readable, self._scope.holds
        signals = [
            each for each in signals if each.value and each.path in readable and holds(each.path)
        ]
        self._add_meaning(self._add_missing(each.path for each in signals))
        for path, name, value in signals:
            self._candidates[path].note(name, value)
            if name in NAME_SIGNALS:
                self._candidates[path].for_name += self._weights[name] * value
        return bool(signals)

    def _cited_by_the_best(self) -> Iterator[Signal]:
        """Find the rest of an answer in what the best notes cite, the more if they stand out."""
        question, best = self._question, self.ranked[:_BEST]
        parts = self._reader.parts([each.best_part() for each in best])
        titles = without_brackets(question, self._candidates)
        for source in best:
            if part := parts.get(source.best_part()):
                strength = self._influence(source) * (self._lead + _LEAST_LEAD)
                yield from cited_by(question, source.path, part.text, titles, strength)

    def _influence(self, candidate: Candidate) -> float:
        return exp((candidate.score - self.ranked[0].score) / _FADE)

    def _compare_meanings(self) -> None:
        """Set each note's nearness beside the best, since its scale varies with the query."""
        if not (self._question.meaning and self._candidates):
            return
        # The worse the best match in words, the more a question is worded unlike its answer.
        unmatched = max(1 - self._top_bm25 / self._all_idf, 0)
        all_signals = [each.signals for each in self._candidates.values()]
        best_passage, best_topic = (
            max(each.get(name, 0) for each in all_signals) or 1 for name in ("meaning", "topic")
        )
        for each in all_signals:
            each["nearest"] = nearest = each.get("meaning", 0) / best_passage
            each["other_wording"] = unmatched * (nearest + each.get("topic", 0) / best_topic) / 2

    def _guess_missing_meaning(self) -> None:
        """Take a note that has no vectors yet to be as near in meaning as it is in words."""
        meaning, candidates = self._question.meaning, self._candidates.values()
        waiting = [each for each in candidates if meaning and not meaning.parts.get(each.path)]
        for signal in sorted(_BY_MEANING) if waiting else ():
            best = max(each.signals.get(signal, 0) for each in candidates)
            for each in waiting:
                each.signals[signal] = best * each.signals.get("words", 0)

    def _rank(self) -> list[Candidate]:
        table, candidates = self._weights, self._candidates.values()
        self._compare_meanings()
        self._guess_missing_meaning()
        for each in candidates:
            score = 0.0
            for signal, value in each.signals.items():
                score += table[signal] * value
            each.score = round(score, 3)
        return sorted(candidates, key=lambda each: (-each.score, len(each.path), each.path))


def _has_word(text: str, word: str) -> bool:
    """Look for a word in lower case or with a capital, as lowering a text outside ASCII is slow."""
    return word in text or ((capitalised := word.capitalize()) != word and capitalised in text)
