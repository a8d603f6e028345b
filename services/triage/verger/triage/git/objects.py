"""Reading and adding git objects. Adding one changes no branch, no index and no file."""

import os
import stat
import time
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from dulwich.object_store import DiskObjectStore
from dulwich.objects import Blob, Commit, ObjectID, ShaFile, Tree

from verger.triage.git.sorted_records import Data, RecentOffsets

__all__ = ["NO_OBJECT", "GitFile", "GitFiles", "ObjectID", "Objects", "blob_id"]

NO_OBJECT = ObjectID(b"0" * 40)

_EMPTY_TREE = Tree().id
_FOLDER_MODE = b"40000"
_ID_BYTES = 20
_LARGEST_COMPRESSED_TREE = 64 * 1024
"""A tree is mostly hashes, so compressing a large one takes long and saves little."""

_offsets = RecentOffsets()


class GitFile(NamedTuple):
    """What a commit holds at one path."""

    mode: int
    blob: ObjectID

    @property
    def is_plain(self) -> bool:
        """Whether it is neither a symlink nor a submodule."""
        return stat.S_ISREG(self.mode)


GitFiles = dict[str, GitFile]


def blob_id(content: bytes) -> ObjectID:
    """The id that git gives this content."""
    return Blob.from_string(content).id


class _UnparsedTree(Blob):
    """A tree that dulwich stores as it is, without decoding each entry."""

    type_name, type_num = Tree.type_name, Tree.type_num

    def get_id(self, object_format: object = None) -> ObjectID:
        """The id, which dulwich would hash anew. Verger commits only to SHA-1 repositories."""
        return self.id


class Objects:
    """A repository's object store."""

    def __init__(self, store: DiskObjectStore) -> None:
        store.fsync_object_files = True
        self._store = store

    def __contains__(self, id: ObjectID) -> bool:
        return id in self._store

    def read(self, id: ObjectID) -> bytes:
        return self._store.get_raw(id)[1]

    def has_message(self, id: ObjectID, message: str, *, since: float) -> bool:
        """Whether a commit has this message and is no older than the time."""
        commit = self._store[id]
        is_recent = isinstance(commit, Commit) and commit.commit_time >= int(since)
        return is_recent and commit.as_raw_string().endswith(f"\n\n{message}\n".encode())

    def tree_of(self, id: ObjectID | None) -> ObjectID:
        """A commit's tree. With no commit, the empty tree, which is added."""
        commit = id and self._store[id]
        if isinstance(commit, Commit):
            return ObjectID(commit.tree)
        self._add(empty := Tree())
        return empty.id

    def add_blob(self, content: bytes) -> None:
        self._add(Blob.from_string(content))

    def add_tree(self, old: ObjectID, changes: Mapping[str, GitFile | None]) -> ObjectID:
        """Add the tree that `old` becomes with these changes. None removes a path."""
        return self._edit_tree(old, {os.fsencode(path): file for path, file in changes.items()})

    def add_commit(
        self,
        tree: ObjectID,
        parents: Sequence[ObjectID],
        message: str,
        author: bytes,
        committer: bytes,
    ) -> ObjectID:
        now, commit = int(time.time()), Commit()
        commit.tree, commit.parents, commit.message = tree, list(parents), f"{message}\n".encode()
        commit.author, commit.committer = author, committer
        commit.author_time = commit.commit_time = now
        commit.author_timezone = commit.commit_timezone = time.localtime(now).tm_gmtoff
        self._add(commit)
        return commit.id

    def _edit_tree(self, old: ObjectID, changes: Mapping[bytes, GitFile | None]) -> ObjectID:
        entries = _offsets.scan(old, self._read_tree(old), _read_tree_entry)
        edits: dict[bytes, bytes | None] = {}
        below: dict[bytes, dict[bytes, GitFile | None]] = {}
        for path, file in changes.items():
            name, slash, rest = path.partition(b"/")
            if slash:
                below.setdefault(name, {})[rest] = file
            else:
                edits[name] = file and _tree_entry(b"%o" % file.mode, name, file.blob)
        for name, inner in below.items():
            entry = entries.get(name + b"/")
            folder = ObjectID(entry[-_ID_BYTES:].hex().encode()) if entry else _EMPTY_TREE
            folder = self._edit_tree(folder, inner)
            edits[name + b"/"] = (
                None if folder == _EMPTY_TREE else _tree_entry(_FOLDER_MODE, name, folder)
            )
        # A file replaces the folder of its name, and a folder the file.
        for key in [key for key, entry in edits.items() if entry]:
            edits.setdefault(key[:-1] if key.endswith(b"/") else key + b"/", None)
        entries = entries.edited(edits)
        tree = _UnparsedTree.from_string(bytes(entries.data))
        self._add(tree, compress=len(entries.data) <= _LARGEST_COMPRESSED_TREE)
        _offsets.remember(tree.id, entries)
        return tree.id

    def _read_tree(self, id: ObjectID) -> bytes:
        """Read a loose tree directly, since dulwich would decode each entry."""
        try:
            loose = Path(self._store.path, id[:2].decode(), id[2:].decode()).read_bytes()
        except FileNotFoundError:
            return b"" if id == _EMPTY_TREE else self.read(id)
        return zlib.decompress(loose).partition(b"\0")[2]

    def _add(self, object: ShaFile, *, compress: bool = True) -> None:
        self._store.loose_compression_level = (
            zlib.Z_BEST_SPEED if compress else zlib.Z_NO_COMPRESSION
        )
        self._store.add_object(object)


def _tree_entry(mode: bytes, name: bytes, id: ObjectID) -> bytes:
    return b"%b %b\0%b" % (mode, name, bytes.fromhex(id.decode()))


def _read_tree_entry(data: Data, at: int) -> tuple[bytes, int]:
    """An entry sorts by its name, with a slash after a folder's."""
    end = data.find(b"\0", at)
    if end < 0:
        raise ValueError("a tree is cut short")
    mode, _, name = data[at:end].partition(b" ")
    return name + b"/" if mode.endswith(_FOLDER_MODE) else name, end + 1 + _ID_BYTES
