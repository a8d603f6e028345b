"""Reads a vault's changed files into its catalog and its search index."""

import asyncio
from collections.abc import Callable, Iterable
from pathlib import Path

from verger.indexer.catalog.catalog import Catalog
from verger.indexer.disk.entries import Entry, read_entries
from verger.indexer.disk.walk import Listing, walk
from verger.indexer.search.documents import Document
from verger.indexer.search.full_text import FullTextIndex
from verger.shared import limits
from verger.shared.heap import freeze_heap
from verger.shared.messages.events import Change
from verger.shared.messages.vaults import Progress
from verger.shared.paths import VAULT_JSON, is_markdown
from verger.shared.registry import Mount
from verger.shared.schema import Rules, Schema, load_rules

_BATCH = 200
"""How many files are indexed before other requests get a turn."""


class IndexUpdater:
    """Files are read in a thread, and the catalog is changed on the loop.

    While vault.json cannot be read, `reindex` and `rescan` raise UNAVAILABLE, and no file is
    taken for deleted.
    """

    def __init__(self, mount: Mount, report: Callable[[list[Change]], None]) -> None:
        self.mount = mount
        self.root = Path(mount.path)
        catalog = self.catalog = Catalog(Rules(Schema(mount.id), None))
        # Through `self`, this would be a cycle, and a frozen cycle is never freed.
        self.text = FullTextIndex(lambda: max(catalog.note_bytes, 1) / max(len(catalog.notes), 1))
        self.progress = Progress(0, 0)
        self._report = report
        self._lock = asyncio.Lock()
        self._has_rules = False
        self._unreported: list[Change] = []
        self._is_building = True

    async def load(self, cache: Path | None) -> None:
        """Fill the catalog from the cache, if there is one."""
        async for batch in self.text.open(cache):
            for entry in batch:
                self.catalog.put(entry.path, entry)
            freeze_heap()

    async def rescan(self) -> Listing:
        """Walk the folder, and reindex every file that has changed."""
        await self.reindex([VAULT_JSON])
        listing, paths = await asyncio.to_thread(self._find_changes)
        self.progress = Progress(len(listing.stamps) - len(paths), len(listing.stamps))
        await self._reindex(paths)
        self.catalog.set_listing(listing)
        return listing

    async def finish_deferred_work(self, is_interrupted: Callable[[], bool]) -> None:
        """Build the tables that a scan leaves for later, in small steps."""
        while self.catalog.hidden_files.update(_BATCH) or self.catalog.lookalikes.settle(50):
            if is_interrupted():
                return
            self._freeze_while_building()
            await asyncio.sleep(0.001)
        self._is_building = False

    async def reindex(self, paths: Iterable[str]) -> None:
        """Read these files again. When it returns, every answer reflects them."""
        wanted = dict.fromkeys(paths)
        links = [
            link for link, real in self.catalog.hidden_files.symlinks.items() if real in wanted
        ]
        await self._reindex([*wanted, *(link for link in links if link not in wanted)])

    async def _reindex(self, paths: list[str]) -> None:
        try:
            for start in range(0, len(paths), _BATCH):
                async with self._lock:
                    batch = paths[start : start + _BATCH]
                    rules, documents = await asyncio.to_thread(self._read, batch)
                    self._unreported += self._apply(rules, documents)
                    if documents:
                        await self.text.put(documents)
                self._freeze_while_building()
                self.progress.done = min(self.progress.done + len(batch), self.progress.total)
        finally:
            async with self._lock:
                await self._resolve_and_report()

    async def _resolve_and_report(self) -> None:
        """Resolve links and commit the search index, and only then report the changes."""
        while self.catalog.links.update(_BATCH):
            self._freeze_while_building()
            await asyncio.sleep(0)
        await self.text.catch_up()
        if self._unreported:
            self.catalog.bump_version()
            self._report(self._unreported)
            self._unreported = []

    def _freeze_while_building(self) -> None:
        if self._is_building:
            freeze_heap()

    def _find_changes(self) -> tuple[Listing, list[str]]:
        # Copied first and in one step, as the loop may change the catalog meanwhile.
        known = {path: entry.stamp for path, entry in self.catalog.entries.copy().items()}
        listing = walk(self.root)
        return listing, listing.changed_paths(known)

    def _read(self, paths: list[str]) -> tuple[Rules | None, list[Document]]:
        catalog = self.catalog
        room = limits.NOTES_PER_VAULT - len(catalog.notes)
        readings = list(read_entries(self.root, paths, catalog.notes, room))
        rules = None
        # Checked after the reading: files that went with their mount were not deleted.
        if VAULT_JSON in paths or not all(each.entry and each.entry.note for each in readings):
            rules = load_rules(self.root, self.mount.id, catalog.rules.guard or self.mount.guard)
        changed = (each for each in readings if each.entry != catalog.entries.get(each.path))
        return rules, list(map(Document, changed))

    def _apply(self, rules: Rules | None, documents: list[Document]) -> list[Change]:
        changes = []
        if rules:
            if self._has_rules and rules != self.catalog.rules:
                changes.append(Change(VAULT_JSON, "modified"))
            self.catalog.set_rules(rules)
            self._has_rules = True
        for document in documents:
            old = self.catalog.entries.get(document.path)
            self.catalog.put(document.path, document.entry)
            if not is_markdown(document.path):
                self.catalog.bump_version()
            elif change := _change(document.path, old, document.entry):
                changes.append(change)
        return changes


def _change(path: str, old: Entry | None, new: Entry | None) -> Change | None:
    if old is None or new is None:
        return Change(path, "added" if new else "deleted")
    if (old.etag, old.skipped) != (new.etag, new.skipped):
        return Change(path, "modified")
    return None
