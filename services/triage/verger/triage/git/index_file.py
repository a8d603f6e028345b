"""Git's index file, edited through an excerpt so that a commit's cost barely grows with the vault.

Git decodes and encodes the whole index for each command. So it is given an index with only the
entries that bear on a few paths, and what it makes of those is put back into the whole.
"""

import hashlib
import os
import posixpath
import struct
from binascii import hexlify
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from mmap import ACCESS_READ, mmap
from pathlib import Path
from typing import NamedTuple

from verger.shared.paths import folders_above
from verger.triage.git.objects import GitFile, ObjectID
from verger.triage.git.program import Git, split
from verger.triage.git.sorted_records import Data, RecentOffsets, SortedRecords

_HEADER = struct.Struct(">4sII")
_EXTENSION = struct.Struct(">4sI")
_CHECKSUM_BYTES = 20
_FLAGS_AT, _EXTENDED, _STAGE = 60, 0x40, 0x30
_FIELDS = struct.Struct(">24xI12x20sBxB")
_SKIP_WORKTREE = 0x40
_LARGE_BYTES = 1_000_000
_RULE_FILES = (".gitignore", ".gitattributes")

_offsets = RecentOffsets()


@dataclass(frozen=True)
class IndexFile:
    version: int
    entries: SortedRecords
    modified_ns: int
    """Git distrusts an entry that is as new as its index, so every copy keeps this time."""

    @classmethod
    def read(cls, file: Path) -> "IndexFile | None":
        """None if it is missing or in a form that only git reads: version 4, split or sparse."""
        try:
            with file.open("rb") as stream:
                data = mmap(stream.fileno(), 0, access=ACCESS_READ)
                modified_ns = os.fstat(stream.fileno()).st_mtime_ns
            signature, version, count = _HEADER.unpack_from(data)
            checksum = data[-_CHECKSUM_BYTES:]
            if signature != b"DIRC" or version not in (2, 3) or not any(checksum):
                return None
            entries = _offsets.scan(checksum, data, _read_entry, _HEADER.size, count)
            at = entries.offsets[-1]
            while at < len(data) - _CHECKSUM_BYTES:
                name, size = _EXTENSION.unpack_from(data, at)
                # Git's format lets a writer drop the extensions that have a capital letter.
                if not name[:1].isupper():
                    return None
                at += _EXTENSION.size + size
        except (FileNotFoundError, IndexError, ValueError, struct.error):
            return None
        return cls(version, entries, modified_ns) if at == len(data) - _CHECKSUM_BYTES else None

    def excerpt(self, paths: Iterable[str]) -> "IndexFile":
        """The entries at, above and below these paths, with the files that hold git's rules."""
        prefixes = set()
        for path in paths:
            folders = list(folders_above(path))
            rules = (posixpath.join(up, name) for up in ("", *folders) for name in _RULE_FILES)
            prefixes |= {f"{path}/", *(f"{each}\0" for each in (path, *folders, *rules))}
        found = (self.entries.starting_with(os.fsencode(prefix)) for prefix in prefixes)
        empty = SortedRecords.scan(bytes(_HEADER.size), _read_entry, _HEADER.size)
        entries = empty.edited({key: entry for each in found for key, entry in each})
        return IndexFile(self.version, entries, self.modified_ns)

    def replacing(self, excerpt: "IndexFile", edited: "IndexFile") -> "IndexFile":
        changes: dict[bytes, bytes | None] = {
            key: None for key, _ in excerpt.entries.starting_with(b"")
        }
        changes.update(edited.entries.starting_with(b""))
        version = max(self.version, edited.version)
        return IndexFile(version, self.entries.edited(changes), self.modified_ns)

    def write(self, file: Path) -> None:
        header = _HEADER.pack(b"DIRC", self.version, self.entries.count)
        body = memoryview(self.entries.data)[_HEADER.size : self.entries.offsets[-1]]
        checksum = hashlib.sha1(header, usedforsecurity=False)
        file.unlink(missing_ok=True)  # It may be mapped, and so must not be truncated.
        with file.open("wb") as stream, ThreadPoolExecutor(1) as pool:
            if len(body) < _LARGE_BYTES:
                checksum.update(body)
                stream.writelines((header, body))
            else:
                # Hashing takes as long as writing and flushing, so they are done side by side.
                hashing = pool.submit(checksum.update, body)
                stream.writelines((header, body))
                os.fsync(stream.fileno())
                hashing.result()
            stream.write(checksum.digest())
        os.utime(file, ns=(self.modified_ns, self.modified_ns))
        _offsets.remember(checksum.digest(), self.entries)


class IndexEntry(NamedTuple):
    file: GitFile
    is_held: bool
    """Whether it has the `skip-worktree` flag: it is committed but, on purpose, not checked out."""


def index_entries(git: Git) -> dict[str, IndexEntry]:
    """The entries of git's index, by path. Reading the file saves starting a process."""
    entries = {}
    if index := git.index_file and IndexFile.read(git.index_file):
        for key, entry in index.entries.starting_with(b""):
            mode, blob, flags, more_flags = _FIELDS.unpack_from(entry)
            is_held = bool(flags & _EXTENDED and more_flags & _SKIP_WORKTREE)
            file = GitFile(mode, ObjectID(hexlify(blob)))
            entries[os.fsdecode(key[:-2])] = IndexEntry(file, is_held)
        return entries
    for line in split(git("ls-files", "-z", "-t", "--stage")):
        fields, _, path = line.partition("\t")
        tag, mode, blob, _ = fields.split()
        entries[path] = IndexEntry(GitFile(int(mode, 8), ObjectID(blob.encode())), tag == "S")
    return entries


def _read_entry(data: Data, at: int) -> tuple[bytes, int]:
    """An entry sorts by its path, then its merge stage. It is padded to a multiple of 8 bytes."""
    flags = data[at + _FLAGS_AT]
    start = at + _FLAGS_AT + (4 if flags & _EXTENDED else 2)
    end = data.find(b"\0", start)
    if end < 0:
        raise ValueError("the index is cut short")
    return b"%b\0%c" % (data[start:end], flags & _STAGE), at + (end - at + 8 & ~7)
