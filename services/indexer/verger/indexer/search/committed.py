"""Searching what tantivy has committed to one shard."""

from collections.abc import Collection, Mapping, Sequence
from typing import cast

from tantivy import Occur, Query, Searcher

from verger.indexer.search.documents import EVERY_PART, SCHEMA, file_id
from verger.indexer.search.queries import TIE, Condition, Field, Found, Scope, Term, idf

_REMEMBERED = 5000
_FEW = 500
"""Up to so many paths or words are named in a query. More paths are sifted from its hits."""


class CommittedParts:
    """`paths` gives each file's path by its id. Hits in `outdated` files are left out."""

    def __init__(
        self, searcher: Searcher, paths: Mapping[int, str], outdated: Collection[str]
    ) -> None:
        self.searcher, self._paths, self._outdated = searcher, paths, outdated
        self._holders: dict[tuple[Field, str], int] = {}
        self.size = searcher.doc_freq("marks", EVERY_PART)
        """As tantivy reckons it, deleted parts included: `num_docs` leaves those out."""

    def count(self, term: str, field: Field) -> int:
        """Count the parts that hold a term."""
        if (holders := self._holders.get((field, term))) is None:
            if len(self._holders) > _REMEMBERED:
                self._holders.clear()
            holders = self._holders[field, term] = self.searcher.doc_freq(field, term)
        return holders

    def terms_starting(self, prefix: str, field: Field) -> list[str]:
        return [term for term, _ in self.searcher.terms_with_prefix(field, prefix)]

    def query(
        self, terms: Sequence[Term], scope: Scope, required: Sequence[Condition]
    ) -> Query | None:
        """Build the query for `search`, unless it is plain that nothing would match."""
        filters = []
        for condition in required:
            if (meeting := self._meeting(condition)) is None:
                return None
            filters.append(meeting)
        clauses = [(Occur.Should, each) for each in map(self._scoring, terms) if each]
        if not (clauses or required):
            return None
        scoring = Query.boolean_query(clauses)
        if scope.among is not None and len(scope.among) <= _FEW:
            filters.append(_any_of("file", list(map(file_id, scope.among))))
        if not filters:
            return scoring
        musts = [(Occur.Must, Query.const_score_query(each, 0)) for each in filters]
        return Query.boolean_query([*musts, (Occur.Should if required else Occur.Must, scoring)])

    def search(
        self, query: Query, scope: Scope, limit: int, spare: int, *, by_note: bool
    ) -> list[Found]:
        """Find the best `limit` parts, or those of as many notes, and any that tie with the last.

        `spare` guesses how many hits will be left out.
        """
        searcher, outdated, (allowed, among, left_out) = self.searcher, self._outdated, scope
        asked = limit + spare
        while hits := searcher.search(query, asked, count=False).hits:
            addresses = [address for _, address in hits]
            files = cast("list[int]", searcher.fast_field_values("file", addresses))
            ids = cast("list[int]", searcher.fast_field_values("id", addresses))
            found: list[Found] = []
            counted: set[str | int] = set()
            least = -1.0
            for (score, _), path, id in zip(hits, map(self._paths.get, files), ids, strict=True):
                if score < least:
                    break
                if not path or path in left_out or path in outdated:
                    continue
                if (among is None or path in among) and allowed(path):
                    found.append(Found(path, id, score))
                    counted.add(path if by_note else id)
                    if least < 0 and len(counted) == limit:
                        least = max(score - TIE, 0)
            if len(counted) >= limit or len(hits) < asked:
                return found
            asked *= 8
        return []

    def paths_matching(self, query: Query) -> set[str]:
        hits = self.searcher.search(query, self.size or 1, count=False).hits
        files = self.searcher.fast_field_values("file", [address for _, address in hits])
        paths = set(filter(None, map(self._paths.get, cast("list[int]", files))))
        return paths.difference(self._outdated)

    def _meeting(self, condition: Condition) -> Query | None:
        """Most questions have a word that is in no name, and looking it up spares a search."""
        field, word, kind = condition
        if kind == "pattern":
            return Query.regex_query(SCHEMA, field, word)
        if kind == "whole":
            return _any_of(field, [word]) if self.count(word, field) else None
        # Tantivy's own prefix query visits every character outside ASCII that starts a term.
        words = [term for term, _ in self.searcher.terms_with_prefix(field, word, limit=_FEW)]
        if len(words) == _FEW:
            return Query.fuzzy_term_query(SCHEMA, field, word, 0, prefix=True)
        return _any_of(field, words) if words else None

    def _scoring(self, term: Term) -> Query | None:
        """Build the query that scores a term by its own weight, not by this shard's."""
        options = []
        for form, share in term.forms.items():
            if holders := self.count(form, "text"):
                query = Query.term_query(SCHEMA, "text", form, "freq")
                boost = share * term.idf / idf(holders, self.size)
                options.append(query if boost == 1 else Query.boost_query(query, boost))
        if len(options) > 1:
            return Query.disjunction_max_query(options, 0.2)
        return options[0] if options else None


def _any_of(field: str, values: Sequence[str | int]) -> Query:
    """Match any of the values. Tantivy's `term_set_query` takes 0.1 ms to set up."""
    queries = [Query.term_query(SCHEMA, field, each, "basic") for each in values]
    if len(queries) == 1:
        return queries[0]
    return Query.boolean_query([(Occur.Should, each) for each in queries])
