"""Ranking the passages of the best notes."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from verger.indexer.search.passages import Passage
from verger.indexer.search.queries import K1
from verger.indexer.search.question import Question
from verger.indexer.search.ranking.analysis import HEADING, LABEL, TEXT, Floats, analysed_parts
from verger.indexer.search.ranking.notes import Candidate
from verger.indexer.search.ranking.weights import PASSAGE, weights

_B = 0.4
"""BM25's weight for length. A longer passage is seldom a wordier one."""
_PARTS_A_NOTE = 4
_LAST_BITS = 0xFFF


class Ranked(NamedTuple):
    path: str
    passage: Passage
    date: str | None
    score: float = 0
    matched: int = 0
    """A bit for each of the query's terms that it has."""
    meaning: float = 0
    is_asked_field: bool = False
    """Whether it starts with a label, such as `Price:`, that the query has."""
    is_fact: bool = False
    """Whether it has any label, and its note is the best one and is named by the query."""


class PassageRanking:
    def __init__(self, question: Question, notes: Sequence[Candidate], parts: int) -> None:
        """Score the passages in so many parts of these notes."""
        owners = best_parts(question, notes, parts)
        analysed = analysed_parts(question.reader, list(owners))
        self._parts = [(owners[id], part) for id, part in analysed.items()]
        sizes = [len(part.passages) for _, part in self._parts]
        starts = [0, *accumulate(sizes)]
        self.size = starts.pop()
        if not self.size:
            return
        self._part_of = np.repeat(np.arange(len(sizes)), sizes)
        self._place = np.arange(self.size) - np.repeat(starts, sizes)
        traits = np.concatenate([part.traits for _, part in self._parts], axis=1)
        lengths, asks, self._is_title, has_label = traits
        is_subject = [owner is notes[0] and "named" in owner.signals for owner, _ in self._parts]
        self._is_fact = np.repeat(is_subject, sizes) & (has_label > 0)
        counts = self._count_terms(question, starts)
        bits = 1 << np.arange(len(question.terms), dtype=np.uint64)
        self._matched = (counts.any(axis=0).T * bits).sum(axis=1)
        idfs = self._idfs(question, counts[TEXT])
        frequency = counts[TEXT] + counts[HEADING] / 2
        damping = K1 * (1 - _B + _B * lengths / max(lengths.mean(), 1))
        bm25 = np.einsum("t,tp->p", idfs, frequency * (K1 + 1) / (frequency + damping))
        words = bm25 / (bm25.max() or 1)
        nearby = frequency + self._before(frequency) / 2 + self._around(frequency) / 4
        meaning = np.zeros(self.size)
        if question.meaning:
            meaning += question.meaning.of_passages(
                dict(zip(analysed, starts, strict=True)), self.size
            )
        nearby = np.einsum("t,tp->p", idfs, nearby * (K1 + 1) / (nearby + K1))
        self.signals: dict[str, Floats] = {
            "note": np.repeat([owner.score - notes[0].score for owner, _ in self._parts], sizes),
            "words": words,
            "coverage": nearby / (idfs.sum() or 1),
            "meaning": meaning,
            "words_before": self._before(words * (1 + asks)),
            "meaning_before": self._before(meaning * (1 + asks)),
            "label": counts[LABEL].any(axis=0) * 1.0,
            "period": self._in_period(question),
            "length": np.log1p(np.minimum(lengths, 60)),
            "opening": 1 / (1 + self._place),
        }
        table = weights(PASSAGE, with_meaning=bool(question.meaning))
        table["period"] += question.period_emphasis
        weighted = [table[name] * signal for name, signal in self.signals.items()]
        self.scores: Floats = np.sum(weighted, axis=0).round(3)

    def listed(self) -> list[tuple[str, str]]:
        """List each passage's path and text, in the order of the signals."""
        return [(owner.path, each.text) for owner, part in self._parts for each in part.passages]

    def best(self, limit: int) -> list[Ranked]:
        """List the best passages.

        A fact about the named note is listed however low it scores, as its label may be asked for
        in other words. A title stands in only for a part that has nothing else.
        """
        if not self.size:
            return []
        order = np.argsort(-self.scores, kind="stable")
        order = order[(np.arange(self.size) < limit) | self._is_fact[order]]
        meaning, is_asked = self.signals["meaning"], self.signals["label"] > 0
        columns: list[NDArray[Any]] = [self._part_of, self._place, self.scores, self._matched]
        columns += meaning, is_asked, self._is_fact
        ranked: list[Ranked] = []
        for index, place, *rest in zip(*(each[order].tolist() for each in columns), strict=True):
            owner, part = self._parts[index]
            if not part.passages[place].is_title or len(part.passages) == 1:
                ranked.append(Ranked(owner.path, part.passages[place], part.dates[place], *rest))
        return ranked

    def _count_terms(self, question: Question, starts: list[int]) -> Floats:
        """Count each term in each passage's text, heading and label."""
        hashes, places, where = np.concatenate([part.words for _, part in self._parts], axis=1)
        places += np.repeat(starts, [part.words.shape[1] for _, part in self._parts])
        counts = np.zeros((3, len(question.terms), self.size))
        forms = [
            (hash(form), number, share)
            for number, term in enumerate(question.terms.values())
            for form, share in term.forms.items()
        ]
        if forms:
            wanted, numbers, shares = map(np.array, zip(*forms, strict=True))
            # Their last bits rule out most words in one pass, however many forms there are.
            is_wanted = np.zeros(_LAST_BITS + 1, np.bool_)
            is_wanted[wanted & _LAST_BITS] = True
            near = np.flatnonzero(is_wanted[hashes & _LAST_BITS])
            form, found = np.nonzero(wanted[:, None] == hashes[near])
            word = near[found]
            np.add.at(counts, (where[word], numbers[form], places[word]), shares[form])
        return counts

    def _idfs(self, question: Question, counts: Floats) -> Floats:
        """Weigh each term by its rarity both in the vault and among these passages."""
        holders = (counts > 0).sum(axis=1)
        here = np.log(1 + (self.size - holders + 0.5) / (holders + 0.5))
        idfs: Floats = (here + [term.idf for term in question.terms.values()]) / 2
        return idfs

    def _shifted(self, values: Floats, by: int) -> Floats:
        """Give each passage the value of the one so many places before it, within its part."""
        shifted = np.zeros_like(values)
        if by > 0:
            shifted[..., by:] = values[..., :-by] * (self._place[by:] >= by)
        else:
            shifted[..., :by] = values[..., -by:] * (self._place[-by:] >= -by)
        return shifted

    def _before(self, values: Floats) -> Floats:
        return self._shifted(values * (1 - self._is_title), 1)

    def _around(self, values: Floats) -> Floats:
        return self._shifted(values, -1) + self._shifted(values, 2) + self._shifted(values, -2) / 2

    def _in_period(self, question: Question) -> Floats:
        if not (period := question.period):
            return np.zeros(self.size)
        return np.array(
            [
                period.holds(day) if day else owner.signals.get("period") == 1
                for owner, part in self._parts
                for day in part.dates
            ],
            np.float64,
        )


def best_parts(question: Question, notes: Sequence[Candidate], limit: int) -> dict[int, Candidate]:
    """Choose about so many parts of the first notes, and map their ids to their notes."""
    chosen: dict[int, Candidate] = {}
    for note in notes:
        ids = sorted(note.parts, key=lambda id: -note.parts[id])[:_PARTS_A_NOTE]
        chosen |= dict.fromkeys(ids or question.reader.part_ids(note.path)[:1], note)
        if len(chosen) >= limit:
            break
    return chosen
