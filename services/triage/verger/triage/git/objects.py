"""Reading and adding git objects. Adding one changes no branch, no index and no file."""

import os
import stat
import time
import zlib
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from dulwich.object_store import DiskObjectStore, commit_tree_changes
from dulwich.objects import Blob, Commit, ObjectID, Tree

__all__ = ["NO_OBJECT", "GitFile", "GitFiles", "ObjectID", "Objects", "blob_id"]

NO_OBJECT = ObjectID(b"0" * 40)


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


class Objects:
    """A repository's object store."""

    def __init__(self, store: DiskObjectStore) -> None:
        store.fsync_object_files = True
        store.loose_compression_level = zlib.Z_BEST_SPEED  # as git's own default
        self._store = store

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
        self._store.add_object(empty := Tree())
        return empty.id

    def add_blob(self, content: bytes) -> None:
        self._store.add_object(Blob.from_string(content))

    def add_tree(self, old: ObjectID, changes: Mapping[str, GitFile | None]) -> ObjectID:
        """Add the tree that `old` becomes with these changes. None removes a path."""
        removed = [os.fsencode(path) for path, file in changes.items() if file is None]
        edits: list[tuple[bytes, int | None, ObjectID | None]] = [
            *((path, None, None) for path in self._present(old, removed)),
            *((os.fsencode(path), *file) for path, file in changes.items() if file),
        ]
        return commit_tree_changes(self._store, old, edits) if edits else old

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
        self._store.add_object(commit)
        return commit.id

    def _present(self, tree: ObjectID, paths: list[bytes]) -> Iterator[bytes]:
        """Those of the paths that a tree holds, reading each folder's tree once."""
        folder = self._store[tree] if paths else None
        if isinstance(folder, Tree):
            below: dict[bytes, list[bytes]] = {}
            for name, slash, rest in (path.partition(b"/") for path in paths):
                if name in folder and slash:
                    below.setdefault(name, []).append(rest)
                elif name in folder:
                    yield name
            for name, rests in below.items():
                yield from (name + b"/" + rest for rest in self._present(folder[name][1], rests))
