"""Commits as flat maps from paths to files: listing, comparing and merging them."""

from collections.abc import Collection, Mapping
from functools import partial
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from verger.shared.limits import MB
from verger.triage.git.blobs import open_blob
from verger.triage.git.objects import GitFile, GitFiles, ObjectID, blob_id
from verger.triage.git.program import Git, GitError, split
from verger.triage.git.repository import Repository, read_object
from verger.triage.streamed import Streamed

# Short notes share most of their bytes, so at git's own 50% two of them would pass for one.
_RENAMED = "--find-renames=90%"


class Trees:
    """A read-only view of a repository's commits."""

    def __init__(self, repository: Repository) -> None:
        self._objects, self.git = repository.objects, repository.git
        self._drafts: dict[ObjectID, bytes] = {}

    def files(self, revision: ObjectID | None) -> GitFiles:
        files: GitFiles = {}
        for line in split(self.git("ls-tree", "-r", "-z", revision.decode())) if revision else ():
            fields, _, path = line.partition("\t")
            mode, _, blob = fields.split()
            files[path] = GitFile(int(mode, 8), ObjectID(blob.encode()))
        return files

    def moves(self, old: ObjectID, new: ObjectID) -> dict[str, str]:
        """The new path of each file that was renamed."""
        options = ("-r", "-z", "--name-status", "--diff-filter=R", _RENAMED)
        fields = split(self.git("diff-tree", *options, old.decode(), new.decode()))
        return dict(zip(fields[1::3], fields[2::3], strict=True))

    def common_ancestor(self, one: ObjectID, other: ObjectID) -> ObjectID | None:
        found = self.git("merge-base", one.decode(), other.decode(), succeeds=(0, 1))
        return ObjectID(found.strip()) or None

    def descends_from(self, commit: ObjectID, ancestor: ObjectID) -> bool:
        """Whether a commit is that one, or has it in its history."""
        return self.common_ancestor(commit, ancestor) == ancestor

    def sizes(self, files: Collection[GitFile]) -> dict[GitFile, int]:
        stored = [file for file in files if file.blob not in self._drafts]
        asked = b"".join(file.blob + b"\n" for file in stored)
        sizes = self.git("cat-file", "--batch-check=%(objectsize)", input=asked) if stored else b""
        drafts = {file: len(self.read(file)) for file in files if file.blob in self._drafts}
        return dict(zip(stored, map(int, sizes.split()), strict=True)) | drafts

    def streamed(self, file: GitFile, size: int) -> Streamed:
        """A file's content, to be read from git whenever it is needed, and never kept."""
        root, id = self.git.root, file.blob.decode()
        if size > MB:
            return Streamed.of_stream(partial(open_blob, root, id), git_blob=id)
        return Streamed.of_stream(lambda: BytesIO(read_object(root, file.blob)), git_blob=id)

    def read(self, file: GitFile) -> bytes:
        draft = self._drafts.get(file.blob)
        return self._objects.read(file.blob) if draft is None else draft

    def draft(self, content: bytes, mode: int) -> GitFile:
        """A new file that `read` can read. It stays in memory until its blob is added."""
        file = GitFile(mode, blob_id(content))
        self._drafts[file.blob] = content
        return file

    def drafts(self) -> list[bytes]:
        return list(self._drafts.values())


def write_tree(
    repository: Repository, commit: ObjectID, changes: Mapping[str, GitFile | None]
) -> ObjectID:
    """Add the tree of a commit with these changes made. Git checks that it allows each path."""
    with repository.editing_index(keep=False) as git:
        git("read-tree", commit.decode())
        git.set_entries(changes)
        wanted = {path for path, file in changes.items() if file}
        # Git skips, with a mere warning, a path that it would never check out.
        if refused := wanted - set(split(git("ls-files", "-z"))):
            raise GitError(f"Git itself forbids the path {min(refused)!r}. Remove that file.")
        return ObjectID(git("write-tree").strip())


def merge_lines(git: Git, base: str, one: str, other: str) -> str | None:
    """A text with both sides' edits of `base`, or None if they touch the same lines."""
    with TemporaryDirectory(prefix="verger-merge-") as folder:
        files = [Path(folder, name) for name in ("one", "base", "other")]
        for file, text in zip(files, (one, base, other), strict=True):
            file.write_bytes(text.encode())
        try:
            return git("merge-file", "--stdout", "--quiet", *map(str, files)).decode()
        except GitError:
            return None


def changed(old: GitFiles, new: GitFiles) -> dict[str, GitFile | None]:
    """What `new` holds at each path where the two differ."""
    return {path: new.get(path) for path in sorted({path for path, _ in old.items() ^ new.items()})}
