"""How a vault's folder differs from its last commit. Nothing here writes."""

import os
import re
import stat
from pathlib import Path

from verger.shared.paths import is_excluded
from verger.triage.git.ignoring import ignored_by_held_rules
from verger.triage.git.program import Git, GitError, split

_GIT_FILES = (".gitignore", ".gitattributes")
_UNMERGED = ("AA", "AU", "DD", "DU", "UA", "UD", "UU")


def pending_paths(git: Git) -> list[str]:
    """The paths that differ from the last commit, outside dot-directories and .gitignore."""
    lines = split(
        git("status", "--porcelain", "-z", "-uall", "--no-renames", "--ignore-submodules=all")
    )
    if conflict := next((line for line in lines if line[:2] in _UNMERGED), None):
        raise GitError(f"Git has an unresolved conflict in '{conflict[3:]}'. Resolve it.")
    paths = [path for line in lines if _is_committable(path := line[3:])]
    # Status skips a link that was not checked out, even once a file has taken its place.
    held = held_paths(git)
    links = (path for path, mode in held.items() if stat.S_ISLNK(mode))
    paths += (path for path in links if _is_committable(path) and is_plain_file(git.root / path))
    ignored = ignored_by_held_rules(git, held, paths)
    return sorted(set(paths) - ignored - git.filtered(paths, held).keys())


def held_paths(git: Git) -> dict[str, int]:
    """The paths that are committed but, on purpose, not checked out, each with its mode."""
    listed = git("ls-files", "-z", "-t", "--stage")
    found = re.findall(rb"\0S (\d+)[^\t]*\t([^\0]*)", b"\0" + listed)
    return {os.fsdecode(path): int(mode, 8) for mode, path in found}


def is_plain_file(file: Path) -> bool:
    return file.is_file() and not file.is_symlink()


def _is_committable(path: str) -> bool:
    """Whether Verger commits this path. A nested repository, listed with a final slash, is not."""
    *folders, name = path.split("/")
    visible = name in _GIT_FILES or (name != "" and not is_excluded(name))
    return visible and not any(map(is_excluded, folders))
