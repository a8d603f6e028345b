"""The full-text index of a vault: tantivy, plus the changes that it has not committed yet.

A commit takes longer than a write may, so a changed note is scored here until the next one.
"""

import asyncio
import math
import sqlite3
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TypeVar, cast

from tantivy import Query

from verger.indexer.disk.entries import Entry
from verger.indexer.search.documents import Document
from verger.indexer.search.queries import Named, Scope, Terms, query_for
from verger.indexer.search.store import Store
from verger.shared.heap import release_memory
from verger.shared.notes.name_index import Allowed
from verger.shared.tasks import wait_at_most

T = TypeVar("T")

_OVERLAID = 16
"""A larger batch goes straight to tantivy."""
_COMMON = 100
"""A word in so many of the notes that an agent sees is no secret, and is not counted further."""
_COMMIT_SECONDS = 0.5
_REST_SECONDS = 2
_K1, _B = 1.2, 0.75


class Scored(NamedTuple):
    path: str
    score: float
    id: int


class FullTextIndex:
    def __init__(self, mean_bytes: Callable[[], float]) -> None:
        self._mean_bytes = mean_bytes
        self._thread = ThreadPoolExecutor(1, "tantivy")
        self._store: Store | None = None
        self._paths: dict[int, str] = {}
        self._overlay: dict[str, Document] = {}
        self._batches_written = self._batches_committed = 0
        self._changed = asyncio.Event()

    async def open(self, folder: Path | None) -> AsyncIterator[list[Entry]]:
        """Yields the cached entries in batches."""
        store = self._store = await self._run(Store, folder)
        self._searcher, entries = store.searcher(), store.entries()
        while batch := await self._run(lambda: dict(islice(entries, 1000))):
            self._paths.update((id, entry.path) for id, entry in batch.items())
            yield list(batch.values())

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
            # Cancelled inside an `except TimeoutError`, the task would keep the index in a cycle.
            await wait_at_most(_REST_SECONDS, self._changed)
            if not self._changed.is_set():
                await self._run(self._store.release_writer)
                await self._run(release_memory)
                await self._changed.wait()
            await asyncio.sleep(_COMMIT_SECONDS)
            self._changed.clear()
            await self._commit()

    async def close(self) -> None:
        # SQLite crashes if one thread closes a connection while another reads from it.
        store, self._store = self._store, None
        if store:
            # What the cache misses, the next start reads from the vault.
            with suppress(ValueError, sqlite3.Error):
                await self._run(store.write, list(self._overlay.values()))
            with suppress(ValueError):
                await self._run(store.release_writer)
            await self._run(store.bodies.close)
        self._thread.shutdown(wait=False)

    def top_hits(self, terms: Terms, named: Named | None, scope: Scope, limit: int) -> list[Scored]:
        """Rank by BM25 the notes that match `named` or, without it, hold any of the terms."""
        found = self._overlaid(terms, named, scope)
        if named is None or self._may_meet(named):
            found += self._committed(query_for(terms, named, scope), scope, limit)
        # Rounded, so that what a boost leaves in the last bits breaks no tie.
        found.sort(key=lambda hit: (-round(hit.score * 1e4), len(hit.path), hit.path))
        return found[:limit]

    best = top_hits

    def bodies(self, hits: list[Scored]) -> list[bytes]:
        assert self._store
        stored, overlay = self._store.bodies.read([hit.id for hit in hits]), self._overlay
        return [
            overlay[path].body if path in overlay else stored.get(id, b"") for path, _, id in hits
        ]

    def term_weights(self, terms: list[str]) -> Terms:
        idfs = self._indexed(terms)
        return Terms(idfs, idfs)

    weigh = term_weights

    def term_weights_among(self, terms: list[str], allowed: Allowed, files: int) -> Terms:
        """Weigh each term by the allowed files alone, so that hidden ones change no order."""
        indexed, others = self._indexed(terms), self._counted() - files

        def idf(term: str) -> float:
            if self._searcher.doc_freq("text", term) - others >= _COMMON:
                return indexed[term]
            holders = len(self.top_hits(self.term_weights([term]), None, Scope(allowed), _COMMON))
            return _idf(holders, files) if holders < _COMMON else indexed[term]

        return Terms({term: idf(term) for term in terms}, indexed)

    def _indexed(self, terms: list[str]) -> dict[str, float]:
        files = self._counted()
        return {term: _idf(self._searcher.doc_freq("text", term), files) for term in terms}

    def _counted(self) -> int:
        """As tantivy reckons it, deleted notes included: `num_docs` leaves those out."""
        return self._searcher.doc_freq("counted", True)

    def _may_meet(self, named: Named) -> bool:
        """Most questions have a word that is in no name, and this is quicker than asking."""
        return all(self._searcher.doc_freq(named.field, word) for word in named.words[:-1])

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

    def _overlaid(self, terms: Terms, named: Named | None, scope: Scope) -> list[Scored]:
        found, idf = [], terms.idfs
        for path, document in self._overlay.items():
            counts = document.terms["text"]
            meets = named.is_met_by(document) if named else not counts.keys().isdisjoint(idf)
            if meets and document.entry and scope.holds(path):
                # Tantivy keeps its mean length in words to itself, so bytes stand in.
                damping = _K1 * (1 - _B + _B * document.entry.size / self._mean_bytes())
                score = sum(idf[t] * counts[t] / (counts[t] + damping) for t in idf)
                found.append(Scored(path, score * (_K1 + 1), document.id))
        return found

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


def _idf(holders: int, files: int) -> float:
    return math.log(1 + (max(files - holders, 0) + 0.5) / (holders + 0.5))
