"""Reading the full-text index as one caller may see it."""

import math
import sqlite3
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import NamedTuple, cast

from tantivy import Occur, Query, Searcher

from verger.indexer.search.documents import EVERY_PART, SCHEMA, file_id
from verger.indexer.search.parts import Part
from verger.indexer.search.queries import Condition, Field, Scope, Term
from verger.indexer.search.store import Placed, Store
from verger.shared.errors import Code, VergerError

K1, B = 1.2, 0.75
"""The constants of BM25, as tantivy has them."""

_BOILERPLATE_PARTS = 10
_REMEMBERED = 5000
_KEPT_PARTS = 100
_TIE = 1e-4
"""Scores are rounded to this, so that what a boost leaves in the last bits breaks no tie."""
_FEW = 500
"""Up to so many paths are named in a query; more are sifted from its hits."""


class Found(NamedTuple):
    path: str
    id: int
    """Of the part."""
    score: float


class IndexReader:
    """Reads the committed shards and the changes since. It holds until the index next changes.

    A commit takes longer than a write may, so a changed file is scored here until the next one.
    """

    def __init__(
        self,
        store: Store,
        paths: Mapping[int, str],
        recent: Mapping[str, Placed],
        on_damage: Callable[[], None],
        *,
        with_hidden: bool,
    ) -> None:
        self._store, self._paths, self._recent, self._on_damage = store, paths, recent, on_damage
        self.shards = (False, True) if with_hidden else (False,)
        searchers = filter(None, (store.shards[hidden].searcher() for hidden in self.shards))
        # Sizes as tantivy reckons them, deleted parts included: `num_docs` leaves those out.
        self._sizes = [(each, each.doc_freq("marks", EVERY_PART)) for each in searchers]
        self._documents = [each for each, hidden in recent.values() if hidden in self.shards]
        self._holders: dict[tuple[Field, str], list[int]] = {}
        self._last_parts: dict[int, Part] = {}
        self._boilerplate: set[int] = set()
        self.languages: list[str] | None = None
        """The languages that the vault is written in, once `variants` has worked them out."""
        self.size = sum(size for _, size in self._sizes) or len(self._documents)

    def count(self, term: str, field: Field = "text") -> int:
        """Count the parts that hold a term."""
        return (self._holders.get((field, term)) or self._count_holders(term, field))[-1]

    def idf(self, holders: int) -> float:
        return _idf(holders, self.size)

    def terms_starting(self, prefix: str, field: Field = "text") -> set[str]:
        found = {
            term for each, _ in self._sizes for term, _ in each.terms_with_prefix(field, prefix)
        }
        recent = (term for fields in self._recent_terms() for term in fields[field])
        return found.union(term for term in recent if term.startswith(prefix))

    def may_be_boilerplate(self, term: str) -> bool:
        """Tell whether a term is common enough to stand in boilerplate."""
        return self.count(term) >= _BOILERPLATE_PARTS

    def is_boilerplate(self, line_hash: int) -> bool:
        """Tell whether many parts have a line. Only those are remembered, as only they recur."""
        if line_hash in self._boilerplate:
            return True
        mark, holders = str(line_hash), 0
        for searcher, _ in self._sizes:
            holders += searcher.doc_freq("marks", mark)
        if not holders and len(self._documents) >= _BOILERPLATE_PARTS:
            holders = sum(mark in fields["marks"] for fields in self._recent_terms())
        if holders >= _BOILERPLATE_PARTS:
            self._boilerplate.add(line_hash)
        return holders >= _BOILERPLATE_PARTS

    def top_parts(
        self, terms: Sequence[Term], scope: Scope, limit: int, required: Sequence[Condition] = ()
    ) -> list[Found]:
        """Rank by BM25 the parts that meet the conditions or, with none, hold any of the terms."""
        found = self._search_recent(terms, scope, required) if self._documents else []
        whole = [(word, field) for field, word, kind in required if kind == "whole"]
        for shard, (searcher, _) in enumerate(self._sizes):
            # Most questions have a word that is in no name, and this is quicker than asking.
            if all(self._count_in(shard, *each) for each in whole):
                clauses = self._scoring(terms, shard)
                if clauses or required:
                    query = _narrow(Query.boolean_query(clauses), required, scope)
                    found += self._search(searcher, query, scope, limit)
        found.sort(key=lambda hit: (-round(hit.score / _TIE), len(hit.path), hit.path))
        return found[:limit]

    def parts(self, ids: Collection[int]) -> dict[int, Part]:
        """Read parts. The last few are kept, as ranking and then snippets need the same ones."""
        recent = {id: each.parts[id] for each in self._documents for id in each.parts if id in ids}
        parts = {id: self._last_parts[id] for id in ids if id in self._last_parts} | recent
        try:
            parts = self._store.parts([id for id in ids if id not in parts]) | parts
        except sqlite3.DatabaseError as error:
            self._store.is_damaged = True
            self._on_damage()
            message = "The search index is damaged, and is being built again. Try again soon."
            raise VergerError(Code.UNAVAILABLE, message) from error
        self._last_parts = parts if len(parts) <= _KEPT_PARTS else {}
        return dict(parts)

    def part_ids(self, path: str) -> list[int]:
        recent = self._recent.get(path)
        return list(recent.document.parts) if recent else self._store.part_ids(path)

    def _count_holders(self, term: str, field: Field) -> list[int]:
        """Count the parts that hold a term in each shard, and last in all."""
        counts = [searcher.doc_freq(field, term) for searcher, _ in self._sizes]
        total = sum(counts)
        if not total and self._documents:
            total = sum(term in fields[field] for fields in self._recent_terms())
        if len(self._holders) > _REMEMBERED:
            self._holders.clear()
        self._holders[field, term] = counts = [*counts, total]
        return counts

    def _count_in(self, shard: int, term: str, field: Field) -> int:
        return (self._holders.get((field, term)) or self._count_holders(term, field))[shard]

    def _scoring(self, terms: Sequence[Term], shard: int) -> list[tuple[Occur, Query]]:
        """Build the clauses that score the terms by their own weights, not by this shard's."""
        clauses = []
        for forms, idf in terms:
            options = []
            for form, share in forms.items():
                if holders := self._count_in(shard, form, "text"):
                    query = Query.term_query(SCHEMA, "text", form, "freq")
                    boost = share * idf / _idf(holders, self._sizes[shard][1])
                    # Tantivy skips whole blocks of postings for plain terms.
                    options.append(query if boost == 1 else Query.boost_query(query, boost))
            if options:
                either = Query.disjunction_max_query(options, 0.2) if options[1:] else options[0]
                clauses.append((Occur.Should, either))
        return clauses

    def _recent_terms(self) -> Iterator[Mapping[str, Collection[str]]]:
        return (fields for each in self._documents for fields in each.terms.values())

    def _search(self, searcher: Searcher, query: Query, scope: Scope, limit: int) -> list[Found]:
        """Find at least `limit` parts if there are so many, and those that tie with the last."""
        asked = limit + len(self._documents) + min(len(scope.left_out), limit * 2) + 4
        path_of, recent, (allowed, among, left_out) = self._paths.get, self._recent, scope
        while hits := searcher.search(query, asked, count=False).hits:
            addresses = [address for _, address in hits]
            files = cast("list[int]", searcher.fast_field_values("file", addresses))
            ids = cast("list[int]", searcher.fast_field_values("id", addresses))
            found: list[Found] = []
            least = -1.0
            for (score, _), path, id in zip(hits, map(path_of, files), ids, strict=True):
                if score < least:
                    break
                if not path or path in left_out or path in recent:
                    continue
                if (among is None or path in among) and allowed(path):
                    found.append(Found(path, id, score))
                    if len(found) == limit:
                        least = score - _TIE
            if len(found) >= limit or len(hits) < asked:
                return found
            asked *= 8
        return []

    def _search_recent(
        self, terms: Sequence[Term], scope: Scope, required: Sequence[Condition]
    ) -> list[Found]:
        # Tantivy keeps its mean length in words to itself, so characters stand in.
        stored = sum(self._store.chars[hidden] for hidden in self.shards)
        recent = sum(part.chars for each in self._documents for part in each.parts.values())
        mean_chars = (stored + recent) / (
            sum(searcher.num_docs for searcher, _ in self._sizes) + len(self._documents)
        )
        found = []
        for document in self._documents:
            for id, fields in document.terms.items() if scope.holds(document.path) else ():
                damping = K1 * (1 - B + B * document.parts[id].chars / mean_chars)
                score = 0.0
                for forms, idf in terms:
                    count = sum(share * fields["text"][form] for form, share in forms.items())
                    score += idf * (K1 + 1) * count / (count + damping)
                if (score or required) and all(each.is_met_by(fields) for each in required):
                    found.append(Found(document.path, id, score))
        return found


def _narrow(scoring: Query, required: Sequence[Condition], scope: Scope) -> Query:
    filters = [each.query() for each in required]
    if scope.among is not None and len(scope.among) <= _FEW:
        filters.append(Query.term_set_query(SCHEMA, "file", list(map(file_id, scope.among))))
    if not filters:
        return scoring
    musts = [(Occur.Must, Query.const_score_query(each, 0)) for each in filters]
    return Query.boolean_query([*musts, (Occur.Should if required else Occur.Must, scoring)])


def _idf(holders: int, parts: int) -> float:
    return math.log(1 + (max(parts - holders, 0) + 0.5) / (holders + 0.5))
