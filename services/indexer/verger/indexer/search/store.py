"""A vault's cache: the tantivy index, which also holds the catalog's entries, and the bodies.

Nothing in it is the only copy: whatever is wrong with it, it is thrown away and built again.
"""

import json
import shutil
import struct
import zlib
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from pathlib import Path

import msgspec
import structlog
import tantivy

from verger.indexer.disk.entries import Entry
from verger.indexer.search.bodies import Bodies
from verger.indexer.search.documents import ANALYZERS, SCHEMA, Document, id_of
from verger.shared.notes.parse import PARSER_VERSION

# Raise the first number when an entry or a document changes its shape or its words.
_FORMAT = f"5 {PARSER_VERSION} {version('tantivy')}".encode()
_SEGMENT_PARTS = ("store", "term", "idx", "pos", "fast", "fieldnorm")
_LOST = -1
"""A stamp that no file has, as no hash is -1."""
_WRITER_BYTES = 20_000_000

log = structlog.get_logger()


class Store:
    """Every method blocks, and only one may run at a time. With no folder it lives in memory."""

    def __init__(self, folder: Path | None) -> None:
        self._index = tantivy.Index(SCHEMA) if folder is None else _open(folder)
        self.bodies = Bodies(folder and folder / "bodies.sqlite")
        self._index.config_reader("manual")
        for name, analyzer in ANALYZERS.items():
            self._index.register_tokenizer(name, analyzer)
        self._writer: tantivy.IndexWriter | None = None

    def searcher(self) -> tantivy.Searcher:
        return self._index.searcher()

    def entries(self) -> Iterator[tuple[int, Entry]]:
        """Each with its id. One whose body was lost or damaged is marked to be read again."""
        searcher, checksums = self.searcher(), self.bodies.checksums()
        decode = msgspec.msgpack.Decoder(tuple[Entry, int]).decode
        everything = searcher.search(tantivy.Query.all_query(), searcher.num_docs + 1, count=False)
        for _, address in everything.hits:
            entry, checksum = decode(searcher.doc(address)["entry"][0])
            if checksums.pop(id := id_of(entry.path), None) != checksum:
                entry = msgspec.structs.replace(entry, stamp=_LOST)
            yield id, entry
        self.bodies.drop(checksums)

    def write(self, documents: Sequence[Document]) -> None:
        self.bodies.write({each.id: each.body for each in documents if each.entry})
        self.bodies.drop(each.id for each in documents if not each.entry)
        for document in documents:
            if self._writer is None:
                self._writer = self._index.writer(_WRITER_BYTES, num_threads=1)
            self._writer.delete_documents_by_term("id", document.id)
            if document.entry:
                self._writer.add_document(document.for_tantivy())

    def commit(self, documents: Sequence[Document]) -> tantivy.Searcher:
        self.write(documents)
        if self._writer:
            self._writer.commit()
            self._index.reload()
        return self.searcher()

    def release_writer(self) -> None:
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
