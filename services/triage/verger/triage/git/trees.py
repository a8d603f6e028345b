"""Commits as flat maps from paths to blobs: reading them, comparing them, and making new ones."""

import stat
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from dulwich.objects import Blob, ObjectID

from verger.shared.paths import printable
from verger.triage.git.program import GitError, joined, split
from verger.triage.git.repository import Repository

# Short notes share most of their bytes, so at git's own 50% two of them would pass for one.
_RENAMED = "--find-renames=90%"


class File(NamedTuple):
    mode: int
    blob: ObjectID

    @property
    def is_plain(self) -> bool:
        """Neither a symlink nor a submodule."""
        return stat.S_ISREG(self.mode)


Files = dict[str, File]

_ABSENT = File(0, ObjectID(b"0" * 40))


class Trees:
    def __init__(self, repository: Repository) -> None:
        self._repository, self._git = repository, repository.git

    def files(self, revision: ObjectID | None) -> Files:
        files: Files = {}
        for line in split(self._git("ls-tree", "-r", "-z", revision.decode())) if revision else ():
            fields, _, path = line.partition("\t")
            mode, _, blob = fields.split()
            files[path] = File(int(mode, 8), ObjectID(blob.encode()))
        return files

    def moves(self, old: ObjectID, new: ObjectID) -> dict[str, str]:
        """The new path of each file that was renamed."""
        options = ("-r", "-z", "--name-status", "--diff-filter=R", _RENAMED)
        fields = split(self._git("diff-tree", *options, old.decode(), new.decode()))
        return dict(zip(fields[1::3], fields[2::3], strict=True))

    def common_ancestor(self, one: ObjectID, other: ObjectID) -> ObjectID | None:
        found = self._git("merge-base", one.decode(), other.decode(), succeeds=(0, 1))
        return ObjectID(found.strip()) or None

    def sizes(self, files: Iterable[File]) -> int:
        asked = b"".join(file.blob + b"\n" for file in files)
        sizes = self._git("cat-file", "--batch-check=%(objectsize)", input=asked)
        return sum(map(int, sizes.split()))

    def read(self, file: File) -> bytes:
        return self._repository.repo.object_store.get_raw(file.blob)[1]

    def add(self, content: bytes, mode: int) -> File:
        blob = Blob.from_string(content)
        self._repository.repo.object_store.add_object(blob)
        return File(mode, blob.id)

    def write(self, commit: ObjectID, changes: Mapping[str, File | None]) -> ObjectID:
        """The tree of a commit with these changes made."""
        with self._repository.editing_index(keep=False) as env:
            self._git("read-tree", commit.decode(), env=env)
            self._stage(changes, env)
            wanted = {path for path, file in changes.items() if file}
            # Git skips, with a mere warning, a path that it would never check out.
            if refused := wanted - set(split(self._git("ls-files", "-z", env=env))):
                raise GitError(f"Git itself forbids the path {min(refused)!r}. Remove that file.")
            return ObjectID(self._git("write-tree", env=env).strip())

    def advance(
        self, commit: ObjectID, changes: Mapping[str, File | None], held: Iterable[str], why: str
    ) -> None:
        """Bring the index and the branch to a commit whose files, but for `held`, are on disk."""
        repository = self._repository
        with repository.locked():
            with repository.editing_index() as env:
                self._stage(changes, env)
                repository.update_index(env, "--skip-worktree", paths=held)
                self._git("update-index", "-q", "--ignore-submodules", "--refresh", env=env)
            repository.move_branch(commit, why)

    def _stage(self, changes: Mapping[str, File | None], env: dict[str, str]) -> None:
        files = ((path, file or _ABSENT) for path, file in sorted(changes.items()))
        lines = joined(f"{file.mode:o} {file.blob.decode()}\t{path}" for path, file in files)
        self._git("update-index", "-z", "--index-info", input=lines, env=env)


def changed(old: Files, new: Files) -> dict[str, File | None]:
    """What is now at each path that differs."""
    return {path: new.get(path) for path in sorted({path for path, _ in old.items() ^ new.items()})}


def legible(paths: Iterable[str]) -> list[str]:
    return sorted(set(map(printable, paths)))
