"""Search: an exact name, then part of a name, then a title, then the ranked text."""

import heapq
from collections.abc import Collection
from itertools import filterfalse
from typing import Literal

from msgspec import Struct

from verger.indexer.search.dates import note_date
from verger.indexer.search.passages import URL, plain_text, shown_heading
from verger.indexer.search.queries import (
    INSIDE_CHARS,
    Condition,
    Scope,
    all_words,
    inside_name,
    typed_so_far,
)
from verger.indexer.search.question import Question
from verger.indexer.search.ranking.notes import Candidate, rank_notes
from verger.indexer.search.ranking.relevance import unknown_name_notice
from verger.indexer.search.ranking.standing import newer_first, standing, successors
from verger.indexer.search.replies.snippets import Snippet, SnippetCutter, nearest_passages
from verger.indexer.search.replies.tasks import find_tasks
from verger.indexer.search.variants import spelled_as_names
from verger.indexer.search.words import query_words
from verger.shared.messages.reads import Hit, Hits
from verger.shared.paths import CONVENTIONS
from verger.shared.wording import excerpt

Match = Literal["name", "partial", "title", "body"]

_TIER: dict[Match, int] = {"name": 3, "partial": 2, "title": 1, "body": 0}
_NO_SNIPPET = Snippet("", "")
_TASK_CHARS = 400
_DEEPER = 200
_COMPARED = 5
_ALIKE = 0.5
"""Two notes answer alike if their scores differ by less."""


class _Result(Struct, frozen=True, gc=False):
    path: str
    match: Match
    relevance: float = 0
    snippet: Snippet = _NO_SNIPPET


def find_hits(question: Question, limit: int) -> Hits:
    notice = question.filters.notice
    if question.filters.task:
        hits = []
        for path, task, due in find_tasks(question, limit):
            under = f" (under {plain_text(task.intro[-1])})" if task.intro else ""
            snippet = Snippet(excerpt(task.text, _TASK_CHARS) + under, task.heading)
            hits.append(_hit(question, _Result(path, "body", 0, snippet), 0, due))
        return Hits(hits, notice)
    if not question.text:
        results = [_Result(path, "body") for path in filtered_notes(question, limit)]
    else:
        results = _by_standing(question, _tiers(question, limit), limit)
        if not results:
            notice = notice or unknown_name_notice(question)
        elif all(each.match == "body" for each in results) and _looks_like_a_name(question):
            notice = notice or "No note has that name. These are the nearest."
    # Scores fall in the order of the hits.
    scores = (_TIER[each.match] + each.relevance / (each.relevance + 10) for each in results)
    ordered = sorted(scores, reverse=True)
    return Hits([_hit(question, *each) for each in zip(results, ordered, strict=True)], notice)


def filtered_notes(question: Question, limit: int) -> list[str]:
    """List the notes that pass a query of filters alone: by path, or the last changed first."""
    filters, catalog = question.filters, question.catalog
    if not filters.has_filters:
        return []
    paths = catalog.notes if filters.paths is None else filters.paths

    def place(path: str) -> int:
        return 3 if catalog.is_template(path) else standing(question, path)

    # Only the first are looked at, and more of them until enough are filed notes.
    count = limit * 2
    while True:
        first = _first_listed(question, paths, count)
        shown = sorted(
            (p for p in first if p != CONVENTIONS and question.scope.holds(p)), key=place
        )
        if len(first) < count or (len(shown) >= limit and not place(shown[limit - 1])):
            return shown[:limit]
        count *= 8


def _first_listed(question: Question, paths: Collection[str], count: int) -> list[str]:
    left_out = question.scope.left_out
    if not question.filters.by_change:
        return heapq.nsmallest(count, filterfalse(left_out.__contains__, paths))
    # In this order the newest tend to come first, and few others enter the heap.
    files = reversed(question.catalog.entries.modified.items())
    aged = ((-at, path) for path, at in files if path in paths and path not in left_out)
    return [path for _, path in heapq.nsmallest(count, aged)]


def url_conditions(question: Question) -> list[Condition]:
    """Require the words of the query's URLs, or with none all its words, among a part's URLs."""
    return all_words("urls", query_words(" ".join(URL.findall(question.text)) or question.text))


def _tiers(question: Question, limit: int) -> list[_Result]:
    results = {path: _Result(path, "name") for path in question.exactly_named()[:limit]}
    scope = question.scope.without(question.catalog.templates)
    words = spelled_as_names(question.reader, question.text, question.words)
    terms = list(question.terms.values())

    def add_tier(match: Match, required: list[Condition]) -> None:
        if len(results) < limit:
            for path, _, bm25 in question.reader.top_parts(
                terms, scope.without(results), limit - len(results), required
            ):
                results.setdefault(path, _Result(path, match, bm25))

    if not words:
        return list(results.values())
    add_tier("partial", typed_so_far("names", words))
    add_tier("title", typed_so_far("title", words))
    if "://" in question.text:
        add_tier("body", url_conditions(question))
    if len(results) < limit:
        results |= {
            each.path: each
            for each in _by_text(question, scope.without(results), limit - len(results))
        }
    if not results and len(words) == 1 and len(words[0]) in INSIDE_CHARS:
        add_tier("partial", inside_name(words))
    if not results:
        add_tier("body", url_conditions(question))
    return list(results.values())


def _by_text(question: Question, scope: Scope, limit: int) -> list[_Result]:
    """Rank by text. Notes that match only in boilerplate come last, so look further for others."""
    cutter = SnippetCutter(question)

    def best(count: int) -> list[_Result]:
        # Following links would triple the time of a search that has no vector to wait for.
        notes = rank_notes(question, scope, count, follow_links=bool(question.meaning))
        return _with_snippets(question, cutter, notes[:count])

    results = best(limit)
    is_crowded = len(results) == limit and results[0].snippet.is_boilerplate
    if is_crowded and any(0 < question.reader.count(stem) < _DEEPER for stem in question.terms):
        # The next few are usually enough.
        results = best(min(limit * 2, _DEEPER))
        if sum(not each.snippet.is_boilerplate for each in results) < limit:
            results = best(_DEEPER)
    own = [each for each in results if not each.snippet.is_boilerplate]
    shared = [
        _Result(each.path, "body", 0, each.snippet)
        for each in results
        if each.snippet.is_boilerplate
    ]
    readable = question.catalog.readable
    return newer_first(
        (own + shared)[:limit],
        _COMPARED,
        lambda each: note_date(readable[each.path]),
        lambda a, b: abs(a.relevance - b.relevance) < _ALIKE,
    )


def _with_snippets(
    question: Question, cutter: SnippetCutter, notes: list[Candidate]
) -> list[_Result]:
    ids = [note.best_part() for note in notes]
    parts = question.reader.parts(ids)
    snippets = {}
    if question.meaning:
        paths = {id: note.path for id, note in zip(ids, notes, strict=True)}
        near = {note.best_part() for note in notes if note.is_found_by_meaning()}
        snippets = nearest_passages(question, {id: parts[id] for id in near & parts.keys()}, paths)
    results = []
    for id, note in zip(ids, notes, strict=True):
        snippet = None
        if part := parts.get(id):
            period = question.period
            snippet = cutter.cut_in_period(part, note.path, period) if period else None
            snippet = snippet or snippets.get(id) or cutter.cut(part, note.path)
        results.append(_Result(note.path, "body", max(note.score, 0), snippet or _NO_SNIPPET))
    return results


def _by_standing(question: Question, results: list[_Result], limit: int) -> list[_Result]:
    """Put each retired note's successors ahead of it, and filed notes ahead of all others."""
    if question.catalog.successors.targets:
        results = _after_successors(question, results)
    return sorted(results[:limit], key=lambda each: standing(question, each.path))


def _after_successors(question: Question, results: list[_Result]) -> list[_Result]:
    by_path = {each.path: each for each in results}
    ordered: dict[str, _Result] = {}
    for result in results:
        for path in successors(question, result.path):
            ordered.setdefault(path, by_path.get(path) or _Result(path, "body", result.relevance))
        ordered.setdefault(result.path, result)
    return list(ordered.values())


def _looks_like_a_name(question: Question) -> bool:
    """Tell whether a few words matched only by typo or meaning, so that none is in the vault."""
    is_short = len(question.text.split()) <= 3 and not question.is_sentence
    return is_short and not all(map(question.reader.count, question.terms))


def _hit(question: Question, result: _Result, score: float, due: str | None = None) -> Hit:
    path, snippet, catalog = result.path, result.snippet, question.catalog
    entry = catalog.entries[path]
    note = entry.note or catalog.readable[path]
    return Hit(
        path,
        note.name,
        note.title,
        note.type,
        result.match,
        round(score * 10_000) / 10_000,
        snippet.text or note.summary or note.title,
        shown_heading(snippet.heading, note.title),
        note.status,
        question.date_of(path),
        catalog.marks(path, question.allowed),
        entry.last_log or None,
        due,
    )
