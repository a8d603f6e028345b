"""Bringing one vault's catalog and text into line with its folder."""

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
"""So many files are taken in before other work gets its turn."""


class IndexUpdater:
    """Files are read in a thread, and the catalog is changed on the loop.

    While vault.json cannot be read, `take` and `rescan` raise UNAVAILABLE and delete nothing.
    """

    def __init__(self, mount: Mount, report: Callable[[list[Change]], None]) -> None:
        self.mount = mount
        self.root = Path(mount.path)
        catalog = self.catalog = Catalog(Rules(Schema(mount.id), None))
        # Through `self`, this would be a cycle, and a frozen cycle is never freed.
        self.text = FullTextIndex(lambda: max(catalog.note_bytes, 1) / max(len(catalog.notes), 1))
        self.progress = Progress(0, 0)
        self._report = report
        self._turn = asyncio.Lock()
        self._has_rules = False
        self._unreported: list[Change] = []
        self._is_building = True

    async def load(self, cache: Path | None) -> None:
        """Start from what the cache holds, if anything."""
        async for batch in self.text.open(cache):
            for entry in batch:
                self.catalog.put(entry.path, entry)
            freeze_heap()

    async def rescan(self) -> Listing:
        await self.take([VAULT_JSON])
        listing, paths = await asyncio.to_thread(self._survey)
        self.progress = Progress(len(listing.stamps) - len(paths), len(listing.stamps))
        await self._take(paths)
        self.catalog.take_listing(listing)
        return listing

    async def settle(self, is_interrupted: Callable[[], bool]) -> None:
        """Do at leisure what a scan put off."""
        while self.catalog.hidden_files.update(_BATCH) or self.catalog.lookalikes.settle(50):
            if is_interrupted():
                return
            self._built_more()
            await asyncio.sleep(0.001)
        self._is_building = False

    async def take(self, paths: Iterable[str]) -> None:
        """Read these files again. When it returns, every answer reflects them."""
        wanted = dict.fromkeys(paths)
        links = [
            link for link, real in self.catalog.hidden_files.symlinks.items() if real in wanted
        ]
        await self._take([*wanted, *(link for link in links if link not in wanted)])

    async def _take(self, paths: list[str]) -> None:
        try:
            for start in range(0, len(paths), _BATCH):
                async with self._turn:
                    batch = paths[start : start + _BATCH]
                    rules, documents = await asyncio.to_thread(self._read, batch)
                    self._unreported += self._apply(rules, documents)
                    if documents:
                        await self.text.put(documents)
                self._built_more()
                self.progress.done = min(self.progress.done + len(batch), self.progress.total)
        finally:
            async with self._turn:
                await self._finish()

    async def _finish(self) -> None:
        """A change is reported only once links and search reflect it."""
        while self.catalog.links.settle(_BATCH):
            self._built_more()
            await asyncio.sleep(0)
        await self.text.catch_up()
        if self._unreported:
            self.catalog.touch()
            self._report(self._unreported)
            self._unreported = []

    def _built_more(self) -> None:
        if self._is_building:
            freeze_heap()

    def _survey(self) -> tuple[Listing, list[str]]:
        # Copied first and in one step, as the loop may change the catalog meanwhile.
        known = {path: entry.stamp for path, entry in self.catalog.entries.copy().items()}
        listing = walk(self.root)
        return listing, listing.differences(known)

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
            self.catalog.take_rules(rules)
            self._has_rules = True
        for document in documents:
            old = self.catalog.entries.get(document.path)
            self.catalog.put(document.path, document.entry)
            if not is_markdown(document.path):
                self.catalog.touch()
            elif change := _change(document.path, old, document.entry):
                changes.append(change)
        return changes


def _change(path: str, old: Entry | None, new: Entry | None) -> Change | None:
    if old is None or new is None:
        return Change(path, "added" if new else "deleted")
    if (old.etag, old.skipped) != (new.etag, new.skipped):
        return Change(path, "modified")
    return None
