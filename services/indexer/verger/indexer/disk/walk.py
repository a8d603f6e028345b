"""Lists a vault's files, each with a stamp: a number that changes when the file does."""

import os
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from verger.shared import limits
from verger.shared.paths import is_excluded, is_markdown, is_misnamed, printable

UNSURE = 0
"""The stamp of a file that every rescan must read again."""
ABSENT = 1

_SECOND = 10**9
_MISNAMED = "Its name is not UTF-8, or holds a control character: rename it."
_TOO_DEEP = f"Its path is over {limits.PATH_BYTES:,} bytes long: move it, or shorten its folders."


@dataclass
class Listing:
    stamps: dict[str, int] = field(default_factory=dict)
    folders: set[str] = field(default_factory=set)
    """Each with a slash at its end, but for the root, which is empty."""
    unreadable: dict[str, str] = field(default_factory=dict)
    """The folders that could not be listed, and why."""
    unnameable: dict[str, str] = field(default_factory=dict)
    """The paths that no request could name, with any bad bytes escaped, and why."""

    def changed_paths(self, known: Mapping[str, int]) -> list[str]:
        """The paths to read again. What lies in an unreadable folder is not taken for deleted."""
        unseen = tuple(self.unreadable)
        gone = [path for path in known if path not in self.stamps and not path.startswith(unseen)]
        return gone + [
            path
            for path, stamp in self.stamps.items()
            if stamp == UNSURE or stamp != known.get(path)
        ]


def is_indexable(path: str) -> bool:
    """Whether a walk could list this path."""
    if is_misnamed(path) or len(path.encode()) > limits.PATH_BYTES:
        return False
    return all(part and not is_excluded(part) for part in path.split("/"))


def stamp_of(status: os.stat_result) -> int:
    return hash((status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino))


def settled_stamp(status: os.stat_result) -> int:
    """The file's stamp, or UNSURE if it changed so recently that another change might keep it."""
    tick = _SECOND // 50 if status.st_ctime_ns % _SECOND else 2 * _SECOND
    return stamp_of(status) if abs(time.time_ns() - status.st_ctime_ns) > tick else UNSURE


def current_stamps(files: Iterable[str]) -> list[int]:
    """Each file's stamp, which is ABSENT if there is no such file."""
    stamps = []
    for file in files:
        try:
            stamps.append(settled_stamp(os.stat(file)))
        except OSError as error:
            stamps.append(ABSENT if isinstance(error, FileNotFoundError) else UNSURE)
    return stamps


def walk(root: Path) -> Listing:
    """List every file under a folder, without following symlinks."""
    listing = Listing()
    waiting = [""]
    while waiting:
        folder = waiting.pop()
        try:
            with os.scandir(f"{root}/{folder}") as found:
                for item in found:
                    if not is_excluded(item.name):
                        _list(listing, folder + item.name, item, waiting)
            listing.folders.add(folder)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError as error:
            listing.unreadable[folder] = str(error.strerror)
    return listing


def _list(listing: Listing, path: str, item: os.DirEntry[str], waiting: list[str]) -> None:
    if is_misnamed(item.name):
        if is_markdown(path) or item.is_dir(follow_symlinks=False):
            listing.unnameable[printable(path)] = _MISNAMED
    elif len(path) > limits.PATH_BYTES // 4 and len(path.encode()) > limits.PATH_BYTES:
        listing.unnameable[path] = _TOO_DEEP
    elif item.is_symlink():
        listing.stamps[path] = UNSURE
    elif item.is_dir():
        waiting.append(f"{path}/")
    else:
        try:
            listing.stamps[path] = stamp_of(item.stat())
        except OSError:
            listing.stamps[path] = UNSURE
