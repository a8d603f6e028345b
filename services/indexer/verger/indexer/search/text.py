"""The searchable text of a vault: what tantivy has committed, under the newest few changes.

A commit takes longer than a write may, so a changed note is scored here until the next one.
"""

import asyncio
import math
import sqlite3
from collections.abc import Callable, Collection, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple, TypeVar, cast

from tantivy import Occur, Query

from verger.indexer.disk.entries import Entry
from verger.indexer.search.documents import SCHEMA, Document, id_of
from verger.indexer.search.store import Store
from verger.shared.memory import release_memory
from verger.shared.notes.claims import Allowed

T = TypeVar("T")
Rarities = Mapping[str, float]
"""The terms of a query, each with its inverse document frequency."""

_OVERLAID = 16
"""A larger batch goes straight to tantivy."""
_FEW = 500
"""Up to so many paths are named in a query; more are sifted from its hits."""
_COMMON = 100
"""A word in so many of the notes that an agent sees is no secret, and is not counted further."""
_COMMIT_SECONDS = 0.5
_REST_SECONDS = 2
_K1, _B = 1.2, 0.75


class Named(NamedTuple):
    """A demand that a field hold all these words, the last perhaps as part of a longer one."""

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
        return all(word in held for word in whole) and any(self._fits(word, last) for word in held)

    def _fits(self, word: str, last: str) -> bool:
        if self.last == "inside":
            return last in word
        return word.startswith(last) if self.last == "start" else word == last


class Scope(NamedTuple):
    allowed: Allowed
    among: Collection[str] | None = None
    """The only paths that count, if a filter named them."""

    def holds(self, path: str) -> bool:
        return (self.among is None or path in self.among) and self.allowed(path)


class Scored(NamedTuple):
    path: str
    score: float
    id: int


class Text:
    def __init__(self, mean_bytes: Callable[[], float]) -> None:
        self._mean_bytes = mean_bytes
        self._thread = ThreadPoolExecutor(1, "tantivy")
        self._store: Store | None = None
        self._paths: dict[int, str] = {}
        self._overlay: dict[str, Document] = {}
        self._batches_written = self._batches_committed = 0
        self._changed = asyncio.Event()

    async def open(self, folder: Path | None) -> Iterator[list[Entry]]:
        """Returns the cached entries in batches. Taking a batch blocks."""
        store = self._store = await self._run(Store, folder)
        self._searcher = store.searcher()
        entries = store.entries()

        def take() -> list[Entry]:
            batch = list(islice(entries, 1000))
            self._paths.update((id, entry.path) for id, entry in batch)
            return [entry for _, entry in batch]

        return iter(take, [])

    async def put(self, documents: list[Document]) -> None:
        """A small batch is searchable at once, and a large one after `catch_up`."""
        assert self._store
        for document in documents:
            self._overlay.pop(document.path, None)
            if document.entry:
                self._paths[document.id] = document.path
            else:
                self._paths.pop(document.id, None)
        self._changed.set()
        if len(documents) <= _OVERLAID:
            self._overlay.update((document.path, document) for document in documents)
        else:
            self._batches_written += 1
            await self._run(self._store.write, documents)

    async def catch_up(self) -> None:
        if self._batches_committed < self._batches_written:
            await self._commit()

    async def keep_committing(self) -> None:
        assert self._store
        while True:
            try:
                async with asyncio.timeout(_REST_SECONDS):
                    await self._changed.wait()
            except TimeoutError:
                await self._run(self._store.rest)
                await self._run(release_memory)
                await self._changed.wait()
            await asyncio.sleep(_COMMIT_SECONDS)
            self._changed.clear()
            await self._commit()

    async def close(self) -> None:
        if self._store:
            # What the cache misses, the next start reads from the vault.
            with suppress(ValueError, sqlite3.Error):
                await self._run(self._store.write, list(self._overlay.values()))
            with suppress(ValueError):
                await self._run(self._store.rest)
            await self._run(self._store.bodies.close)
        self._thread.shutdown(wait=False)

    def best(self, terms: Rarities, named: Named | None, scope: Scope, limit: int) -> list[Scored]:
        """The notes that meet the demand or, with none, hold any of the terms, by BM25."""
        boosts = {term: rarity / self._own_rarity(term) for term, rarity in terms.items()}
        found = self._committed(_query(boosts, named, scope), scope, limit)
        if self._overlay:
            found += self._overlaid(terms, named, scope)
        # Rounded, so that what a boost leaves in the last bits breaks no tie.
        found.sort(key=lambda hit: (-float(f"{hit.score:.5g}"), len(hit.path), hit.path))
        return found[:limit]

    def bodies(self, hits: list[Scored]) -> list[bytes]:
        assert self._store
        stored, overlay = self._store.bodies.read([hit.id for hit in hits]), self._overlay
        return [
            overlay[path].body if path in overlay else stored.get(id, b"") for path, _, id in hits
        ]

    def rarities(self, terms: list[str]) -> Rarities:
        return {term: self._own_rarity(term) for term in terms}

    def rarities_among(self, terms: list[str], allowed: Allowed, files: int) -> Rarities:
        """Judged on the so many files allowed, or the order of hits would tell what others say."""

        def rarity(term: str) -> float:
            holders = len(self.best({term: 1}, None, Scope(allowed), _COMMON))
            return _rarity(holders, files) if holders < _COMMON else self._own_rarity(term)

        return {term: rarity(term) for term in terms}

    def _own_rarity(self, term: str) -> float:
        """As tantivy reckons it, deleted notes included: `num_docs` leaves those out."""
        holders_of = self._searcher.doc_freq
        return _rarity(holders_of("text", term), holders_of("counted", True))

    def _committed(self, query: Query, scope: Scope, limit: int) -> list[Scored]:
        asked = limit + len(self._overlay) + 4
        while True:
            hits = self._searcher.search(query, asked, count=False).hits
            addresses = [address for _, address in hits]
            ids = cast("list[int]", self._searcher.fast_field_values("id", addresses))
            found = [
                Scored(path, score, id)
                for (score, _), id in zip(hits, ids, strict=True)
                if (path := self._paths.get(id)) and path not in self._overlay and scope.holds(path)
            ]
            if len(found) >= limit or len(hits) < asked:
                return found
            asked *= 8

    def _overlaid(self, terms: Rarities, named: Named | None, scope: Scope) -> Iterator[Scored]:
        for path, document in self._overlay.items():
            if not document.entry or not scope.holds(path):
                continue
            counts = document.terms["text"]
            held = [term for term in terms if term in counts]
            if named.is_met_by(document) if named else held:
                # Tantivy keeps its mean length in words to itself, so bytes stand in.
                damping = _K1 * (1 - _B + _B * document.entry.size / self._mean_bytes())
                score = sum(terms[t] * counts[t] * (_K1 + 1) / (counts[t] + damping) for t in held)
                yield Scored(path, score, document.id)

    async def _commit(self) -> None:
        assert self._store
        documents, batches = list(self._overlay.values()), self._batches_written
        self._searcher = await self._run(self._store.commit, documents)
        self._batches_committed = batches
        for document in documents:
            if self._overlay.get(document.path) is document:
                del self._overlay[document.path]

    async def _run(self, work: Callable[..., T], *arguments: object) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, work, *arguments)


def _rarity(holders: int, files: int) -> float:
    return math.log(1 + (max(files - holders, 0) + 0.5) / (holders + 0.5))


def _word(term: str, boost: float) -> Query:
    query = Query.term_query(SCHEMA, "text", term, "freq")
    # Tantivy skips whole blocks of postings for plain terms.
    return query if boost == 1 else Query.boost_query(query, boost)


def _query(boosts: Mapping[str, float], named: Named | None, scope: Scope) -> Query:
    words = [(Occur.Should, _word(term, boost)) for term, boost in boosts.items()]
    demands = [named.query()] if named else []
    if scope.among is not None and len(scope.among) <= _FEW:
        demands.append(Query.term_set_query(SCHEMA, "id", list(map(id_of, scope.among))))
    query = Query.boolean_query(words)
    if not demands:
        return query
    required = [(Occur.Must, Query.const_score_query(demand, 0)) for demand in demands]
    return Query.boolean_query([*required, (Occur.Should if named else Occur.Must, query)])
