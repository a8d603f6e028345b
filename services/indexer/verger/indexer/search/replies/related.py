"""The notes that are near a note, or near a text: in meaning, in words and by links."""

from collections import Counter

from verger.indexer.catalog.catalog import Catalog
from verger.indexer.search.full_text import FullTextIndex
from verger.indexer.search.passages import passages
from verger.indexer.search.queries import Scope
from verger.indexer.search.question import Question
from verger.indexer.search.ranking.links import neighbours
from verger.indexer.search.ranking.notes import NoteRanking
from verger.indexer.search.reader import IndexReader
from verger.indexer.search.words import PLAIN, STEMMED, STOP_WORDS, fold
from verger.shared.messages.recall import RelatedNote
from verger.shared.notes.name_index import anything

_KEYWORDS = 12
_LEAST = 0.05
_WORDS_WEIGHED = 400
_LINKED, _SHARED_LINK = 0.5, 0.2
"""What a link in either direction adds to a likeness of at most 1, and what a shared one adds."""


def related_notes(
    catalog: Catalog, index: FullTextIndex, path: str, limit: int
) -> list[RelatedNote]:
    reader = index.reader(with_hidden=True)
    own = [
        passage.plain
        for part in reader.parts(reader.part_ids(path)[:2]).values()
        for passage in passages(part)
        if not reader.is_boilerplate(passage.line_hash)
    ]
    text = keywords(reader, " ".join((catalog.readable[path].title, *own)))
    question = Question(catalog, index, text, anything, plain=True)
    question.set_vector(index.vectors.vector_of(path) if index.vectors else None)

    def may_be_listed(other: str) -> bool:
        return other != path and other in catalog.readable and not catalog.is_template(other)

    scores: dict[str, float] = {}
    ranking = NoteRanking(question, Scope(may_be_listed), max(limit, 20), follow_links=False)
    for note in ranking.ranked:
        by_words = min(note.signals.get("coverage", 0), 1)
        scores[note.path] = (by_words + note.signals.get("topic", 0) * 2) / (
            3 if question.meaning else 1
        )
    for linked in set().union(*question.neighbours(path)):
        scores[linked] = scores.get(linked, 0) + _LINKED
    for target in neighbours(question, path)[0]:
        siblings = neighbours(question, target)[1]
        for sibling in siblings:
            scores[sibling] = scores.get(sibling, 0) + _SHARED_LINK / len(siblings) ** 0.5
    best = sorted(filter(may_be_listed, scores), key=lambda each: (-scores[each], each))[:limit]
    return [
        RelatedNote(each, catalog.readable[each].title, round(scores[each], 3))
        for each in best
        if scores[each] > _LEAST
    ]


def keywords(reader: IndexReader, text: str) -> str:
    """Choose the words that set a text apart, of those that the index holds."""
    counts = Counter(word for word in PLAIN.analyze(fold(text)) if word not in STOP_WORDS)
    weights = {
        word: count**0.5 * reader.idf(holders)
        for word, count in counts.most_common(_WORDS_WEIGHED)
        if (holders := reader.count(STEMMED.analyze(word)[0])) > 1 and not word.isdigit()
    }
    return " ".join(sorted(weights, key=lambda word: (-weights[word], word))[:_KEYWORDS])
