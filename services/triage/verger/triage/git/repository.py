"""Opening a vault's repository, locking it, and moving its branch."""

import os
import re
import shutil
import zlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from dulwich.errors import FileFormatException, NotGitRepository, NotTreeError
from dulwich.file import FileLocked
from dulwich.refs import HEADREF, Ref, check_ref_format
from dulwich.repo import Repo, UnsupportedExtension, UnsupportedVersion

from verger.shared.access import SERVER
from verger.shared.state_files import fsync_path, save_bytes
from verger.triage.git import locks
from verger.triage.git.index_file import IndexFile
from verger.triage.git.objects import ObjectID, Objects
from verger.triage.git.program import Git, GitError, NeverCommitsError
from verger.triage.git.status import pending_paths

_NAME, _EMAIL = "Verger", "verger@localhost"
_OWNER = "owner"
_NEED_WHOLE_INDEX = ("core.ignorecase", "core.splitindex", "index.skiphash", "feature.manyfiles")
_UNFINISHED = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}
_UNREADABLE = (
    FileFormatException,
    FileLocked,
    KeyError,
    NotGitRepository,
    NotTreeError,
    UnsupportedExtension,
    UnsupportedVersion,
    ValueError,
    zlib.error,
)


class Repository:
    """An open repository. `head` is its last commit, and `branch` the full name of its branch."""

    def __init__(self, git: Git, repo: Repo) -> None:
        self.git, self.objects, self._refs = git, Objects(repo.object_store), repo.refs
        self._control = Path(repo.controldir())
        self.common_dir = Path(repo.commondir())
        """The folder of its objects and branches, which linked worktrees share."""
        names, self.head = repo.refs.follow(HEADREF)
        self.branch = names[-1]

    def pending(self) -> list[str]:
        """The paths that differ from the last commit, outside dot-directories and .gitignore."""
        return pending_paths(self.git)

    def head_if(self, message: str, *, since: float) -> str | None:
        """The last commit, if it has this message and is no older than the time."""
        found = self.head and self.objects.has_message(self.head, message, since=since)
        return self.head.decode() if self.head and found else None

    def refuse_unfinished(self) -> None:
        """Raise GitError if git is in the middle of a merge or the like, or on no branch."""
        for marker, activity in _UNFINISHED.items():
            if (self._control / marker).exists():
                raise GitError(f"A git {activity} is in progress. Finish it or abort it.")
        if self.branch == HEADREF:
            raise GitError("Git's HEAD is detached. Check out a branch.")

    def refuse_blocked(self) -> None:
        """Raise the GitError that a commit would meet now, without writing anything."""
        locks.refuse_locked(self._control, self._branch_lock())
        self.refuse_unfinished()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other git commands from committing."""
        self.refuse_unfinished()
        with locks.index_lock(self._control, self.common_dir, self._branch_lock()):
            yield

    @contextmanager
    def editing_index(self, paths: Collection[str] = (), *, keep: bool = True) -> Iterator[Git]:
        """Give a git that edits a copy of the index. Keep the copy only inside `locked`.

        Given `paths`, git may see only the entries that bear on those, which is much faster.
        """
        index = self._control / "index"
        draft = self._control / f"{locks.SCRATCH}{os.urandom(6).hex()}"
        is_plain = all(self.git.config.get(name, "false") == "false" for name in _NEED_WHOLE_INDEX)
        whole = IndexFile.read(index) if paths and is_plain else None
        try:
            if excerpt := whole and whole.excerpt(paths):
                excerpt.write(draft)
            else:
                with suppress(FileNotFoundError):
                    shutil.copy2(index, draft)
            yield self.git.with_index(draft)
            if keep and whole and excerpt:
                if not (edited := IndexFile.read(draft)):
                    raise GitError("Git wrote an index that Verger cannot read. Run `git fsck`.")
                whole.replacing(excerpt, edited).write(draft)
            if keep and draft.exists():
                fsync_path(draft)
                draft.replace(index)
        finally:
            draft.unlink(missing_ok=True)

    def add_commit(
        self,
        tree: ObjectID,
        parents: Iterable[ObjectID | None],
        message: str,
        author: str | None = None,
    ) -> ObjectID:
        """Add a commit object. `author` is the name of whoever decided it, if anyone did."""
        identities = self._identity(author), self._identity()
        return self.objects.add_commit(tree, list(filter(None, parents)), message, *identities)

    def move_branch(self, commit: ObjectID, message: str) -> None:
        """Point the branch at a commit, unless someone else has moved it. Use inside `locked`."""
        refs, who, why = self._refs, self._identity(), message.partition("\n")[0].encode()
        if self.head:
            moved = refs.set_if_equals(self.branch, self.head, commit, committer=who, message=why)
        else:
            moved = refs.add_if_new(self.branch, commit, committer=who, message=why)
        if not moved:
            raise GitError("Another git command moved the branch at the same moment.")
        fsync_path(self._branch_lock().parent)
        self.head = commit

    def bookmark(self, name: str) -> ObjectID | None:
        """A commit that Verger noted earlier, if git still has it. A bookmark keeps none alive."""
        with suppress(FileNotFoundError):
            commit = ObjectID((self.common_dir / f"verger-synced-{name}").read_bytes())
            return commit if commit in self.objects else None
        return None

    def set_bookmark(self, name: str, commit: ObjectID) -> None:
        if self.bookmark(name) != commit:
            save_bytes(self.common_dir / f"verger-synced-{name}", commit)

    def _identity(self, actor: str | None = None) -> bytes:
        """`Name <email>` of an actor, or of the committer. Git's `user.name` is the owner's."""
        actor = None if actor == SERVER.name else actor
        config = self.git.config if actor in (None, _OWNER) else {}
        name, email = (
            re.sub(r"[<>\n]", "", config.get(key) or default).strip() or _NAME
            for key, default in (("user.name", actor or _NAME), ("user.email", _EMAIL))
        )
        return os.fsencode(f"{name} <{email}>")

    def _branch_lock(self) -> Path:
        return self.common_dir / f"{os.fsdecode(self.branch)}.lock"


@contextmanager
def open_repository(root: Path) -> Iterator[Repository]:
    """Open the repository at the top of a vault. Whatever fails inside is raised as GitError."""
    if not (root / ".git").exists():
        raise NeverCommitsError(
            nested_warning(root) or "The vault has no git repository. Run `git init` in its folder."
        )
    try:
        with Repo(root) as repo:
            # dulwich would write SHA-1 trees into the one, and unlocked tables into the other.
            repository = Repository(Git(root), repo)
            extensions = ("extensions.objectformat", "extensions.refstorage")
            if unusual := {"sha256", "reftable"} & set(map(repository.git.config.get, extensions)):
                raise NeverCommitsError(f"Verger cannot commit to a {unusual.pop()} repository.")
            yield repository
    except OSError as error:
        raise GitError(f"The repository cannot be written ({error.strerror}).") from error
    except _UNREADABLE as error:
        raise GitError(f"The repository is unusable ({error!r}). Run `git fsck`.") from error


def nested_warning(root: Path) -> str | None:
    """Why a vault that lies inside another repository gets no commits."""
    top = next((folder for folder in root.parents if (folder / ".git").exists()), None)
    if top is None:
        return None
    return (
        f"vault is inside the repository at {top}; "
        "triage commits are disabled unless the vault root is a repository toplevel"
    )


def read_object(root: Path, id: ObjectID) -> bytes:
    with Repo(root) as repo:
        return repo.object_store.get_raw(id)[1]


def start_repository(root: Path) -> None:
    Repo.init(root, default_branch=b"main").close()


def release_own_locks(root: Path) -> None:
    """Remove the locks that a crash left. One that stays shows in the next commit's error."""
    with suppress(OSError, *_UNREADABLE), Repo(root) as repo:
        locks.release(Path(repo.controldir()), Path(repo.commondir()))


def is_branch_name(name: str) -> bool:
    return check_ref_format(Ref(f"refs/heads/{name}".encode()))
