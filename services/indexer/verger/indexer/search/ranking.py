"""Search: an exact name, then part of a name, then a title, then the text."""

import heapq
from typing import Literal

from verger.indexer.catalog.catalog import Catalog
from verger.indexer.search.filters import apply_filters
from verger.indexer.search.full_text import FullTextIndex
from verger.indexer.search.queries import INSIDE_CHARS, Named, Scope, Terms
from verger.indexer.search.snippets import SnippetCutter
from verger.indexer.search.words import query_words, stems, without_stop_words
from verger.shared.messages.reads import Hit
from verger.shared.notes.name_index import Allowed, anything, is_spelled, key

Match = Literal["name", "partial", "title", "body"]

_TIER: dict[Match, int] = {"name": 3, "partial": 2, "title": 1, "body": 0}


def search(
    catalog: Catalog, text: FullTextIndex, query: str, allowed: Allowed, limit: int
) -> list[Hit]:
    among, rest = apply_filters(catalog, query, allowed)
    if not rest:
        listed = heapq.nsmallest(limit, filter(allowed, among or ()))
        return [_hit(catalog, path, "body", 0) for path in listed]
    hits: dict[str, Hit] = {}
    scope = Scope(lambda path: path not in hits and path in catalog.notes and allowed(path), among)
    for path in _exactly_named(catalog, rest, scope)[:limit]:
        hits[path] = _hit(catalog, path, "name", 0)
    words = query_words(rest)
    terms = _term_weights(catalog, text, stems(without_stop_words(words)), allowed)

    def take_named(match: Match, named: Named) -> None:
        if words and len(hits) < limit:
            for path, score, _ in text.top_hits(terms, named, scope, limit - len(hits)):
                hits[path] = _hit(catalog, path, match, score)

    take_named("partial", Named("names", words, "start"))
    take_named("title", Named("title", words, "start"))
    if words and len(hits) < limit:
        cutter = SnippetCutter(without_stop_words(words), terms.idfs)
        found = text.top_hits(terms, None, scope, limit - len(hits))
        for (path, score, _), body in zip(found, text.bodies(found), strict=True):
            hits[path] = _hit(catalog, path, "body", score, cutter.cut(body))
    if not hits and len(words) == 1 and len(words[0]) in INSIDE_CHARS:
        take_named("partial", Named("names", words, "inside"))
    return list(hits.values())


def _term_weights(
    catalog: Catalog, text: FullTextIndex, terms: list[str], allowed: Allowed
) -> Terms:
    hidden = () if allowed is anything else catalog.hidden_files.hidden()
    if not any(path in catalog.notes for path in hidden):
        return text.term_weights(terms)
    return text.term_weights_among(terms, allowed, len(catalog.entries) - len(hidden))


def _exactly_named(catalog: Catalog, name: str, scope: Scope) -> list[str]:
    files = filter(scope.holds, catalog.name_index.names.get(key(name), ()))
    aliased = filter(scope.holds, catalog.name_index.aliases.get(key(name), ()))
    ranked = sorted(files, key=lambda path: (not is_spelled(name, path), len(path), path))
    return ranked + sorted(aliased)


def _hit(catalog: Catalog, path: str, match: Match, bm25: float, snippet: str = "") -> Hit:
    note = catalog.notes[path]
    # Squashed below one, so that scores fall in the order of the hits.
    score = round(_TIER[match] + bm25 / (bm25 + 10), 4)
    return Hit(
        path, note.name, note.title, note.type, match, score, snippet or note.summary or note.title
    )
