"""Making the vectors of one vault's passages, in the background and newest notes first."""

import asyncio
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from verger.indexer.catalog.catalog import Catalog
from verger.indexer.search.documents import Document
from verger.indexer.search.meaning.cache import VectorCache, text_hash
from verger.indexer.search.meaning.embedder import Embedder
from verger.indexer.search.meaning.texts import texts_to_embed
from verger.indexer.search.reader import IndexReader
from verger.shared.notes.name_index import Allowed

if TYPE_CHECKING:
    from verger.indexer.search.full_text import FullTextIndex
    from verger.indexer.search.meaning.matrix import Block, Matrix, Meaning
    from verger.indexer.search.meaning.models import Model, Vectors

_FILES_A_BATCH = 30
_TEXTS_A_BATCH = 64
_SETTLE_SECONDS = 0.1

_Texts = dict[int, dict[int, tuple[int, str]]]
"""The hash and text of each passage to embed, by its part's id and its place in the part."""


class VaultVectors:
    """Imports numpy only once the model has loaded."""

    def __init__(self, embedder: Embedder, folder: Path) -> None:
        self.embedder = embedder
        self._cache = VectorCache(folder)
        self.start_over(())

    def start_over(self, paths: Iterable[str]) -> None:
        self._matrices: dict[bool, Matrix] = {}
        """One for the files that agents see, and one for the hidden."""
        self._parts: dict[str, list[int]] = {}
        self._waiting = dict.fromkeys(paths, 0)
        """The last goes first. Each has a number that changes when the file does."""
        self._changes = 0
        self._changed = asyncio.Event()

    @property
    def share_embedded(self) -> float | None:
        if self.embedder.problem:
            return None
        if not self.embedder.model:
            return 0
        share = len(self._parts) / (len(self._parts) + len(self._waiting)) if self._waiting else 1
        return int(share * 1000) / 1000

    def replace(self, path: str, *, exists: bool) -> None:
        """Forget a changed file's vectors, and queue it to be embedded again."""
        for id in self._parts.pop(path, ()):
            next(each for each in self._matrices.values() if id in each.spans).remove(id)
        self._waiting.pop(path, None)
        if exists:
            self._changes += 1
            self._waiting[path] = self._changes
            self._changed.set()

    def meaning(self, query: "Vectors", shards: Iterable[bool]) -> "Meaning":
        from verger.indexer.search.meaning.matrix import Meaning

        matrices = [self._matrices[hidden] for hidden in shards if hidden in self._matrices]
        return Meaning(query, matrices, self._parts)

    def vector_of(self, path: str) -> "Vectors | None":
        """Give the vector of a whole file, if it has been embedded."""
        if not self._parts.get(path):
            return None
        from verger.indexer.search.meaning.models import unit

        ids = self._parts[path]
        matrix = next(each for each in self._matrices.values() if ids[0] in each.spans)
        first, *rest = (matrix.vector(matrix.spans[id][1]) for id in ids)
        return unit(sum(rest, first))

    async def keep_embedding(self, index: "FullTextIndex", catalog: Catalog) -> None:
        await self.embedder.until_usable()
        modified = catalog.entries.modified
        self._waiting = dict(
            sorted(self._waiting.items(), key=lambda each: modified.get(each[0], 0))
        )
        # Every file waits at the start, so what the first round does not use is stale.
        if in_use := await self._embed_waiting(index, catalog):
            await asyncio.to_thread(self._cache.keep_only, in_use)
        del in_use
        while await self._changed.wait():
            await asyncio.sleep(_SETTLE_SECONDS)
            await self._embed_waiting(index, catalog)

    async def _embed_waiting(self, index: "FullTextIndex", catalog: Catalog) -> set[int]:
        """Embed until no file waits, and return the hashes of their passages."""
        hashes: set[int] = set()
        while self._waiting:
            model = await self.embedder.until_usable()
            try:
                hashes |= await self._embed_next(index, catalog.hidden_files.sees, model)
            except ValueError:
                self.embedder.record_failure(ValueError("its vectors have changed their length"))
                await asyncio.to_thread(self._cache.keep_only, ())
                self.start_over([*self._parts, *self._waiting])
        self._changed.clear()
        return hashes

    async def _embed_next(self, index: "FullTextIndex", sees: Allowed, model: "Model") -> set[int]:
        """Embed the newest few files, and return the hashes of their passages."""

        def may_send(path: str) -> bool:
            return sees(path) or not model.is_remote

        batch = dict(islice(reversed(self._waiting.items()), _FILES_A_BATCH))
        documents = await index.documents(list(filter(may_send, batch)))
        readers = {each.path: index.reader(with_hidden=not sees(each.path)) for each in documents}
        texts = await asyncio.to_thread(
            lambda: {each.path: _texts(each, readers[each.path], model.id) for each in documents}
        )
        sources = {
            hash: (path, text)
            for path, parts in texts.items()
            for part in parts.values()
            for hash, text in part.values()
        }
        packed = await asyncio.to_thread(self._cache.read, sources)
        missing = [hash for hash in sources if hash not in packed]
        for start in range(0, len(missing), _TEXTS_A_BATCH):
            wanted = {hash: sources[hash] for hash in missing[start : start + _TEXTS_A_BATCH]}
            # A note may have been hidden since the last request.
            if not all(may_send(path) for path, _ in wanted.values()):
                return set()
            if not (made := await self._embed({hash: text for hash, (_, text) in wanted.items()})):
                return set()
            packed |= made
        blocks = await asyncio.to_thread(lambda: {p: _blocks(t, packed) for p, t in texts.items()})
        for path, change in batch.items():
            if self._waiting.get(path) == change:
                self._add(path, blocks.get(path, {}), hidden=not sees(path))
                del self._waiting[path]
        return set(sources)

    async def _embed(self, texts: dict[int, str]) -> dict[int, bytes]:
        from verger.indexer.search.meaning.matrix import pack

        vectors = await self.embedder.embed_passages(list(texts.values()))
        packed = dict(zip(texts, map(pack, vectors), strict=True)) if vectors else {}
        await asyncio.to_thread(self._cache.write, packed)
        return packed

    def _add(self, path: str, blocks: "dict[int, Block]", *, hidden: bool) -> None:
        from verger.indexer.search.meaning.matrix import Matrix

        for id, block in blocks.items():
            if hidden not in self._matrices:
                self._matrices[hidden] = Matrix(block.values.shape[1])
            self._matrices[hidden].add(path, id, block)
        self._parts[path] = list(blocks)


def _texts(document: Document, reader: IndexReader, model_id: bytes) -> _Texts:
    return {
        id: {place: (text_hash(model_id, text), text) for place, text in texts.items()}
        for id, part in document.parts.items()
        if (texts := texts_to_embed(part, reader.is_boilerplate))
    }


def _blocks(texts: _Texts, packed: dict[int, bytes]) -> "dict[int, Block]":
    from verger.indexer.search.meaning.matrix import block_of

    return {
        id: block_of(
            {place: packed[hash] for place, (hash, _) in part.items()},
            [len(text) for _, text in part.values()],
        )
        for id, part in texts.items()
    }
