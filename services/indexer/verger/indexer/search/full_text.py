"""Keeping a vault's full-text index up to date, and its vectors with it."""

import asyncio
import sqlite3
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from verger.indexer.catalog.catalog import Catalog
from verger.indexer.search.documents import Document
from verger.indexer.search.meaning.vectors import VaultVectors
from verger.indexer.search.reader import IndexReader
from verger.indexer.search.store import Placed, Store, open_store
from verger.shared.heap import release_memory
from verger.shared.tasks import wait_at_most

_SMALL_BATCH = 16
"""A larger batch goes straight to tantivy."""
_QUICK_REBUILD = 1000
"""With more files, hiding one is acknowledged before its words have left the statistics."""
_COMMIT_SECONDS = 0.5
_REST_SECONDS = 2
_UNUSED_SECONDS = 10
"""After so long with no search or change, the index gives up its thread."""


class FullTextIndex:
    def __init__(self, catalog: Catalog, vectors: VaultVectors | None = None) -> None:
        self.vectors = vectors
        self._catalog = catalog
        self._store: Store | None = None
        self._paths: dict[int, str] = {}
        self._hidden: set[str] = set()
        """The files that are in the hidden shard."""
        self._hidden_version: int | None = None
        self._recent: dict[str, Placed] = {}
        self._readers: dict[bool, IndexReader] = {}
        self._has_large_batch = self._is_committing = False
        self._has_newly_hidden = False
        self._searches = 0
        """How many there have been since the index was last released."""
        self._writing = asyncio.Lock()
        self._has_work = asyncio.Event()

    async def open(self, folder: Path | None) -> dict[str, str]:
        """Open the stored index, and return the etag of each file that it holds."""
        return await asyncio.to_thread(self._open, folder)

    def reader(self, *, with_hidden: bool) -> IndexReader:
        assert self._store
        if not self._searches:
            self._has_work.set()
        self._searches += 1
        if with_hidden not in self._readers:
            self._readers[with_hidden] = IndexReader(
                self._store, self._paths, self._recent, self._has_work.set, with_hidden=with_hidden
            )
        return self._readers[with_hidden]

    async def put(self, documents: Iterable[Document]) -> None:
        """Index changed files. A few are searchable at once, and more after `catch_up`."""
        assert self._store
        changes = [
            self._place(each) for each in documents if each.version or each.file_id in self._paths
        ]
        self._has_work.set()
        self._readers.clear()
        if len(changes) <= _SMALL_BATCH:
            for each in changes:
                if older := self._recent.get(each.document.path):
                    each.document.reuse_terms(older.document)
                self._recent[each.document.path] = each
            return
        async with self._writing:
            for document, _ in changes:
                self._recent.pop(document.path, None)
            self._readers.clear()
            self._has_large_batch = True
            await asyncio.to_thread(self._store.write, changes, large=True)

    async def catch_up(self) -> None:
        """Move the files whose visibility has changed, and commit what should not wait."""
        files = self._catalog.hidden_files
        # Without settings agents are refused, and there is nothing to keep from them.
        if files.visibility.guard and self._hidden_version != files.version:
            moved = sorted(files.hidden().keys() ^ self._hidden)
            self._hidden_version = files.version
            for start in range(0, len(moved), 200):
                await self.put(await self.documents(moved[start : start + 200]))
        is_quick = self._has_newly_hidden and len(self._paths) < _QUICK_REBUILD
        if self._has_large_batch or is_quick or not self._is_committing:
            await self._commit()

    async def documents(self, paths: list[str]) -> list[Document]:
        """Read files back from the index."""
        store, recent = self._store, self._recent
        assert store
        async with self._writing:
            stored = await asyncio.to_thread(lambda: list(map(store.document, paths)))
        return [recent[each.path].document if each.path in recent else each for each in stored]

    async def keep_committing(self) -> None:
        """Commit changes soon after they come. Raises if the index is found damaged."""
        self._is_committing = True
        while await self._has_work.wait():
            await self._commit_until_idle()

    async def keep_embedding(self) -> None:
        if self.vectors:
            await self.vectors.keep_embedding(self, self._catalog)

    async def close(self) -> None:
        # SQLite crashes if one thread closes a connection while another reads from it.
        store, self._store = self._store, None
        self._readers.clear()
        if store:
            await asyncio.to_thread(_close, store, list(self._recent.values()))

    def _open(self, folder: Path | None) -> dict[str, str]:
        self._store = open_store(folder)
        files = self._store.files()
        # The catalog's own string for each path, as a second copy would take 90 bytes a note.
        shared = {path: path for path in self._catalog.entries}
        self._paths = {id: shared.get(path, path) for id, path, _, _ in files}
        self._hidden = {path for _, path, _, hidden in files if hidden}
        if self.vectors:
            self.vectors.start_over(self._paths.values())
        return {path: version for _, path, version, _ in files}

    def _place(self, document: Document) -> Placed:
        path = document.path
        hidden = bool(document.version) and not self._catalog.hidden_files.sees(path)
        if hidden and document.file_id in self._paths and path not in self._hidden:
            self._has_newly_hidden = True
        (self._hidden.add if hidden else self._hidden.discard)(path)
        if document.version:
            self._paths[document.file_id] = path
        else:
            self._paths.pop(document.file_id, None)
        if self.vectors:
            self.vectors.replace(path, exists=bool(document.version))
        return Placed(document, hidden)

    async def _commit_until_idle(self) -> None:
        assert self._store
        while self._has_work.is_set():
            await asyncio.sleep(_COMMIT_SECONDS)
            self._has_work.clear()
            if self._store.is_damaged:
                raise sqlite3.DatabaseError("the stored text is damaged")
            await self._commit()
            # Cancelled inside an `except TimeoutError`, the task would keep the index in a cycle.
            await wait_at_most(_REST_SECONDS, self._has_work)
            if not self._has_work.is_set():
                async with self._writing:
                    await asyncio.to_thread(self._store.release_writers)
                await asyncio.to_thread(release_memory)
                await self._release_once_unused(self._store)

    async def _release_once_unused(self, store: Store) -> None:
        while not self._has_work.is_set():
            searches = self._searches
            await wait_at_most(_UNUSED_SECONDS, self._has_work)
            if searches == self._searches and not self._has_work.is_set():
                self._searches = 0
                self._readers.clear()
                for shard in store.shards.values():
                    shard.release_searcher()
                await asyncio.to_thread(store.release_cache)
                return

    async def _commit(self) -> None:
        assert self._store
        if not (self._recent or self._has_large_batch):
            return
        async with self._writing:
            changes = list(self._recent.values())
            rebuilds, self._has_newly_hidden = self._has_newly_hidden, False
            await asyncio.to_thread(self._store.commit, changes)
            if rebuilds:
                await asyncio.to_thread(self._store.rebuild_open_shard)
            self._has_large_batch = False
            self._readers.clear()
            for each in changes:
                if self._recent.get(each.document.path) is each:
                    del self._recent[each.document.path]


def _close(store: Store, changes: list[Placed]) -> None:
    # What the store misses, the next start reads from the vault.
    with suppress(ValueError, OSError, sqlite3.Error):
        store.write(changes)
        store.release_writers()
    store.close()
