"""The versions of large files, kept beside the database and named by their hashes.

Copying a large file into SQLite would hold up the writes of every other vault.
"""

import os
import threading
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from verger.triage.plans import Change
from verger.triage.storage import disk
from verger.triage.storage.errors import home_disk_errors
from verger.triage.streamed import SourceChangedError, Streamed, opener_of


class StoredFiles:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        folder.mkdir(mode=0o700, exist_ok=True)
        self._being_recorded: Counter[str] = Counter()
        self._lock = threading.Lock()

    def find(self, hash: bytes) -> Streamed | None:
        file = self._folder / hash.hex()
        return Streamed(hash, file.stat().st_size, opener_of(file)) if file.exists() else None

    @contextmanager
    def storing(self, changes: Iterable[Change]) -> Iterator[None]:
        """Durably store the streamed sides that git does not hold. Record their entry inside."""
        sides = {
            side.hash.hex(): (change.path, side)
            for change in changes
            for side in (change.before, change.after)
            if isinstance(side, Streamed) and not side.git_blob
        }
        names = Counter(sides.keys())
        with self._lock:
            self._being_recorded += names
        try:
            if sides:
                with home_disk_errors("Nothing was written, as the ledger cannot store a file"):
                    self._copy_in(sides)
            yield
        finally:
            with self._lock:
                self._being_recorded -= names

    def remove_unneeded(self, find_needed: Callable[[], Container[str]]) -> None:
        """Delete every file whose name is neither needed nor about to be."""
        with self._lock:
            files = list(self._folder.iterdir())
            needed = find_needed() if files else ()
            for file in files:
                if file.stem not in needed and file.stem not in self._being_recorded:
                    file.unlink()

    def _copy_in(self, sides: dict[str, tuple[str, Streamed]]) -> None:
        temporaries: list[Path] = []
        try:
            for name, (path, content) in sides.items():
                if not (self._folder / name).exists():
                    temporaries.append(self._folder / f"{name}.{os.urandom(6).hex()}")
                    try:
                        with temporaries[-1].open("xb") as stream:
                            content.copy_to(stream)
                    except SourceChangedError:
                        raise disk.ConcurrentEditError(path) from None
            disk.fsync_all(temporaries)
            for temporary in temporaries:
                temporary.replace(temporary.with_suffix(""))
            disk.fsync_all([self._folder, self._folder.parent])
        finally:
            for temporary in temporaries:
                temporary.unlink(missing_ok=True)
