"""The signals that come from names and links."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

from verger.indexer.search.queries import Term
from verger.indexer.search.question import Question
from verger.indexer.search.ranking.names import names_in, proper_names_in
from verger.indexer.search.words import STEMMED, fold

LINK_SIGNALS = frozenset(("named_too", "named_or_cited", "links_to_named", "cited_by_best"))

_MOST_NAMED = 4
_MOST_LINKS = 40
"""A note with more links than this is a list, and its links say little."""
_SENTENCE_END = re.compile(r"\n|[.!?] ")
_SENTENCE_CHARS = 300
_MOST_MENTIONS = 8


class Signal(NamedTuple):
    path: str
    name: str
    value: float


def neighbours(question: Question, path: str) -> tuple[list[str], list[str]]:
    """List the notes that a note links to and those that link to it, unless there are many."""
    is_readable = question.catalog.readable.__contains__
    outbound, inbound = (
        sorted(filter(is_readable, paths)) if len(paths) <= _MOST_LINKS else []
        for paths in question.neighbours(path)
    )
    return outbound, inbound


def around_named_notes(question: Question) -> Iterator[Signal]:
    """Favour the notes that a question names and their neighbours, by the name's share of it."""
    catalog, terms = question.catalog, question.terms
    named = names_in(
        catalog, question.text, lambda p: p in catalog.readable and question.allowed(p)
    )
    for path in sorted(named, key=lambda path: (-len(named[path]), path))[:_MOST_NAMED]:
        own = set(STEMMED.analyze(fold(named[path])))
        rest = {stem: term for stem, term in terms.items() if stem not in own}
        share = 1 - _idf(rest) / _idf(terms)
        if len(set(named.values())) > 1:
            yield Signal(path, "named_too", share**0.5)
        if rest and share:
            outbound, inbound = neighbours(question, path)
            yield from (Signal(each, "named_or_cited", share) for each in (path, *outbound))
            yield from (Signal(other, "links_to_named", share) for other in inbound)
            text = _text(question, path) if outbound else ""
            for other in outbound:
                yield Signal(other, "link_words", share * _said_with(question, other, text, rest))
            for other in inbound:
                said = _said_with(question, path, _text(question, other), rest)
                yield Signal(other, "link_words", share * said)


def without_brackets(question: Question, paths: Iterable[str]) -> dict[str, str]:
    """Shorten titles such as "Mercury (planet)" to what a text would cite."""
    titles = ((path, question.catalog.readable[path].title.partition(" (")) for path in paths)
    return {path: bare for path, (bare, bracket, _) in titles if bracket}


def cited_by(
    question: Question, path: str, text: str, bare_titles: Mapping[str, str], strength: float
) -> Iterator[Signal]:
    """Share a note's strength among those that it links to, or that this text of it names."""
    readable = question.catalog.readable
    cited = proper_names_in(question.catalog, text, question.allowed)
    cited.update(each for each, title in bare_titles.items() if title in text)
    # A text that repeats its own title does not cite its namesakes.
    own = readable[path].title.lower()
    cited = {
        each
        for each in cited
        if each in readable and readable[each].title.partition(" (")[0].lower() not in own
    }
    cited = cited.union(neighbours(question, path)[0]) - {path}
    for other in sorted(cited) if len(cited) <= _MOST_LINKS else ():
        yield Signal(other, "cited_by_best", strength / len(cited) ** 0.5)


def _said_with(question: Question, path: str, text: str, terms: Mapping[str, Term]) -> float:
    """Give the largest share of the terms that one sentence has beside a note's name or title."""
    note, best = question.catalog.readable[path], 0.0
    for name in {note.name.lower(), note.title.lower()} - {""}:
        pieces = text.split(name, _MOST_MENTIONS)
        for before, after in pairwise(pieces):
            start = _SENTENCE_END.split(before[-_SENTENCE_CHARS:])[-1]
            end = _SENTENCE_END.split(after[:_SENTENCE_CHARS], maxsplit=1)[0]
            words = set(STEMMED.analyze(fold(f"{start} {end}")))
            best = max(best, sum(t.idf for t in terms.values() if not words.isdisjoint(t.forms)))
    return best / _idf(terms)


def _text(question: Question, path: str) -> str:
    parts = question.reader.parts(question.reader.part_ids(path)[:1]).values()
    return "".join(f"{part.properties}\n{part.text}" for part in parts).lower()


def _idf(terms: Mapping[str, Term]) -> float:
    return sum(term.idf for term in terms.values()) or 1e-9
