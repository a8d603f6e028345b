"""File names for converted notes."""

import posixpath
import re
from collections.abc import Iterable
from itertools import count

from pathvalidate import sanitize_filename

from verger.shared.notes.file_names import cut_to_bytes
from verger.shared.paths import caseless

_NAME_BYTES = 120


def safe_name(title: str) -> str:
    """Shorten a title, and drop what a file name or a link cannot hold."""
    words = " ".join(re.sub(r"[\[\]#^|/\\:]", " ", title).split())
    name = cut_to_bytes(words, _NAME_BYTES)
    return " ".join(sanitize_filename(name).split()).strip(". ") or "Untitled"


class UniquePaths:
    """Gives out each path once, and numbers the names that repeat."""

    def __init__(self, taken: Iterable[str] = (), separator: str = " ") -> None:
        self._taken, self._separator = set(map(caseless, taken)), separator
        self._next: dict[str, int] = {}

    def take(self, folder: str, name: str, suffix: str) -> str:
        stem = posixpath.join(folder, name)
        for number in count(self._next.get(stem + suffix, 1)):
            path = f"{stem}{self._separator}{number}{suffix}" if number > 1 else stem + suffix
            if caseless(path) not in self._taken:
                break
        self._taken.add(caseless(path))
        self._next[stem + suffix] = number + 1
        return path
