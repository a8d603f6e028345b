"""Searching the files that have changed since the last commit, which takes longer than a write."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice, takewhile

from verger.indexer.search.documents import Document
from verger.indexer.search.queries import K1, B, Condition, Field, Found, Scope, Term


class RecentParts:
    """Answers for a few documents what tantivy answers for the committed ones."""

    def __init__(self, documents: Sequence[Document], stored_chars: int, stored_parts: int) -> None:
        self._documents = documents
        self.parts = {id: part for each in documents for id, part in each.parts.items()}
        # Tantivy keeps its mean length in words to itself, so characters stand in.
        chars = stored_chars + sum(part.chars for part in self.parts.values())
        self._mean_chars = chars / (stored_parts + len(self.parts) or 1)
        self._holders: dict[Field, Counter[str]] = {}
        self._sorted: dict[Field, list[str]] = {}

    def count(self, term: str, field: Field) -> int:
        """Count the parts that hold a term."""
        return self._holders_in(field).get(term, 0)

    def terms_starting(self, prefix: str, field: Field) -> Iterator[str]:
        if field not in self._sorted:
            self._sorted[field] = sorted(self._holders_in(field))
        terms = self._sorted[field]
        following = islice(terms, bisect_left(terms, prefix), None)
        return takewhile(lambda term: term.startswith(prefix), following)

    def search(
        self, terms: Sequence[Term], scope: Scope, required: Sequence[Condition]
    ) -> list[Found]:
        """Score by BM25 the parts that meet the conditions or, with none, hold any of the terms."""
        held = self._holders_in("text")
        terms = [term for term in terms if not held.keys().isdisjoint(term.forms)]
        found = []
        for path, id, fields in self._analysed:
            if required and not all(each.is_met_by(fields) for each in required):
                continue
            score, counts = 0.0, fields["text"]
            for forms, idf in terms:
                if not counts.keys().isdisjoint(forms):
                    count = sum(share * counts.get(form, 0) for form, share in forms.items())
                    damping = K1 * (1 - B + B * self.parts[id].chars / self._mean_chars)
                    score += idf * (K1 + 1) * count / (count + damping)
            if (score or required) and scope.holds(path):
                found.append(Found(path, id, score))
        return found

    @cached_property
    def _analysed(self) -> list[tuple[str, int, dict[str, Counter[str]]]]:
        return [(each.path, *part) for each in self._documents for part in each.terms.items()]

    def _holders_in(self, field: Field) -> Counter[str]:
        if field not in self._holders:
            holders = self._holders[field] = Counter()
            for _, _, fields in self._analysed:
                holders.update(fields[field].keys())
        return self._holders[field]
