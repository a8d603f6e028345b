"""Building tantivy queries."""

from collections.abc import Collection, Mapping
from typing import Literal, NamedTuple

from tantivy import Occur, Query

from verger.indexer.search.documents import SCHEMA, Document, id_of
from verger.shared.notes.name_index import Allowed

INSIDE_CHARS = range(3, 40)
"""The lengths of word that are looked for inside others."""

_FEW = 500
"""Up to so many paths are named in a query; more are sifted from its hits."""


class Terms:
    """The words that rank, each with its inverse document frequency."""

    def __init__(self, idfs: Mapping[str, float], indexed: Mapping[str, float]) -> None:
        """`indexed` has the idfs that tantivy would use by itself."""
        self.idfs = idfs
        words = (_word(term, idf / indexed[term]) for term, idf in idfs.items())
        self.query = Query.boolean_query([(Occur.Should, word) for word in words])


class Named(NamedTuple):
    """Requires all these words in a field. The last may be part of a longer word."""

    field: Literal["names", "title"]
    words: list[str]
    last: Literal["whole", "start", "inside"]

    def query(self) -> Query:
        *whole, last = self.words
        parts = [Query.term_query(SCHEMA, self.field, word, "basic") for word in whole]
        if self.last == "inside":
            parts.append(Query.regex_query(SCHEMA, self.field, f".*{last}.*"))
        elif self.last == "start":
            parts.append(Query.fuzzy_term_query(SCHEMA, self.field, last, 0, prefix=True))
        else:
            parts.append(Query.term_query(SCHEMA, self.field, last, "basic"))
        return Query.boolean_query([(Occur.Must, part) for part in parts])

    def is_met_by(self, document: Document) -> bool:
        *whole, last = self.words
        held = document.terms[self.field]
        before, after = {"whole": (" ", " "), "start": (" ", ""), "inside": ("", "")}[self.last]
        return all(map(held.get, whole)) and f"{before}{last}{after}" in f" {' '.join(held)} "


class Scope(NamedTuple):
    allowed: Allowed
    among: Collection[str] | None = None
    """The only paths that count, if a filter named them."""

    def holds(self, path: str) -> bool:
        return (self.among is None or path in self.among) and self.allowed(path)


def query_for(terms: Terms, named: Named | None, scope: Scope) -> Query:
    demands = [named.query()] if named else []
    if scope.among is not None and len(scope.among) <= _FEW:
        demands.append(Query.term_set_query(SCHEMA, "id", list(map(id_of, scope.among))))
    if not demands:
        return terms.query
    required = [(Occur.Must, Query.const_score_query(demand, 0)) for demand in demands]
    return Query.boolean_query([*required, (Occur.Should if named else Occur.Must, terms.query)])


def _word(term: str, boost: float) -> Query:
    query = Query.term_query(SCHEMA, "text", term, "freq")
    # Tantivy skips whole blocks of postings for plain terms.
    return query if boost == 1 else Query.boost_query(query, boost)
