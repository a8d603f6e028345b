"""Lists a vault's files, each with a stamp: a number that changes when the file does."""

import os
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from verger.shared.paths import is_excluded, is_markdown, is_misnamed, printable

UNSURE = 0
"""The stamp of a file that every rescan must read again."""
PRESENT = 1
"""The stamp of an attachment, of which only the name matters."""

_SECOND = 10**9


@dataclass
class Listing:
    stamps: dict[str, int] = field(default_factory=dict)
    folders: set[str] = field(default_factory=set)
    """Each with a slash at its end, but for the root, which is empty."""
    unreadable: dict[str, str] = field(default_factory=dict)
    """The folders that could not be listed, and why."""
    misnamed: list[str] = field(default_factory=list)
    """The paths that no request could name, with their bad bytes escaped."""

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
    return not is_misnamed(path) and all(part and not is_excluded(part) for part in path.split("/"))


def stamp_of(status: os.stat_result) -> int:
    return hash((status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino))


def settled_stamp(status: os.stat_result) -> int:
    """The file's stamp, or UNSURE if it changed so recently that another change might keep it."""
    tick = _SECOND // 50 if status.st_ctime_ns % _SECOND else 2 * _SECOND
    return stamp_of(status) if abs(time.time_ns() - status.st_ctime_ns) > tick else UNSURE


def current_stamp(file: Path) -> int:
    try:
        return settled_stamp(file.stat())
    except OSError:
        return UNSURE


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
            listing.misnamed.append(printable(path))
    elif item.is_symlink():
        listing.stamps[path] = UNSURE
    elif item.is_dir():
        waiting.append(f"{path}/")
    elif not is_markdown(path):
        listing.stamps[path] = PRESENT
    else:
        try:
            listing.stamps[path] = stamp_of(item.stat())
        except OSError:
            listing.stamps[path] = UNSURE
