"""Watches a vault for changed files. It can miss some, which the next rescan finds."""

import asyncio
import os
import sys
import threading
from collections.abc import Callable, Iterable
from pathlib import Path

import watchfiles

from verger.shared.paths import is_excluded, is_misnamed

# On Linux a recursive watch would walk .git and follow symlinks out of the vault, so each folder
# is named instead. Elsewhere one watch covers a whole tree.
_RECURSIVE = sys.platform != "linux"
_TRIES = 3


class Watcher:
    """Calls `changed` with files' paths, and `request_rescan` when a folder changes."""

    def __init__(
        self, root: Path, changed: Callable[[list[str]], None], request_rescan: Callable[[], None]
    ) -> None:
        self.problem: str | None = None
        self._root = root
        self._changed = changed
        self._request_rescan = request_rescan
        self._loop = asyncio.get_running_loop()
        self._folders: set[str] = set()
        self._is_stale = False
        self._failures = 0
        self._stop = threading.Event()
        self._thread: threading.Thread | None = None

    async def watch(self, folders: set[str]) -> None:
        if folders == self._folders and not self._is_stale:
            return
        await self.close()
        self._folders, self._is_stale = folders, False
        self._stop.clear()
        self._thread = threading.Thread(target=self._run, name="watcher", daemon=True)
        await asyncio.to_thread(self._thread.start)

    async def close(self) -> None:
        self._stop.set()
        self._is_stale = True
        if self._thread and self._thread.is_alive():
            await asyncio.to_thread(self._thread.join)

    def _run(self) -> None:
        top = os.path.realpath(self._root)
        places = [top] if _RECURSIVE else [f"{top}/{name}".rstrip("/") for name in self._folders]
        is_armed = False
        try:
            for changes in watchfiles.watch(
                *places,
                watch_filter=None,
                debounce=50,
                step=10,
                rust_timeout=100,
                yield_on_timeout=True,
                stop_event=self._stop,
                recursive=_RECURSIVE,
            ):
                if not is_armed:
                    # Something may have changed between the last walk and the start of the watch.
                    is_armed, self.problem, self._failures = True, None, 0
                    self._loop.call_soon_threadsafe(self._request_rescan)
                self._report(top, {file for _, file in changes})
        except (OSError, RuntimeError) as error:
            self._is_stale = True
            self._failures += 1
            # A name that is not UTF-8 ends a watch, and a folder that just went prevents one.
            if self._failures < _TRIES or not all(map(os.path.isdir, places)):
                self._loop.call_soon_threadsafe(self._request_rescan)
            else:
                self.problem = (
                    f"The file watcher cannot start ({error}), so outside edits wait for the next "
                    "rescan. On Linux, raise fs.inotify.max_user_watches and max_user_instances."
                )

    def _report(self, top: str, files: Iterable[str]) -> None:
        paths = []
        for file in files:
            path = file[len(top) + 1 :]
            if any(map(is_excluded, path.split("/"))):
                continue
            if not path or f"{path}/" in self._folders or is_misnamed(path) or _is_folder(file):
                # A folder that was replaced has its old name but no watch.
                self._is_stale = True
                self._loop.call_soon_threadsafe(self._request_rescan)
            else:
                paths.append(path)
        if paths:
            self._loop.call_soon_threadsafe(self._changed, paths)


def _is_folder(file: str) -> bool:
    return os.path.isdir(file) and not os.path.islink(file)
