"""Starts and stops each vault's index as the registry changes."""

import asyncio
import gc
import shutil
from contextlib import suppress
from pathlib import Path

import structlog

from verger.indexer.disk.watcher import WatchThreads
from verger.indexer.search.meaning.embedder import Embedder
from verger.indexer.search.meaning.vectors import VaultVectors
from verger.indexer.vault import IndexedVault
from verger.shared import waiting_edits
from verger.shared.bus import Bus
from verger.shared.errors import Code, VergerError
from verger.shared.heap import keep_large_blocks_apart, release_memory
from verger.shared.ids import unknown_vault
from verger.shared.messages.base import Call
from verger.shared.messages.events import AnyEvent
from verger.shared.registry import VERSION, Mount, Registry
from verger.shared.settings import Settings
from verger.shared.tasks import Tasks, wait_at_most

log = structlog.get_logger()


class Indexer:
    def __init__(self, settings: Settings, bus: Bus) -> None:
        self.settings = settings
        self.registry = Registry(VERSION, {}, {})
        self.problem: str | None = None
        """Why the registry could not be read the last time."""
        self.vaults: dict[str, IndexedVault] = {}
        """By uid."""
        self._bus = bus
        self.embedder = None if settings.embedding_model == "off" else Embedder(settings)
        self._vectors = settings.state("indexer") / "vectors"
        self._caches = settings.state("indexer") / "vaults"
        self._runs: dict[str, asyncio.Task[None]] = {}
        self._tasks = Tasks()
        self._watch_threads = WatchThreads()
        self._reloading = asyncio.Lock()
        self._outdated = asyncio.Event()

    def resolve(self, id: str, call: Call) -> Mount:
        if self.problem and not self.registry.mounts:
            raise VergerError(Code.UNAVAILABLE, self.problem)
        return self.registry.resolve(id, call)

    def vault(self, id: str, call: Call) -> IndexedVault:
        """Find a request's vault. Refuses if the caller may not reach it, or it is not ready."""
        vault = self.vaults[self.resolve(id, call).uid]
        vault.require_ready()
        return vault

    async def mounted(self, id: str) -> IndexedVault:
        """Find a vault by its own id, reloading the registry if it is new. Follows no redirect."""
        if id not in self.registry.mounts:
            await self.reload()
        if id not in self.registry.mounts:
            raise unknown_vault(id)
        return self.vaults[self.registry.mounts[id].uid]

    async def reload(self) -> None:
        async with self._reloading:
            try:
                registry = await asyncio.to_thread(Registry.load, self.settings.registry_file)
            except OSError as error:
                self.problem = f"The registry of vaults cannot be read: {error.strerror}."
                raise VergerError(Code.UNAVAILABLE, self.problem) from error
            except VergerError as error:
                self.problem = error.message
                raise
            edits = await asyncio.to_thread(waiting_edits.load_all, self.settings)
            self.registry, self.problem = registry, None
            mounts = {mount.uid: mount for mount in registry.mounts.values()}
            for uid in self.vaults.keys() - mounts.keys():
                del self.vaults[uid]
                self._runs[uid].cancel()
                self._runs[uid] = self._tasks.spawn(self._delete_cache(uid, self._runs[uid]))
            for mount in mounts.values():
                self._follow(mount)
                vault = self.vaults[mount.uid]
                vault.reindex_soon(vault.catalog.edit_marks.replace(edits.get(mount.uid, {})))

    def on_event(self, event: AnyEvent) -> None:
        if event.type.startswith("vault.") and event.type != "vault.committed":
            self._outdated.set()

    def on_reconnect(self) -> None:
        self._outdated.set()
        for vault in self.vaults.values():
            vault.invalidate()

    async def start(self) -> None:
        with suppress(VergerError):
            await self.reload()
            for folder in (self._caches, self._vectors):
                await asyncio.to_thread(_drop_caches, folder, set(self.vaults))
        if self.embedder:
            self._tasks.spawn(self.embedder.run())
        else:
            keep_large_blocks_apart()
        self._tasks.spawn(self._keep_reloading())

    async def aclose(self) -> None:
        await self._tasks.close()
        await self._watch_threads.close()
        gc.unfreeze()

    def _follow(self, mount: Mount) -> None:
        vault = self.vaults.get(mount.uid)
        if vault and vault.mount.path == mount.path:
            if (vault.mount.id, vault.mount.guard) != (mount.id, mount.guard):
                vault.request_rescan()
            vault.updater.mount = mount
            return
        earlier = self._runs.get(mount.uid)
        if vault and earlier:
            earlier.cancel()
        vectors = VaultVectors(self.embedder, self._vectors / mount.uid) if self.embedder else None
        vault = self.vaults[mount.uid] = IndexedVault(
            mount, self._bus, self._watch_threads, self.settings.rescan_seconds, vectors
        )
        self._runs[mount.uid] = self._tasks.spawn(self._run(vault, earlier))

    async def _run(self, vault: IndexedVault, earlier: asyncio.Task[None] | None) -> None:
        """Index a vault once its earlier run has ended: only one may have the cache open."""
        try:
            if earlier:
                await asyncio.wait([earlier])
            await vault.run(self._caches / vault.mount.uid)
        finally:
            # It may be cancelled before its turn, and the next run waits only for this one.
            vault.close()
            if earlier:
                await asyncio.wait([earlier])

    async def _delete_cache(self, uid: str, run: asyncio.Task[None]) -> None:
        """Delete an unmounted vault's cache, which holds its notes' text."""
        await asyncio.wait([run])
        for folder in (self._caches, self._vectors):
            await asyncio.to_thread(shutil.rmtree, folder / uid, ignore_errors=True)

    async def _keep_reloading(self) -> None:
        while True:
            await wait_at_most(self.settings.rescan_seconds, self._outdated)
            self._outdated.clear()
            await asyncio.to_thread(release_memory)
            try:
                await self.reload()
            except VergerError as error:
                log.warning("the registry was not reloaded", reason=error.message)


def _drop_caches(folder: Path, keep: set[str]) -> None:
    for cache in folder.glob("*"):
        if cache.name not in keep:
            shutil.rmtree(cache, ignore_errors=True)
