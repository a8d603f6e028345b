"""The signals that come from names and links."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import pairwise
from math import log1p
from typing import NamedTuple

from verger.indexer.search.queries import Term
from verger.indexer.search.question import Question
from verger.indexer.search.ranking.names import names_in, proper_names_in
from verger.indexer.search.words import STEMMED, STOP_WORDS, fold, query_words, stems

NAME_SIGNALS = frozenset(("named", "named_as_written", "named_and_known"))
LINK_SIGNALS = NAME_SIGNALS.union(("named_or_cited", "links_to_named", "cited_by_best"))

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
    outbound, inbound = question.neighbours(path)
    return _if_few(question, outbound), _if_few(question, inbound)


def _if_few(question: Question, paths: Collection[str]) -> list[str]:
    is_readable = question.catalog.readable.__contains__
    return sorted(filter(is_readable, paths)) if len(paths) <= _MOST_LINKS else []


def around_named_notes(question: Question, found: Iterable[str]) -> Iterator[Signal]:
    """Favour the notes that a question names and their neighbours, by the name's share of it."""
    terms, named = question.terms, _named(question, found)
    for path in sorted(named, key=lambda path: (-len(named[path]), path))[:_MOST_NAMED]:
        rest = {key: term for key, term in terms.items() if named[path].isdisjoint(term.forms)}
        share = 1 - _idf(rest) / _idf(terms)
        all_outbound, all_inbound = question.neighbours(path)
        # Many a title is an ordinary word. Capitals and backlinks suggest that the note is meant.
        title = _bare(question.catalog.readable[path].title)
        yield Signal(path, "named", share)
        yield Signal(path, "named_as_written", share**0.5 * (title in question.text))
        yield Signal(path, "named_and_known", share**0.5 * min(log1p(len(all_inbound)) / 3, 1))
        if rest and share:
            outbound, inbound = _if_few(question, all_outbound), _if_few(question, all_inbound)
            yield from (Signal(each, "named_or_cited", share) for each in (path, *outbound))
            yield from (Signal(other, "links_to_named", share) for other in inbound)
            text = _text(question, path) if outbound else ""
            for other in outbound:
                yield Signal(other, "link_words", share * _said_with(question, other, text, rest))
            for other in inbound:
                said = _said_with(question, path, _text(question, other), rest)
                yield Signal(other, "link_words", share * said)


def _named(question: Question, found: Iterable[str]) -> dict[str, frozenset[str]]:
    """Give the stems by which the question names each note.

    A name may have a typo. A note that was found anyway is also named by other forms of its
    title's words, and without the title's brackets.
    """
    catalog, count = question.catalog, question.reader.count
    said = " ".join(
        stem if count(stem) else max(term.forms, key=count) for stem, term in question.terms.items()
    )
    names = names_in(catalog, question.text, question.allowed)
    for correction in set(said.split()) - question.terms.keys():
        names |= names_in(catalog, correction, question.allowed)
    named = {path: _stems(name) for path, name in names.items() if path in catalog.readable}
    for path in found:
        title = _stems(_bare(catalog.readable[path].title))
        is_said = f" {title} " in f" {said} "
        # As in `names_in`, a name does not count inside a longer one.
        if is_said and not any(title in name and title != name for name in named.values()):
            named.setdefault(path, title)
    return {path: frozenset(name.split()) for path, name in named.items()}


@lru_cache(maxsize=4096)
def _stems(name: str) -> str:
    return " ".join(stems([word for word in query_words(name) if word not in STOP_WORDS]))


def without_brackets(question: Question, paths: Iterable[str]) -> dict[str, str]:
    """Give the titles that have brackets, without them."""
    titles = ((path, question.catalog.readable[path].title) for path in paths)
    return {path: _bare(title) for path, title in titles if " (" in title}


def _bare(title: str) -> str:
    """Shorten a title such as "Mercury (planet)" to what a text would cite."""
    return title.partition(" (")[0]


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
        if each in readable and _bare(readable[each].title).lower() not in own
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
