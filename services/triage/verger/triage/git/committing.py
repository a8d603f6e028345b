"""Committing some paths of a vault, while all else in its repository stays as it is."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from verger.shared import limits
from verger.shared.paths import folders_above
from verger.triage.git.ignoring import addable, ignored_and_held, ignored_by_held_rules
from verger.triage.git.index_file import index_entries
from verger.triage.git.objects import GitFile, GitFiles, ObjectID
from verger.triage.git.packs import pack_files
from verger.triage.git.program import NeverCommitsError
from verger.triage.git.repository import Repository

_MANY_PATHS = 100
_AS_ON_DISK = ("--add", "--remove", "--replace")


def commit_paths(
    repository: Repository,
    paths: Sequence[str],
    message: str,
    *,
    even_empty: bool,
    author: str | None = None,
) -> str | None:
    """Commit these paths as they are on disk. Returns None if there was nothing to commit.

    The index is written before the branch moves. After a crash between the two, the change is
    merely staged; in the other order, the owner's next commit would revert it.
    """
    # A longer path is listed as skipped. Its folders may be nested too deep to edit their trees.
    paths = [path for path in paths if len(os.fsencode(path)) <= limits.PATH_BYTES]
    paths = _outside_replaced_folders(repository, paths)

    def add_commit(staged: GitFiles) -> ObjectID | None:
        old = repository.objects.tree_of(repository.head)
        tree = repository.objects.add_tree(old, {path: staged.get(path) for path in paths})
        if tree == old and not even_empty:
            return None
        return repository.add_commit(tree, [repository.head], message, author)

    with repository.locked(), ThreadPoolExecutor(1) as pool:
        # In a large vault, the objects and the index each take long to hash and write.
        with _staging(repository, paths) as staged:
            adding = pool.submit(add_commit, staged)
        if (commit := adding.result()) is None:
            return None
        repository.move_branch(commit, message)
    return commit.decode()


def add_pending_commit(repository: Repository) -> ObjectID:
    """Add a commit of all that is pending, for a dry run. No branch moves to it."""
    paths = _outside_replaced_folders(repository, repository.pending())
    if repository.head and not paths:
        return repository.head
    with repository.editing_index(keep=False) as git:
        git("read-tree", repository.objects.tree_of(repository.head).decode())
        git.update_index(*_AS_ON_DISK, paths=paths)
        tree = ObjectID(git("write-tree").strip())
    return repository.add_commit(tree, [repository.head], "pending changes")


def advance_branch(
    repository: Repository,
    commit: ObjectID,
    changes: Mapping[str, GitFile | None],
    held: Iterable[str],
    reason: str,
) -> None:
    """Bring the index and the branch to a commit whose files, but for `held`, are on disk."""
    with repository.locked():
        with repository.editing_index() as git:
            git.set_entries(changes)
            git.update_index("--skip-worktree", paths=held)
            git("update-index", "-q", "--ignore-submodules", "--refresh")
        repository.move_branch(commit, reason)


def refuse_filtered(repository: Repository, paths: Sequence[str]) -> None:
    """Refuse paths that git would pass through a filter program, since Verger runs none.

    A note that git would encrypt would otherwise be committed in the clear.
    """
    with repository.editing_index(paths if len(paths) <= _MANY_PATHS else (), keep=False) as git:
        held = (path for path, entry in index_entries(git).items() if entry.is_held)
        if filtered := git.filtered(paths, held):
            raise _filtered_error(min(filtered))


def lfs_paths(repository: Repository, paths: Collection[str], commit: ObjectID) -> set[str]:
    """Those of a commit's paths that belong to Git LFS. Any other filter is refused."""
    filtered = repository.git.filtered(paths)
    if paths:
        with repository.editing_index(keep=False) as git:
            git("read-tree", commit.decode())
            filtered |= git.filtered(paths, held=[".gitattributes"])  # As the commit has them.
    if others := [path for path, name in filtered.items() if name != "lfs"]:
        raise _filtered_error(min(others))
    return set(filtered)


def _filtered_error(path: str) -> NeverCommitsError:
    return NeverCommitsError(
        f"Git passes '{path}' through a filter program, and Verger runs none. "
        "Commit or merge it by hand."
    )


def _outside_replaced_folders(repository: Repository, paths: Sequence[str]) -> list[str]:
    """Drop paths below a folder that a file has replaced, since staging the file removes them."""
    root = repository.git.root
    above = {folder for path in paths for folder in folders_above(path)}
    replaced = tuple(
        f"{path}/"
        for path in above.intersection(paths)
        if (root / path).is_symlink() or (root / path).is_file()
    )
    return [path for path in paths if not path.startswith(replaced)]


@contextmanager
def _staging(repository: Repository, paths: Sequence[str]) -> Iterator[GitFiles]:
    """Stage the paths that git does not ignore, and give their entries. Leaving saves the index."""
    if not paths:
        yield {}
        return
    many, wanted = len(paths) > _MANY_PATHS, set(paths)
    with repository.editing_index(() if many else paths) as git:
        tracked = index_entries(git)
        held = {path for path, entry in tracked.items() if entry.is_held}
        ignored = ignored_and_held(git) if held & wanted else set()
        ignored |= ignored_by_held_rules(git, held, wanted)
        unignored = sorted(
            (wanted & tracked.keys() | addable(git, wanted - tracked.keys())) - ignored
        )
        if many:
            pack_files(git, unignored)
        if released := held.intersection(unignored):
            git.update_index("--no-skip-worktree", paths=released)
        git.update_index(*_AS_ON_DISK, paths=unignored)
        yield {path: entry.file for path, entry in index_entries(git).items() if path in wanted}
