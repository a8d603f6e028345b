"""The full-text index on disk: two tantivy shards, and the text of every part in SQLite.

Tantivy could store the text, but unpacks a whole block for each hit. Nothing here is the only
copy: whatever is wrong with it, it is thrown away and built again.
"""

import shutil
import sqlite3
import struct
import threading
import zlib
from array import array
from collections.abc import Collection, Mapping, Sequence
from importlib.metadata import version
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import msgspec
import structlog

from verger.indexer.search.documents import Document, file_id
from verger.indexer.search.parts import Part
from verger.indexer.search.shard import Shard
from verger.shared.notes.parse import PARSER_VERSION

# Raise the first number when a document changes its shape or its words.
_FORMAT = f"13 {PARSER_VERSION} {version('tantivy')}".encode()
_SETUP = """
    PRAGMA locking_mode = EXCLUSIVE;
    PRAGMA synchronous = OFF;
    PRAGMA cache_size = -16000;
    CREATE TABLE IF NOT EXISTS files (
        id INTEGER PRIMARY KEY, path TEXT, version TEXT, hidden INTEGER,
        chars INTEGER, names TEXT, title TEXT, parts BLOB
    );
    CREATE TABLE IF NOT EXISTS parts (id INTEGER PRIMARY KEY, checksum INTEGER, part BLOB);
    CREATE TABLE IF NOT EXISTS commits (hidden INTEGER PRIMARY KEY, number INTEGER);
"""
_CLOSE_JOURNAL = """
    PRAGMA locking_mode = NORMAL; SELECT count(*) FROM commits; PRAGMA locking_mode = EXCLUSIVE;
"""
_ROWS_A_STATEMENT = 200
_PAGES_VERIFIED = 8000

log = structlog.get_logger()


class Placed(NamedTuple):
    """A document, and whether it goes into the shard of hidden files."""

    document: Document
    hidden: bool


class Store:
    """Every method blocks. One thread may read while another writes."""

    def __init__(self, folder: Path | None) -> None:
        self.is_damaged = False
        """Set by a reader that finds it so."""
        self._writing = threading.RLock()
        self._db = sqlite3.connect(
            folder / "parts.sqlite" if folder else ":memory:",
            check_same_thread=False,
            cached_statements=24,
        )
        try:
            self._db.executescript(_SETUP)
            self.shards = {False: Shard(folder), True: Shard(folder and folder / "hidden")}
            commits = dict(self._db.execute("SELECT hidden, number FROM commits"))
            if any(commits.get(k, 0) != shard.last_commit for k, shard in self.shards.items()):
                raise ValueError("its last commit was cut short")
            self._verify_if_small()
            sums = dict(self._db.execute("SELECT hidden, sum(chars) FROM files GROUP BY hidden"))
        except BaseException:
            self._db.close()
            raise
        self.chars = {hidden: sums.get(hidden, 0) for hidden in self.shards}
        """The length of all the text in each shard."""

    def files(self) -> list[tuple[int, str, str, int]]:
        """List each file's id, path and version, and whether it is hidden."""
        files = self._db.execute("SELECT id, path, version, hidden FROM files").fetchall()
        self.release_cache()
        return files

    def parts(self, ids: Collection[int]) -> dict[int, Part]:
        """Read parts. One that has been removed is left out."""
        query = f"SELECT id, checksum, part FROM parts WHERE id IN {_places(ids)}"
        parts = {}
        for id, checksum, data in list(self._db.execute(query, tuple(ids))):
            if checksum != zlib.crc32(data):
                raise sqlite3.DatabaseError("the text of a part is damaged")
            parts[id] = _unpack(data)
        return parts

    def part_ids(self, path: str) -> list[int]:
        rows = list(self._db.execute("SELECT parts FROM files WHERE id = ?", [file_id(path)]))
        return array("q", rows[0][0]).tolist() if rows else []

    def document(self, path: str) -> Document:
        with self._writing:
            query = "SELECT version, names, title FROM files WHERE id = ?"
            rows = self._db.execute(query, [file_id(path)]).fetchall()
            if not rows:
                return Document(path)
            parts = self.parts(ids := self.part_ids(path))
            (file_version, names, title) = rows[0]
            return Document(path, file_version, names, title, [parts[id] for id in ids])

    def write(self, changes: Sequence[Placed], *, large: bool = False) -> None:
        """Replace or remove files. A part that stays as it was is left alone."""
        with self._writing:
            for hidden in {each.hidden for each in changes if large and each.document.version}:
                self.shards[hidden].writer(large=True)
            kept = self._remove({each.document.file_id: each for each in changes})
            files, parts = [], []
            for document, hidden in (each for each in changes if each.document.version):
                chars = sum(part.chars for part in document.parts.values())
                self.chars[hidden] += chars
                ids = array("q", document.parts).tobytes()
                names = document.names, document.title
                files.append(
                    (document.file_id, document.path, document.version, hidden, chars, *names, ids)
                )
                for id, part in document.parts.items():
                    if id not in kept:
                        parts.append((id, zlib.crc32(data := _pack(part)), data))
                        self.shards[hidden].writer().add_document(document.for_tantivy(id))
            self._insert("files", files)
            self._insert("parts", parts)

    def commit(self, changes: Sequence[Placed]) -> None:
        with self._writing:
            self.write(changes)
            for hidden, shard in self.shards.items():
                shard.commit()
                self._db.execute("REPLACE INTO commits VALUES (?, ?)", (hidden, shard.last_commit))
            self._db.commit()

    def rebuild_open_shard(self) -> None:
        """Index the open files afresh, since tantivy counts a deleted part in its statistics."""
        with self._writing:
            self.release_writers()
            writer = self.shards[False].writer(large=True)
            writer.delete_all_documents()
            for (path,) in self._db.execute("SELECT path FROM files WHERE NOT hidden").fetchall():
                document = self.document(path)
                for id in document.parts:
                    writer.add_document(document.for_tantivy(id))
            self.commit(())

    def release_writers(self) -> None:
        with self._writing:
            if self._db.in_transaction:
                self.commit(())
            for shard in self.shards.values():
                shard.release_writer()
            # Leaving the exclusive mode for a moment closes the journal's file.
            self._db.executescript(_CLOSE_JOURNAL)
            self.release_cache()

    def release_cache(self) -> None:
        with self._writing:
            self._db.execute("PRAGMA shrink_memory")

    def close(self) -> None:
        with self._writing:
            self._db.close()

    def _verify_if_small(self) -> None:
        """Check the text now. That of a large vault is checked only as it is read."""
        if self._db.execute("PRAGMA page_count").fetchone()[0] < _PAGES_VERIFIED:
            rows = self._db.execute("SELECT checksum, CAST(part AS BLOB) FROM parts")
            if any(checksum != zlib.crc32(data) for checksum, data in rows):
                raise ValueError("the text of a part is damaged")

    def _remove(self, changes: Mapping[int, Placed]) -> set[int]:
        """Remove the stored files, but for the parts that stay. Returns the ids of those."""
        query = (
            f"DELETE FROM files WHERE id IN {_places(changes)} RETURNING id, hidden, chars, parts"
        )
        kept: set[int] = set()
        for file, was_hidden, chars, ids in self._db.execute(query, tuple(changes)).fetchall():
            document, hidden = changes[file]
            self.chars[was_hidden] -= chars
            for id in array("q", ids):
                if id in document.parts and was_hidden == hidden:
                    kept.add(id)
                else:
                    self.shards[was_hidden].writer().delete_documents_by_term("id", id)
                    self._db.execute("DELETE FROM parts WHERE id = ?", [id])
        return kept

    def _insert(self, table: str, rows: Sequence[tuple[object, ...]]) -> None:
        """Insert many rows to a statement, as each statement must wait its turn for the GIL."""
        for start in range(0, len(rows), _ROWS_A_STATEMENT):
            some = rows[start : start + _ROWS_A_STATEMENT]
            query = f"REPLACE INTO {table} VALUES {','.join(map(_places, some))}"
            self._db.execute(query, tuple(chain.from_iterable(some)))


def _pack(part: Part) -> bytes:
    """A text with much outside ASCII is kept as UTF-16, which decodes several times quicker."""
    text = part.text
    is_wide = not text.isascii() and len(text.encode()) > 1.2 * len(text)
    return msgspec.msgpack.encode((text.encode("utf-16") if is_wide else text, *part[1:]))


def _unpack(data: bytes) -> Part:
    fields = msgspec.msgpack.decode(data)
    if isinstance(fields[0], bytes):
        fields[0] = fields[0].decode("utf-16")
    return Part._make(fields)


def _places(values: Collection[object]) -> str:
    return f"({','.join('?' * len(values))})"


def open_store(folder: Path | None) -> Store:
    """Open the store in a folder, or an empty one if that cannot be trusted."""
    if folder is None:
        return Store(None)
    try:
        if (folder / "format").read_bytes() != _FORMAT:
            raise ValueError("it has another format")
        return Store(folder)
    except (OSError, ValueError, LookupError, TypeError, struct.error, sqlite3.Error) as error:
        if folder.exists():
            log.info("rebuilding an index", cache=folder.name, reason=str(error))
            shutil.rmtree(folder)
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(mode=0o700)
    (folder / "format").write_bytes(_FORMAT)
    return Store(folder)
