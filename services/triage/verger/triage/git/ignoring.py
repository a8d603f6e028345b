"""Which of a folder's files git keeps out of its commits, or commits only through a filter."""

import os
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from dulwich.repo import Repo

from verger.shared.paths import folders_above
from verger.triage.git.program import Git, joined, split

GITIGNORE = ".gitignore"


def ignored_and_held(git: Git) -> set[str]:
    """The ignored paths at which a remote's file is committed, but not checked out."""
    listed = git("ls-files", "-z", "-t", "--cached", "--ignored", "--exclude-standard")
    return {line[2:] for line in split(listed) if line[0] == "S"}


def ignored_by_held_rules(git: Git, held: Iterable[str], paths: Iterable[str]) -> set[str]:
    """The paths that an incoming .gitignore ignores. Git skips it if the folder has its own."""
    if not any(path.rpartition("/")[2] == GITIGNORE for path in held):
        return set()
    with TemporaryDirectory(prefix="verger-ignoring-") as empty:
        return _check_ignore(git, paths, GIT_WORK_TREE=empty)


def addable(git: Git, paths: Collection[str]) -> set[str]:
    """Those of these untracked paths that `git add` would take. No folder is listed for it."""
    parents = {path.rpartition("/")[0] for path in paths}
    closed = tuple(
        f"{folder}/"
        for folder in parents.union(*map(folders_above, parents)) - {""}
        if (git.root / folder).is_symlink() or os.path.lexists(git.root / folder / ".git")
    )
    root = os.fspath(git.root)
    files = {
        path for path in paths if not path.startswith(closed) and _is_file_or_link(f"{root}/{path}")
    }
    return files - _check_ignore(git, files, "--no-index") if files else files


def kept_out(root: Path, files: Collection[str]) -> set[str]:
    """Those of these existing files whose bytes no commit would hold as they are."""
    with _git_of(root) as git:
        listed = split(git("ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard"))
        held = [line[2:] for line in listed if line[0] == "S"]
        ignored = ignored_and_held(git) | ignored_by_held_rules(git, held, files)
        # On macOS, git and the disk spell accents in different forms.
        taken = {_nfc(path) for path in {line[2:] for line in listed} - ignored}
        filtered = git.filtered(files, held)
        return {path for path in files if _nfc(path) not in taken or path in filtered}


def would_keep_out(root: Path, paths: Collection[str]) -> set[str]:
    """The same, for paths at which files are about to be written."""
    # Git gives up at a path that passes through a symlink.
    paths = [p for p in paths if not any((root / up).is_symlink() for up in folders_above(p))]
    if not (paths and root.is_dir()):
        return set()
    with _git_of(root) as git:
        committed = set(split(git("ls-files", "-z"))) - ignored_and_held(git)
        return (_check_ignore(git, paths, "--no-index") - committed) | git.filtered(paths).keys()


def _check_ignore(git: Git, paths: Iterable[str], *options: str, **env: str) -> set[str]:
    # This command takes no literal paths, and `./` keeps a leading colon from being magic.
    asked, env["GIT_LITERAL_PATHSPECS"] = joined(f"./{path}" for path in paths), "0"
    found = git("check-ignore", *options, "-z", "--stdin", input=asked, env=env, succeeds=(0, 1))
    return {path[2:] for path in split(found)}


@contextmanager
def _git_of(root: Path) -> Iterator[Git]:
    """Git for a folder. Without a repository, a temporary one reads the folder's .gitignore."""
    if os.path.lexists(root / ".git"):
        yield Git(root)
        return
    with TemporaryDirectory(prefix="verger-ignoring-") as folder:
        Repo.init(folder).close()
        yield Git(root, Path(folder, ".git"))


def _is_file_or_link(file: str) -> bool:
    return os.path.isfile(file) or os.path.islink(file)


def _nfc(path: str) -> str:
    return unicodedata.normalize("NFC", path)
