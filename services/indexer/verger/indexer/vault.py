"""Keeps one vault's index up to date, and says whether it can answer requests."""

import asyncio
import shutil
import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from itertools import chain
from pathlib import Path

import structlog

from verger.indexer.catalog.catalog import Catalog
from verger.indexer.change_events import ChangeEvents
from verger.indexer.disk.entries import Content, no_such_note, read_content
from verger.indexer.disk.walk import UNSURE, current_stamps
from verger.indexer.disk.watcher import Watcher, WatchThreads
from verger.indexer.extraction.extractor import is_document
from verger.indexer.search.meaning.vectors import VaultVectors
from verger.indexer.updater import IndexUpdater
from verger.shared.bus import Bus
from verger.shared.errors import Code, VergerError
from verger.shared.messages.events import Change
from verger.shared.messages.vaults import Progress
from verger.shared.obsidian import settings_files
from verger.shared.paths import VAULT_JSON
from verger.shared.registry import Mount
from verger.shared.tasks import wait_at_most

_OUTAGE_RETRY_SECONDS = 0.5
_FAULT_RETRY_SECONDS = 30
_PAUSE_SECONDS = 0.5
_LINKERS = 20
_FILES_PER_INTERVAL = 50_000
"""A larger vault is rescanned less often, so that an idle server stays idle."""

log = structlog.get_logger()


class IndexedVault:
    def __init__(
        self,
        mount: Mount,
        bus: Bus,
        threads: WatchThreads,
        rescan_seconds: float,
        vectors: VaultVectors | None,
    ) -> None:
        self.vectors = vectors
        self.root = Path(mount.path)
        self.updater = IndexUpdater(mount, self._report, vectors)
        self._rescan_seconds = rescan_seconds
        self._events = ChangeEvents(bus)
        self._watcher = Watcher(self.root, threads, self.reindex_soon, self.request_rescan)
        self._changed_paths: set[str] = set()
        self._has_changes = asyncio.Event()
        self._behind_since: float | None = None
        self._rescan_wanted = asyncio.Event()
        self._scanned = asyncio.Event()
        """Set once a rescan has ended, whether it found the vault or an outage."""
        self._invalidations = 0
        self._outage: str | None = None
        self._rules_stamps: list[int] = []
        self._has_resynced = self._is_closed = False

    @property
    def mount(self) -> Mount:
        return self.updater.mount

    @property
    def catalog(self) -> Catalog:
        return self.updater.catalog

    @property
    def progress(self) -> Progress | None:
        return None if self._scanned.is_set() else self.updater.progress

    @property
    def embedded(self) -> float | None:
        """The share of the vault that has vectors. None if the model is off or has failed."""
        share = self.vectors.share_embedded if self.vectors else None
        return 0 if share and not self._scanned.is_set() else share

    @property
    def problem(self) -> str | None:
        """Why the vault cannot answer, if it cannot."""
        if not self._scanned.is_set():
            return f"Vault '{self.mount.id}' is being indexed. Try again soon."
        return self._outage

    @property
    def warnings(self) -> list[str]:
        return list(filter(None, (self._outage, self.catalog.rules.warning, self._watcher.problem)))

    @property
    def lag(self) -> float:
        """For how many seconds a change that the watcher reported has been waiting."""
        return time.monotonic() - self._behind_since if self._behind_since else 0

    def require_ready(self) -> None:
        if problem := self.problem:
            raise VergerError(Code.UNAVAILABLE, problem)

    async def until_scanned(self) -> None:
        await self._scanned.wait()

    def request_rescan(self) -> None:
        self._rescan_wanted.set()

    def invalidate(self) -> None:
        """Refuse to answer until a rescan that starts after now has ended."""
        self._invalidations += 1
        self._scanned.clear()
        self._rescan_wanted.set()

    async def refresh(self, paths: Iterable[str]) -> None:
        """Read these files again. Raises UNAVAILABLE if the vault's folder is gone."""
        self._refuse_if_closed()
        try:
            await self.updater.reindex(paths)
        except VergerError as error:
            self._outage = error.message
            self.request_rescan()
            raise
        self._refuse_if_closed()
        if self.updater.needs_rereading:
            self.request_rescan()

    async def check_rules(self) -> None:
        """Reload the settings if they have changed, so that a new rule applies to this request."""
        await self._reload_rules_unless(await asyncio.to_thread(self._stamp_rules))

    async def confirm(self, paths: Collection[str]) -> bool:
        """`check_rules`, and reindex any of these files that has changed.

        Returns whether none had, and agents may still see them all.
        """
        catalog = self.catalog
        # An attachment is hidden by the notes that link to it.
        linkers = (catalog.links.attachment_linkers.get(path, ())[:_LINKERS] for path in paths)
        entries = list(filter(None, map(catalog.entries.get, {*paths, *chain(*linkers)})))
        files, version = [f"{self.root}/{each.path}" for each in entries], catalog.version
        rules, stamps = await asyncio.to_thread(
            lambda: (self._stamp_rules(), current_stamps(files))
        )
        if stale := [
            each.path
            for each, stamp in zip(entries, stamps, strict=True)
            if stamp == UNSURE or stamp != each.stamp
        ]:
            await self.refresh(stale)
        may_differ = bool(stale) or UNSURE in rules or rules != self._rules_stamps
        await self._reload_rules_unless(rules)
        is_same = not may_differ or version == self.catalog.version
        return is_same and all(map(self.catalog.hidden_files.sees, paths))

    async def read(self, path: str) -> tuple[str, Content]:
        """Read a note from the disk, reindexing it if it has changed. Also returns its path.

        It includes `check_rules`, in the same thread as the reading.
        """
        if is_document(path):
            await self.confirm([path])
            try:
                return path, await asyncio.to_thread(self.updater.extractor.read, path)
            finally:
                self.updater.extractor.wake()
        try:
            content, stamps = await asyncio.to_thread(self._read_with_stamps, path)
        except VergerError as error:
            if error.code is Code.NOT_FOUND:
                await self.refresh([VAULT_JSON])
            raise
        await self._reload_rules_unless(stamps)
        if path not in self.catalog.entries:
            path = content.real
        entry = self.catalog.entries.get(path)
        if entry is None or entry.etag != content.etag:
            await self.refresh([path])
        if path not in self.catalog.readable:
            raise no_such_note(path)
        return path, content

    async def run(self, cache: Path) -> None:
        """Index the folder and follow its changes, until cancelled."""
        publishing = asyncio.create_task(self._events.keep_publishing())
        try:
            while True:
                # A cache that fails is built again; on a full disk the index lives in memory.
                for place in (cache, cache, None):
                    await self._follow(place)
                    await asyncio.to_thread(shutil.rmtree, cache, ignore_errors=True)
                    self.updater = IndexUpdater(self.mount, self._report, self.vectors)
                self._outage = f"Vault '{self.mount.id}' cannot be indexed. The log says why."
                self._scanned.set()
                await asyncio.sleep(_FAULT_RETRY_SECONDS)
        finally:
            publishing.cancel()

    def close(self) -> None:
        """Free the index, and wake the requests that wait for a scan."""
        self._outage = f"Vault '{self.mount.id}' is closing. Try again soon."
        self._scanned.set()
        self._is_closed = True
        # The collector cannot see a frozen index, so no cycle through this vault may keep it.
        self.updater = IndexUpdater(self.mount, self._report)

    def _stamp_rules(self) -> list[int]:
        return current_stamps([f"{self.root}/{VAULT_JSON}", *settings_files(self.root)])

    def _read_with_stamps(self, path: str) -> tuple[Content, list[int]]:
        return read_content(self.root, path), self._stamp_rules()

    async def _reload_rules_unless(self, stamps: list[int]) -> None:
        """Reload the settings, unless their files had these stamps when they were last loaded."""
        if UNSURE in stamps or stamps != self._rules_stamps:
            await self.refresh([VAULT_JSON])
            self._rules_stamps = stamps

    def _refuse_if_closed(self) -> None:
        """A request that was under way must not take the empty catalog for the vault's."""
        if self._is_closed:
            self.require_ready()

    async def _follow(self, cache: Path | None) -> None:
        """Load the cache, then rescan and watch. Returns only after a fault."""
        self._scanned.clear()
        self._has_resynced = False
        try:
            await self.updater.load(cache)
            async with asyncio.TaskGroup() as group:
                group.create_task(self._keep_rescanning())
                await self._scanned.wait()
                group.create_task(self._keep_reindexing())
                group.create_task(self.updater.extractor.run(self.refresh))
                group.create_task(self.updater.text.keep_committing())
                group.create_task(self.updater.text.keep_embedding())
        except Exception:
            log.exception("indexing failed", vault=self.mount.id, cached=cache is not None)
        finally:
            self._scanned.clear()
            self._watcher.close()
            await self.updater.close()

    async def _keep_rescanning(self) -> None:
        while True:
            self._rescan_wanted.clear()
            invalidations = self._invalidations
            try:
                folders = await self.updater.rescan()
            except VergerError as error:
                self._outage = error.message
                self._watcher.close()
            else:
                self._outage = None
                if not self._has_resynced:
                    # Events that were waiting when the indexer last stopped are gone.
                    self._events.resync(self.mount.id)
                    self._has_resynced = True
                await self._watcher.watch(folders)
            if invalidations == self._invalidations:
                self._scanned.set()
            # The requests that waited for the scan go before the work that it put off.
            pause = min(self._rescan_interval(), _PAUSE_SECONDS)
            await wait_at_most(pause, self._rescan_wanted)
            if not self._rescan_wanted.is_set():
                await self.updater.finish_deferred_work(self._rescan_wanted.is_set)
                await wait_at_most(self._rescan_interval() - pause, self._rescan_wanted)

    def _rescan_interval(self) -> float:
        if self._outage:
            return _OUTAGE_RETRY_SECONDS
        return self._rescan_seconds * max(1, len(self.catalog.entries) / _FILES_PER_INTERVAL)

    async def _keep_reindexing(self) -> None:
        while await self._has_changes.wait():
            self._has_changes.clear()
            paths, self._changed_paths, taken = self._changed_paths, set(), time.monotonic()
            with suppress(VergerError):
                await self.refresh(sorted(paths))
            self._behind_since = taken if self._changed_paths else None

    def reindex_soon(self, paths: list[str]) -> None:
        if paths:
            self._changed_paths.update(paths)
            self._behind_since = self._behind_since or time.monotonic()
            self._has_changes.set()

    def _report(self, changes: list[Change]) -> None:
        # The first scan's changes are relative to the cache, so a `resync` stands for them.
        if self._has_resynced:
            self._events.changed(self.mount.id, changes)
