"""Checks that a path lies inside a vault, and tells which paths are notes."""

import os
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from verger.shared import limits
from verger.shared.errors import Code, VergerError

VAULT_JSON = "vault.json"
CONVENTIONS = "vault-conventions.md"
GLOSSARY = "glossary.md"

_FILE_NAME_BYTES = 255
_UNWRITABLE = re.compile("[\x00-\x1f\x7f\ud800-\udfff]")
_LEADS_OUT = re.compile(r"^(?:[/\\]|~/|[A-Za-z]:[/\\])|(?:^|[/\\])\.\.(?:$|[/\\])")
_CONFLICT_COPY = re.compile(
    r"\.sync-conflict-\d{8}-\d{6}|\([^()]*\b(?:conflicted copy|case conflict)\b|_conflict-\d{8}-\d"
)


def is_excluded(name: str) -> bool:
    """Whether a file or folder of this name is left out of a vault, with all that is under it."""
    return name.startswith(".") or name == "node_modules"


def is_markdown(path: str) -> bool:
    return path[-3:].lower() == ".md"


def is_misnamed(path: str) -> bool:
    """Whether it holds a control character, or bytes that are not UTF-8."""
    return _UNWRITABLE.search(path) is not None


def caseless(path: str) -> str:
    """Fold case and Unicode form: on some disks, paths that differ only so are one file."""
    return unicodedata.normalize("NFC", path).casefold()


def folders_above(path: str) -> Iterator[str]:
    """`a/b/c.md` gives `a/b`, then `a`."""
    while path := path.rpartition("/")[0]:
        yield path


def is_conflict_copy(path: str) -> bool:
    """Whether a sync tool made this file to hold the losing side of a conflict."""
    name = path.rpartition("/")[2].lower()
    return "conflict" in name and _CONFLICT_COPY.search(name) is not None


def printable(path: str) -> str:
    """Escape the bytes of a file name that are not UTF-8, which JSON cannot hold."""
    return os.fsencode(path).decode(errors="backslashreplace")


def leads_out(path: str) -> bool:
    """Whether a path is absolute, or has a `..` in it."""
    return _LEADS_OUT.search(path) is not None


def clean_path(text: str) -> str:
    """A vault-relative path in its one spelling: `./a//b/` gives `a/b`. Touches no disk.

    Raises OUTSIDE_VAULT for an absolute path, `..` or a hidden part, and INVALID for a path
    that is empty, too long or holds a control character.
    """
    if is_misnamed(text):
        raise VergerError(Code.INVALID, "The path holds a control character or broken Unicode.")
    parts = [part for part in text.split("/") if part not in ("", ".")]
    too_long = any(len(part.encode()) > _FILE_NAME_BYTES for part in parts)
    if too_long or len(text.encode()) > limits.PATH_BYTES:
        raise VergerError(
            Code.INVALID,
            f"The path is too long: keep it within {limits.PATH_BYTES} bytes, "
            f"and each name in it within {_FILE_NAME_BYTES}.",
        )
    if leads_out(text):
        raise VergerError(
            Code.OUTSIDE_VAULT,
            "The path leads outside the vault: give it from the vault's root, without '..'.",
        )
    if not parts:
        raise VergerError(Code.INVALID, "The path is empty: name a file or folder in the vault.")
    if hidden := next(filter(is_excluded, parts), None):
        raise VergerError(
            Code.OUTSIDE_VAULT,
            f"'{hidden}' is not part of the vault: dot-names and node_modules are left out.",
        )
    return "/".join(parts)


def note_path(text: str) -> str:
    """`clean_path`, for a path that must name a `.md` file."""
    path = clean_path(text)
    if not is_markdown(path):
        raise VergerError(Code.INVALID, f"'{path}' is not a note: a note's path ends in .md.")
    return path


def real_path(root: Path, path: str) -> str:
    """The vault-relative path that `path` leads to once symlinks are followed. Reads the disk.

    The file need not exist. Raises as `clean_path` does, and OUTSIDE_VAULT if a symlink leads
    out of the vault, to a hidden place, or from a note to a file of another kind.
    """
    path = clean_path(path)
    if not any(os.path.islink(f"{root}/{part}") for part in (*folders_above(path), path)):
        return path
    top = os.path.join(os.path.realpath(root), "")
    real = os.path.realpath(top + path)
    inside = real.removeprefix(top)
    if (
        not real.startswith(top)
        # At a symlink loop realpath gives up, and leaves the rest of the path unresolved.
        or os.path.realpath(real) != real
        or any(map(is_excluded, inside.split("/")))
        or (is_markdown(path) and not is_markdown(inside))
    ):
        raise VergerError(
            Code.OUTSIDE_VAULT, f"'{path}' follows a symlink that leads outside the vault's notes."
        )
    return inside


def path_on_disk(root: Path, path: str) -> Path:
    """The file to open for a vault-relative path: `root / real_path(root, path)`."""
    return root / real_path(root, path)
