"""Reading the full-text index as one caller may see it."""

import sqlite3
from collections.abc import Callable, Collection, Mapping, Sequence

from verger.indexer.search.committed import CommittedParts
from verger.indexer.search.parts import Part
from verger.indexer.search.queries import TIE, Condition, Field, Found, Scope, Term, idf
from verger.indexer.search.recent import RecentParts
from verger.indexer.search.store import Placed, Store
from verger.shared.errors import Code, VergerError
from verger.shared.notes.name_index import anything

_BOILERPLATE_PARTS = 10
_KEPT_PARTS = 100
_SPARE_HITS = 4


class IndexReader:
    """Reads the committed shards and the changes since. It holds until the index next changes."""

    def __init__(
        self,
        store: Store,
        paths: Mapping[int, str],
        recent: Mapping[str, Placed],
        on_damage: Callable[[], None],
        *,
        with_hidden: bool,
    ) -> None:
        self._store, self._changed, self._on_damage = store, recent, on_damage
        self.shards = (False, True) if with_hidden else (False,)
        searchers = list(filter(None, (store.shards[hidden].searcher() for hidden in self.shards)))
        self._committed = [CommittedParts(each, paths, recent) for each in searchers]
        self._documents = [each for each, hidden in recent.values() if hidden in self.shards]
        self._recent = RecentParts(
            self._documents,
            stored_chars=sum(store.chars[hidden] for hidden in self.shards),
            stored_parts=sum(each.num_docs for each in searchers),
        )
        self._last_parts: dict[int, Part] = {}
        self._boilerplate: set[int] = set()
        self.languages: list[str] | None = None
        """The languages that the vault is written in, once `variants` has worked them out."""
        self.size = sum(each.size for each in self._committed) or len(self._documents)

    def count(self, term: str, field: Field = "text") -> int:
        """Count the parts that hold a term."""
        holders = 0
        for each in self._committed:
            holders += each.count(term, field)
        return holders or self._recent.count(term, field)

    def idf(self, holders: int) -> float:
        return idf(holders, self.size)

    def terms_starting(self, prefix: str, field: Field = "text") -> set[str]:
        found = set(self._recent.terms_starting(prefix, field))
        return found.union(*(each.terms_starting(prefix, field) for each in self._committed))

    def may_be_boilerplate(self, term: str) -> bool:
        """Tell whether a term is common enough to stand in boilerplate."""
        return self.count(term) >= _BOILERPLATE_PARTS

    def is_boilerplate(self, line_hash: int) -> bool:
        """Tell whether many parts have a line. Only those are remembered, as only they recur."""
        if line_hash in self._boilerplate:
            return True
        mark, holders = str(line_hash), 0
        for each in self._committed:
            holders += each.searcher.doc_freq("marks", mark)
        if (holders or self._recent.count(mark, "marks")) < _BOILERPLATE_PARTS:
            return False
        self._boilerplate.add(line_hash)
        return True

    def top_parts(
        self,
        terms: Sequence[Term],
        scope: Scope,
        limit: int,
        required: Sequence[Condition] = (),
        *,
        by_note: bool = False,
    ) -> list[Found]:
        """Rank by BM25 the parts that meet the conditions or, with none, hold any of the terms.

        With `by_note`, the limit counts notes, so that a long one's parts crowd out no others.
        """
        found = self._recent.search(terms, scope, required) if self._documents else []
        spare = len(self._documents) + min(len(scope.left_out), limit * 2) + _SPARE_HITS
        for each in self._committed:
            if query := each.query(terms, scope, required):
                found += each.search(query, scope, limit, spare + limit * by_note, by_note=by_note)
        found.sort(key=lambda hit: (-round(hit.score / TIE), len(hit.path), hit.path))
        return _of_first_notes(found, limit) if by_note else found[:limit]

    def paths_meeting(self, required: Sequence[Condition]) -> set[str]:
        """Find every file with a part that meets the conditions, allowed or not."""
        everywhere = Scope(anything)
        found = {each.path for each in self._recent.search([], everywhere, required)}
        for each in self._committed:
            if query := each.query([], everywhere, required):
                found |= each.paths_matching(query)
        return found

    def parts(self, ids: Collection[int]) -> dict[int, Part]:
        """Read parts. The last few are kept, as ranking and then snippets need the same ones."""
        known = self._last_parts | self._recent.parts
        parts = {id: known[id] for id in ids if id in known}
        try:
            if missing := [id for id in ids if id not in parts]:
                parts |= self._store.parts(missing)
        except sqlite3.DatabaseError as error:
            self._store.is_damaged = True
            self._on_damage()
            message = "The search index is damaged, and is being built again. Try again soon."
            raise VergerError(Code.UNAVAILABLE, message) from error
        self._last_parts = parts if len(parts) <= _KEPT_PARTS else {}
        return dict(parts)

    def part_ids(self, path: str) -> list[int]:
        changed = self._changed.get(path)
        return list(changed.document.parts) if changed else self._store.part_ids(path)


def _of_first_notes(found: list[Found], limit: int) -> list[Found]:
    """Keep the parts that come before the first one of a note beyond the limit."""
    paths = set()
    for place, hit in enumerate(found):
        paths.add(hit.path)
        if len(paths) > limit:
            return found[:place]
    return found
