"""The tantivy index on disk. It also holds the catalog's entries, so it is the whole cache.

Nothing in it is the only copy: whatever is wrong with it, it is thrown away and built again.
"""

import json
import shutil
import struct
import zlib
from collections.abc import Iterable, Iterator
from importlib.metadata import version
from pathlib import Path

import msgspec
import structlog
import tantivy

from verger.indexer.disk.entries import Entry
from verger.indexer.search.documents import ANALYZERS, SCHEMA, Document
from verger.shared.notes.parse import PARSER_VERSION

# Raise the first number when an entry or a document changes its shape or its words.
_FORMAT = f"3 {PARSER_VERSION} {version('tantivy')}".encode()
_SEGMENT_PARTS = ("store", "term", "idx", "pos", "fast", "fieldnorm")
_WRITER_BYTES = 20_000_000

log = structlog.get_logger()


class Store:
    """Every method blocks, and only one may run at a time. With no folder it lives in memory."""

    def __init__(self, folder: Path | None) -> None:
        self._index = tantivy.Index(SCHEMA) if folder is None else _open(folder)
        self._index.config_reader("manual")
        for name, analyzer in ANALYZERS.items():
            self._index.register_tokenizer(name, analyzer)
        self._writer: tantivy.IndexWriter | None = None

    def searcher(self) -> tantivy.Searcher:
        return self._index.searcher()

    def entries(self) -> Iterator[Entry]:
        searcher = self.searcher()
        decode = msgspec.msgpack.Decoder(Entry).decode
        everything = searcher.search(tantivy.Query.all_query(), searcher.num_docs + 1, count=False)
        for _, address in everything.hits:
            yield decode(searcher.doc(address)["entry"][0])

    def write(self, documents: Iterable[Document]) -> None:
        for document in documents:
            if self._writer is None:
                self._writer = self._index.writer(_WRITER_BYTES, num_threads=1)
            self._writer.delete_documents_by_term("id", document.id)
            if document.entry:
                self._writer.add_document(document.for_tantivy())

    def commit(self, documents: Iterable[Document]) -> tantivy.Searcher:
        self.write(documents)
        if self._writer:
            self._writer.commit()
            self._index.reload()
        return self.searcher()

    def rest(self) -> None:
        """Commit, and give back the writer's threads, memory and lock."""
        writer, self._writer = self._writer, None
        if writer:
            writer.commit()
            writer.wait_merging_threads()


def _open(folder: Path) -> tantivy.Index:
    try:
        _verify(folder)
        return tantivy.Index(SCHEMA, str(folder))
    except (OSError, ValueError, LookupError, TypeError, struct.error) as error:
        if folder.exists():
            log.info("rebuilding an index", cache=folder.name, reason=str(error))
            shutil.rmtree(folder)
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(mode=0o700)
    (folder / "format").write_bytes(_FORMAT)
    return tantivy.Index(SCHEMA, str(folder))


def _verify(folder: Path) -> None:
    """Tantivy ends each file with a checksum but reads without it, and panics on damaged data."""
    if (folder / "format").read_bytes() != _FORMAT:
        raise ValueError("it has another format")
    for segment in json.loads((folder / "meta.json").read_bytes())["segments"]:
        deletes = [f"{segment['deletes']['opstamp']}.del"] if segment["deletes"] else []
        for part in (*_SEGMENT_PARTS, *deletes):
            file = folder / f"{segment['segment_id'].replace('-', '')}.{part}"
            data = file.read_bytes()
            footer_bytes, _magic = struct.unpack("<II", data[-8:])
            end = len(data) - 8 - footer_bytes
            if json.loads(data[end:-8])["crc"] != zlib.crc32(memoryview(data)[:end]):
                raise ValueError(f"{file.name} is damaged")
