"""Watches vaults for changed files. It can miss some, which the next rescan finds."""

import asyncio
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import watchfiles

from verger.indexer.disk.walk import is_indexable
from verger.shared.paths import is_excluded

# On Linux a recursive watch would walk .git and follow symlinks out of the vault, so each folder
# is named instead. Elsewhere one watch covers a whole tree.
_RECURSIVE = sys.platform != "linux"
_TRIES = 3
_THREADS = 8
"""Each costs an inotify instance and some idle CPU, so vaults share them. More than one, since a
new folder in a vault restarts the watch of all that share its thread."""

_Changes = set[tuple[watchfiles.Change, str]]


class Watcher:
    """Calls `changed` with files' paths, and `request_rescan` when a folder changes."""

    def __init__(
        self,
        root: Path,
        threads: "WatchThreads",
        changed: Callable[[list[str]], None],
        request_rescan: Callable[[], None],
    ) -> None:
        self.root = root
        self.folders: set[str] = set()
        self.is_stale = False
        """Whether the watch must be started again even if the folders are the same."""
        self._threads = threads
        self._thread: _WatchThread | None = None
        self._changed = changed
        self._request_rescan = request_rescan
        self._loop = asyncio.get_running_loop()

    @property
    def problem(self) -> str | None:
        return self._thread.problem if self._thread else None

    async def watch(self, folders: set[str]) -> None:
        if self._thread and folders == self.folders and not self.is_stale:
            return
        self.folders, self.is_stale = folders, False
        self._thread = self._thread or self._threads.least_busy()
        await self._thread.add(self)

    def close(self) -> None:
        if self._thread:
            self._thread.remove(self)
            self._thread = None

    def request_rescan(self) -> None:
        """Any thread may call this."""
        self._loop.call_soon_threadsafe(self._request_rescan)

    def report(self, top: str, files: list[str]) -> None:
        """Pass on the changes under the vault's real path. Runs in the watching thread."""
        paths = []
        for file in files:
            path = file[len(top) + 1 :]
            if any(map(is_excluded, path.split("/"))):
                continue
            if not path or f"{path}/" in self.folders or not is_indexable(path) or _is_folder(file):
                # A folder that was replaced has its old name but no watch.
                self.is_stale = True
                self.request_rescan()
            else:
                paths.append(path)
        if paths:
            self._loop.call_soon_threadsafe(self._changed, paths)


class WatchThreads:
    """The few threads that watch all vaults."""

    def __init__(self) -> None:
        self._threads = [_WatchThread() for _ in range(_THREADS)]

    def least_busy(self) -> "_WatchThread":
        return min(self._threads, key=lambda thread: thread.load)

    async def close(self) -> None:
        await asyncio.gather(*(thread.close() for thread in self._threads))


class _WatchThread:
    """One watch over several vaults, which is replaced without a gap when their folders change."""

    def __init__(self) -> None:
        self.problem: str | None = None
        self._versions: dict[Watcher, object] = {}
        """Each vault's watcher, with a token that changes when its folders do."""
        self._outdated = threading.Event()
        self._stop = threading.Event()
        self._thread: threading.Thread | None = None
        self._failures = 0

    @property
    def load(self) -> int:
        return sum(len(watcher.folders) for watcher in self._versions)

    async def add(self, watcher: Watcher) -> None:
        self._versions[watcher] = object()
        self._outdated.set()
        if self._thread is None:
            self._thread = threading.Thread(target=self._run, name="watcher", daemon=True)
            await asyncio.to_thread(self._thread.start)

    def remove(self, watcher: Watcher) -> None:
        del self._versions[watcher]
        self._outdated.set()

    async def close(self) -> None:
        self._stop.set()
        self._outdated.set()
        if self._thread and self._thread.is_alive():
            await asyncio.to_thread(self._thread.join)

    def _run(self) -> None:
        while self._outdated.wait() and not self._stop.is_set():
            try:
                with suppress(StopIteration):
                    self._watch_until_empty()
            except (OSError, RuntimeError) as error:
                self._on_failure(error)

    def _watch_until_empty(self) -> None:
        old, watched = None, dict[Watcher, object]()
        while not self._stop.is_set():
            self._outdated.clear()
            if not (wanted := self._versions.copy()):
                return
            tops = {os.path.realpath(watcher.root): watcher for watcher in wanted}
            batches = self._start(tops)
            _dispatch(tops, next(batches))
            if old:
                _dispatch(tops, next(old))
            self.problem, self._failures = None, 0
            for watcher, version in wanted.items():
                if watched.get(watcher) is not version:
                    # Something may have changed between its last walk and the start of the watch.
                    watcher.request_rescan()
            old, watched = batches, wanted
            while not self._outdated.is_set():
                _dispatch(tops, next(batches))

    def _start(self, tops: dict[str, Watcher]) -> Iterator[_Changes]:
        places = (
            f"{top}/{folder}".rstrip("/")
            for top, watcher in tops.items()
            for folder in ([""] if _RECURSIVE else watcher.folders)
        )
        return watchfiles.watch(
            *filter(os.path.isdir, places),
            watch_filter=None,
            debounce=50,
            step=10,
            rust_timeout=100,
            yield_on_timeout=True,
            stop_event=self._stop,
            recursive=_RECURSIVE,
            force_polling=False,  # On WSL it would poll. The rescan covers disks with no events.
        )

    def _on_failure(self, error: Exception) -> None:
        """Have each vault rescan, which starts the watch again.

        A name that is not UTF-8 ends a watch, and a folder that just went prevents one.
        """
        self._failures += not isinstance(error, FileNotFoundError)
        if self._failures >= _TRIES:
            self.problem = (
                f"The file watcher cannot start ({error}), so outside edits wait for the next "
                "rescan. On Linux, raise fs.inotify.max_user_watches and max_user_instances."
            )
        for watcher in self._versions.copy():
            watcher.is_stale = True
            if self._failures < _TRIES:
                watcher.request_rescan()


def _dispatch(tops: dict[str, Watcher], changes: _Changes) -> None:
    files = {file for _, file in changes}
    for top, watcher in tops.items() if files else ():
        watcher.report(top, [file for file in files if f"{file}/".startswith(f"{top}/")])


def _is_folder(file: str) -> bool:
    return os.path.isdir(file) and not os.path.islink(file)
