"""Committing some paths of a vault, and leaving all else in its repository as it is."""

import os
import re
import shutil
import stat
import time
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from dulwich.errors import FileFormatException, NotGitRepository, NotTreeError
from dulwich.file import FileLocked
from dulwich.object_store import commit_tree_changes
from dulwich.objects import Commit, ObjectID, Tree
from dulwich.refs import HEADREF
from dulwich.repo import Repo, UnsupportedExtension, UnsupportedVersion

from verger.shared.paths import folders_above, is_excluded
from verger.shared.state_files import fsync_path
from verger.triage.git import locks
from verger.triage.git.ignoring import ignored_and_held, ignored_by_held_rules, rule_files
from verger.triage.git.packs import pack_files
from verger.triage.git.program import Git, GitError, joined, split

_MANY_PATHS = 100
_AS_ON_DISK = ("--add", "--remove", "--replace")
_GIT_FILES = (".gitignore", ".gitattributes")
_UNMERGED = ("AA", "AU", "DD", "DU", "UA", "UD", "UU")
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
)

Staged = dict[str, tuple[int, ObjectID]]


class NeverCommitsError(GitError):
    """Waiting will not help, so the commit is not made up later."""


class Repository:
    def __init__(self, root: Path, repo: Repo) -> None:
        self._root, self.repo, self.git = root, repo, Git(root)
        self._control = Path(repo.controldir())
        repo.object_store.fsync_object_files = True
        repo.object_store.loose_compression_level = zlib.Z_BEST_SPEED  # as git's own default
        names, self.head = repo.refs.follow(HEADREF)
        self.branch = names[-1]

    def pending(self) -> list[str]:
        """What differs from the last commit, outside dot-directories and .gitignore."""
        status = self.git(
            "status", "--porcelain", "-z", "-uall", "--no-renames", "--ignore-submodules=all"
        )
        lines = split(status)
        if conflict := next((line for line in lines if line[:2] in _UNMERGED), None):
            raise GitError(f"Git has an unresolved conflict in '{conflict[3:]}'. Resolve it.")
        paths = [path for line in lines if _belongs(path := line[3:])]
        # Status passes over a link that was held back, even once a file has taken its place.
        held = self.held_back()
        links = (path for path, mode in held.items() if stat.S_ISLNK(mode))
        paths += (path for path in links if _belongs(path) and is_plain_file(self._root / path))
        ignored = ignored_by_held_rules(self.git, held, paths)
        return sorted(set(paths) - ignored - self.git.filtered(paths))

    def held_back(self) -> dict[str, int]:
        """The modes of the paths that are committed but, on purpose, not checked out."""
        listed = self.git("ls-files", "-z", "-t", "--stage")
        found = re.findall(rb"\0S (\d+)[^\t]*\t([^\0]*)", b"\0" + listed)
        return {os.fsdecode(path): int(mode, 8) for mode, path in found}

    def refuse_filtered(self, paths: Sequence[str], arriving: ObjectID | None = None) -> None:
        """Without its filter, a note that git would encrypt would be committed in the clear.

        The attributes of a commit that is arriving count too.
        """
        filtered = self.git.filtered(paths)
        if arriving and self.git.filters:
            with self.editing_index(keep=False) as env:
                self.git("read-tree", arriving.decode(), env=env)
                filtered |= self.git.filtered(paths, "--cached", env=env)
        if filtered:
            raise NeverCommitsError(
                f"Git passes '{min(filtered)}' through a filter program, and Verger runs none. "
                "Commit or merge it by hand."
            )

    def head_if(self, message: str, *, since: float) -> str | None:
        """The last commit, if it has this message and is no older than the time."""
        last = self.head and self.repo[self.head]
        if isinstance(last, Commit) and last.commit_time >= int(since):
            return last.id.decode() if last.message == f"{message}\n".encode() else None
        return None

    def commit(self, paths: Sequence[str], message: str, *, even_empty: bool) -> str | None:
        """Commit these paths as they are on disk. Returns None if no commit was called for.

        The index is written before the branch moves. After a crash between the two, the change is
        merely staged; in the other order, the owner's next commit would revert it.
        """
        paths = self._reachable(paths)
        with self.locked():
            old = self._tree()
            tree = self._changed(old, paths, self._stage(paths))
            if tree == old and not even_empty:
                return None
            commit = self.add_commit(tree, [self.head] if self.head else [], message)
            self.move_branch(commit, message)
        return commit.decode()

    def refuse_unfinished(self) -> None:
        """Raise GitError saying what git is in the middle of."""
        for marker, activity in _UNFINISHED.items():
            if (self._control / marker).exists():
                raise GitError(f"A git {activity} is in progress. Finish it or abort it.")
        if self.branch == HEADREF:
            raise GitError("Git's HEAD is detached. Check out a branch.")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the index."""
        self.refuse_unfinished()
        branch_lock = Path(f"{self._branch_file()}.lock")
        with locks.index_lock(self._control, Path(self.repo.commondir()), branch_lock):
            yield

    def foresee_pending(self) -> ObjectID:
        """A commit of all that is pending, to which no branch moves."""
        paths = self._reachable(self.pending())
        if self.head and not paths:
            return self.head
        with self.editing_index(keep=False) as env:
            self.git("read-tree", self._tree().decode(), env=env)
            self.update_index(env, *_AS_ON_DISK, paths=paths)
            tree = ObjectID(self.git("write-tree", env=env).strip())
        return self.add_commit(tree, [self.head] if self.head else [], "pending changes")

    def update_index(self, env: dict[str, str], *options: str, paths: Iterable[str]) -> None:
        self.git("update-index", *options, "-z", "--stdin", input=joined(paths), env=env)

    @contextmanager
    def editing_index(self, *, keep: bool = True) -> Iterator[dict[str, str]]:
        """The environment in which git edits a copy of the index. Keep it only inside `locked`."""
        index = self._control / "index"
        draft = self._control / f"{locks.SCRATCH}{os.urandom(6).hex()}"
        try:
            with suppress(FileNotFoundError):
                shutil.copy2(index, draft)
            yield {"GIT_INDEX_FILE": str(draft)}
            if keep and draft.exists():
                fsync_path(draft)
                draft.replace(index)
        finally:
            draft.unlink(missing_ok=True)

    def add_commit(self, tree: ObjectID, parents: Sequence[ObjectID], message: str) -> ObjectID:
        now, commit = int(time.time()), Commit()
        commit.tree, commit.parents, commit.message = tree, list(parents), f"{message}\n".encode()
        commit.author = commit.committer = self._identity()
        commit.author_time = commit.commit_time = now
        commit.author_timezone = commit.commit_timezone = time.localtime(now).tm_gmtoff
        self.repo.object_store.add_object(commit)
        return commit.id

    def move_branch(self, commit: ObjectID, message: str) -> None:
        """Inside `locked`, and only if nobody else has moved it since the repository was opened."""
        refs, who, why = self.repo.refs, self._identity(), message.partition("\n")[0].encode()
        if self.head:
            moved = refs.set_if_equals(self.branch, self.head, commit, committer=who, message=why)
        else:
            moved = refs.add_if_new(self.branch, commit, committer=who, message=why)
        if not moved:
            raise GitError("Another git command moved the branch at the same moment.")
        fsync_path(self._branch_file().parent)
        self.head = commit

    def _reachable(self, paths: Sequence[str]) -> list[str]:
        """Where a file has replaced a folder, staging the file removes all that was under it."""
        above = {folder for path in paths for folder in folders_above(path)}
        replaced = tuple(
            f"{path}/"
            for path in above.intersection(paths)
            if (self._root / path).is_symlink() or (self._root / path).is_file()
        )
        return [path for path in paths if not path.startswith(replaced)]

    def _stage(self, paths: Sequence[str]) -> Staged:
        """Update the index for the paths that git does not ignore, and return their entries."""
        if not paths:
            return {}
        many, wanted = len(paths) > _MANY_PATHS, set(paths)
        # Git matches each path against each file, so with many it is quicker to list them all.
        scope = ("-z", "--", *(() if many else {*paths, *rule_files(paths)}))
        listing = self.git("ls-files", "-t", "--cached", "--others", "--exclude-standard", *scope)
        tags = {line[2:]: line[0] for line in split(listing)}
        held = {path for path, tag in tags.items() if tag == "S"}
        private = ignored_and_held(self.git) if held & wanted else set()
        private |= ignored_by_held_rules(self.git, held, wanted)
        unignored = sorted((wanted & tags.keys()) - private)
        if many:
            pack_files(self.git, (self._root / path for path in unignored))
        with self.editing_index() as env:
            if released := held.intersection(unignored):
                self.update_index(env, "--no-skip-worktree", paths=released)
            self.update_index(env, *_AS_ON_DISK, paths=unignored)
        staged: Staged = {}
        for line in split(self.git("ls-files", "--stage", *scope)):
            fields, _, path = line.partition("\t")
            if path in wanted:
                mode, blob, _ = fields.split()
                staged[path] = (int(mode, 8), ObjectID(blob.encode()))
        return staged

    def _changed(self, old: ObjectID, paths: Sequence[str], staged: Staged) -> ObjectID:
        store = self.repo.object_store
        removed = [os.fsencode(path) for path in paths if path not in staged]
        changes: list[tuple[bytes, int | None, ObjectID | None]] = [
            *((path, None, None) for path in self._present(old, removed)),
            *((os.fsencode(path), mode, blob) for path, (mode, blob) in staged.items()),
        ]
        return commit_tree_changes(store, old, changes) if changes else old

    def _present(self, tree: ObjectID, paths: list[bytes]) -> Iterator[bytes]:
        """The paths that a tree holds, reading each folder's tree once."""
        folder = self.repo[tree] if paths else None
        if isinstance(folder, Tree):
            below: dict[bytes, list[bytes]] = {}
            for name, slash, rest in (path.partition(b"/") for path in paths):
                if name in folder and slash:
                    below.setdefault(name, []).append(rest)
                elif name in folder:
                    yield name
            for name, rests in below.items():
                yield from (name + b"/" + rest for rest in self._present(folder[name][1], rests))

    def _tree(self) -> ObjectID:
        last = self.head and self.repo[self.head]
        if isinstance(last, Commit):
            return ObjectID(last.tree)
        self.repo.object_store.add_object(empty := Tree())
        return empty.id

    def _identity(self) -> bytes:
        name, email = (
            re.sub(r"[<>\n]", "", self.git.config.get(key, "")).strip() or default
            for key, default in (("user.name", "Verger"), ("user.email", "verger@localhost"))
        )
        return os.fsencode(f"{name} <{email}>")

    def _branch_file(self) -> Path:
        return Path(self.repo.commondir()) / os.fsdecode(self.branch)


@contextmanager
def open_repository(root: Path) -> Iterator[Repository]:
    """The repository at the top of a vault. Whatever fails inside is raised as GitError."""
    if not (root / ".git").exists():
        raise NeverCommitsError(
            nested_warning(root) or "The vault has no git repository. Run `git init` in its folder."
        )
    try:
        with Repo(root) as repo:
            # dulwich would write SHA-1 trees into the one, and unlocked tables into the other.
            repository = Repository(root, repo)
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


def start_repository(root: Path) -> None:
    Repo.init(root, default_branch=b"main").close()


def release_own_locks(root: Path) -> None:
    # What cannot be released shows as the reason for the next commit's failure.
    with suppress(OSError, *_UNREADABLE), Repo(root) as repo:
        locks.release(Path(repo.controldir()), Path(repo.commondir()))


def is_plain_file(file: Path) -> bool:
    return file.is_file() and not file.is_symlink()


def _belongs(path: str) -> bool:
    """A repository inside the vault is listed as a folder, with a slash at its end."""
    *folders, name = path.split("/")
    visible = name in _GIT_FILES or (name != "" and not is_excluded(name))
    return visible and not any(map(is_excluded, folders))
