"""One tantivy index. A vault has two, so that hidden files count in no agent's statistics."""

import json
import struct
import zlib
from pathlib import Path

import tantivy

from verger.indexer.search.documents import ANALYZERS, SCHEMA

_SEGMENT_FILES = ("store", "term", "idx", "pos", "fast", "fieldnorm")
_WRITER_BYTES = 15_000_000
_LARGE_WRITER_BYTES = 100_000_000
"""With this, a mount leaves few segments to merge and to search. But each commit costs more."""


class Shard:
    """Opened when first used, as an open index keeps a thread. With no folder it is in memory."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._index: tantivy.Index | None = None
        self._writer: tantivy.IndexWriter | None = None
        self._searcher: tantivy.Searcher | None = None
        self.last_commit = _verify(folder) if folder and (folder / "meta.json").exists() else 0

    def searcher(self) -> tantivy.Searcher | None:
        """Give a searcher over the last commit, or None if there has been none."""
        if self._searcher is None and self.last_commit:
            opened = self._open().searcher()
            # A commit in the writing thread may have brought a newer one meanwhile.
            self._searcher = self._searcher or opened
        return self._searcher

    def writer(self, *, large: bool = False) -> tantivy.IndexWriter:
        """Give the open writer, or else a new one: a `large` one for many files."""
        if self._writer is None:
            if self._folder:
                self._folder.mkdir(exist_ok=True)
            size = _LARGE_WRITER_BYTES if large else _WRITER_BYTES
            self._writer = self._open().writer(size, num_threads=1)
        return self._writer

    def commit(self) -> None:
        if self._writer and self._index:
            stamp = self._writer.commit()
            self._index.reload()
            self._searcher, self.last_commit = self._index.searcher(), stamp

    def release_writer(self) -> None:
        """Give back the writer's threads, memory and lock. Commit first."""
        writer, self._writer = self._writer, None
        if writer:
            writer.wait_merging_threads()

    def release_searcher(self) -> None:
        if self._folder and not self._writer:
            self._index = self._searcher = None

    def _open(self) -> tantivy.Index:
        if self._index is None:
            index = tantivy.Index(SCHEMA, str(self._folder) if self._folder else None)
            index.config_reader("manual")
            for name, analyzer in ANALYZERS.items():
                index.register_tokenizer(name, analyzer)
            self._index = index
        return self._index


def _verify(folder: Path) -> int:
    """Check each file against its checksum, and return the number of the last commit.

    Tantivy ends each file with a checksum but reads without it, and panics on damaged data.
    """
    meta = json.loads((folder / "meta.json").read_bytes())
    for segment in meta["segments"]:
        deletes = [f"{segment['deletes']['opstamp']}.del"] if segment["deletes"] else []
        for suffix in (*_SEGMENT_FILES, *deletes):
            file = folder / f"{segment['segment_id'].replace('-', '')}.{suffix}"
            data = file.read_bytes()
            footer_bytes, _magic = struct.unpack("<II", data[-8:])
            end = len(data) - 8 - footer_bytes
            if json.loads(data[end:-8])["crc"] != zlib.crc32(memoryview(data)[:end]):
                raise ValueError(f"{file.name} is damaged")
    return int(meta["opstamp"])
