"""Reads a vault's changed files into its catalog and its search index."""

import asyncio
import shutil
from collections.abc import Callable, Iterable, Mapping
from contextlib import aclosing
from functools import partial
from itertools import chain
from pathlib import Path

import structlog
from msgspec.structs import replace

from verger.indexer.catalog.cache import load_catalog, save_catalog
from verger.indexer.catalog.catalog import Catalog
from verger.indexer.catalog.entry_table import heads
from verger.indexer.disk.entries import Entry, Reading, ReadSettings, read_entries
from verger.indexer.disk.walk import UNSURE, Listing, current_stamps, walk
from verger.indexer.disk.workers import call_in_workers
from verger.indexer.extraction.cache import ExtractCache
from verger.indexer.extraction.extractor import Extractor
from verger.indexer.search.documents import Document
from verger.indexer.search.full_text import FullTextIndex
from verger.indexer.search.meaning.vectors import VaultVectors
from verger.indexer.search.prepared import Prepared, prepare_notes
from verger.shared import limits
from verger.shared.heap import freeze_heap
from verger.shared.messages.events import Change
from verger.shared.messages.vaults import Progress
from verger.shared.notes.links import is_attachment
from verger.shared.paths import VAULT_JSON, is_markdown
from verger.shared.registry import Mount
from verger.shared.rules import Rules, load_rules
from verger.shared.schema import Schema

_BATCH = 100
"""How many files are indexed before other requests get a turn."""
_FOR_WORKERS = 1000
"""Fewer files are read sooner than worker processes start."""
_LINKS = 300
_UNSAVED_SHARE = 0.01
"""The catalog is saved once this share of its files would have to be read again at a start."""

log = structlog.get_logger()


class IndexUpdater:
    """Files are read in a thread or in worker processes, and the catalog is changed on the loop.

    While vault.json cannot be read, `reindex` and `rescan` raise UNAVAILABLE, and no file is
    taken for deleted.
    """

    def __init__(
        self,
        mount: Mount,
        report: Callable[[list[Change]], None],
        vectors: VaultVectors | None = None,
    ) -> None:
        self.mount = mount
        self.root = Path(mount.path)
        self.catalog = Catalog(Rules(Schema(mount.id), None))
        self.text = FullTextIndex(self.catalog, vectors)
        self.extractor = Extractor(self.root, self.catalog.entries)
        self.progress = Progress(0, 0)
        self._report = report
        self._lock = asyncio.Lock()
        self._large_change = asyncio.Lock()
        self._has_rules = False
        self._unreported: list[Change] = []
        self._is_building = True
        self._cache_file: Path | None = None
        self._unsaved = 0
        """How many files have changed since the catalog was saved."""
        self._unsearchable: set[str] = set()
        """The files on which the two caches disagreed at the start, until they are read again."""

    async def load(self, cache: Path | None) -> None:
        """Start from the caches in this folder, if there are any."""
        if cache:
            await asyncio.to_thread(_drop_old_layout, cache)
            self._cache_file = cache / "catalog"
            self.extractor.cache = ExtractCache(cache / "extracts")
            # No request touches the catalog's tables before the first scan has ended.
            await asyncio.to_thread(load_catalog, self._cache_file, self.catalog)
        searchable = await self.text.open(cache and cache / "search")
        self._unsearchable = await asyncio.to_thread(self._differing_from, searchable)

    async def rescan(self) -> set[str]:
        """Walk the folder, reindex every file that has changed, and return the folders."""
        await self.reindex([VAULT_JSON])
        settings = ReadSettings.of(self.catalog.rules)
        listing, paths = await asyncio.to_thread(self._find_changes, settings)
        self.progress = Progress(max(0, len(listing.stamps) - len(paths)), len(listing.stamps))
        await self._reindex(paths)
        self.catalog.read_settings = settings
        self.catalog.set_listing(listing)
        return listing.folders

    @property
    def needs_rereading(self) -> bool:
        """Whether the settings that decide how files are read have changed since they were."""
        return self.catalog.read_settings != ReadSettings.of(self.catalog.rules)

    async def finish_deferred_work(self, is_interrupted: Callable[[], bool]) -> None:
        """Save the catalog, and build the tables that a scan leaves for later, in small steps."""
        await self._save_if_behind()
        while self.catalog.update_lookalikes():
            if is_interrupted():
                return
            self._freeze_while_building()
            await asyncio.sleep(0.001)
        self._is_building = False

    async def close(self) -> None:
        try:
            await self._save_if_behind()
        finally:
            await self.text.close()

    async def reindex(self, paths: Iterable[str]) -> None:
        """Read these files again. When it returns, every answer reflects them."""
        wanted = dict.fromkeys(paths)
        links = [
            link for link, real in self.catalog.hidden_files.symlinks.items() if real in wanted
        ]
        wanted |= dict.fromkeys(links)
        if len(wanted) <= _BATCH:
            await self._reindex(list(wanted))
            return
        # Triage and the watcher both name the files of a large change, and one reading will do.
        async with self._large_change:
            await self._reindex(await asyncio.to_thread(self._outdated, list(wanted)))

    async def _reindex(self, paths: list[str]) -> None:
        batches = [paths[start : start + _BATCH] for start in range(0, len(paths), _BATCH)]
        try:
            if len(paths) >= _FOR_WORKERS:
                batches = await self._index_with_workers(batches)
            for batch in batches:
                await self._index(batch, {})
        finally:
            async with self._lock:
                await self._resolve_and_report()

    async def _index_with_workers(self, batches: list[list[str]]) -> list[list[str]]:
        """Index the batches that worker processes prepare, and return the others."""
        settings, done = ReadSettings.of(self.catalog.rules), 0

        def call(batch: list[str]) -> Callable[[], dict[str, Prepared]]:
            parsed = self._reusable_entries()
            known = (path for path in batch if path in parsed and path not in self._unsearchable)
            return partial(prepare_notes, self.root, batch, settings, {p: parsed[p] for p in known})

        async with aclosing(call_in_workers(map(call, batches))) as results:
            async for prepared in results:
                await self._index(batches[done], prepared, settings)
                done += 1
        return batches[done:]

    async def _index(
        self, paths: list[str], prepared: dict[str, Prepared], settings: ReadSettings | None = None
    ) -> None:
        """Index one batch. `settings` are those that the `prepared` notes were read with."""
        async with self._lock:
            if prepared and settings != ReadSettings.of(self.catalog.rules):
                prepared = {}
            rules, readings, documents = await asyncio.to_thread(self._read, paths, prepared)
            self._unreported += self._apply(rules, readings)
            self.catalog.hidden_files.update(_BATCH)  # The search index asks it next.
            if documents:
                await self.text.put(documents)
        self._freeze_while_building()
        self.progress.done = min(self.progress.done + len(paths), self.progress.total)

    async def _resolve_and_report(self) -> None:
        """Resolve links and commit the search index, and only then report the changes."""
        while self.catalog.links.update(_LINKS) or self.catalog.hidden_files.update(_BATCH):
            self._freeze_while_building()
            await asyncio.sleep(0)
        await self.text.catch_up()
        self.extractor.wake()
        if self._unreported:
            self.catalog.bump_version()
            self._report(self._unreported)
            self._unreported = []

    def _freeze_while_building(self) -> None:
        if self._is_building:
            freeze_heap()

    async def _save_if_behind(self) -> None:
        catalog = self.catalog
        if self._cache_file and self._unsaved > len(catalog.entries) * _UNSAVED_SHARE:
            async with self._lock:
                catalog.hidden_files.hidden()  # Leaves a request nothing to update meanwhile.
                head, self._unsaved = (catalog.rules, catalog.read_settings), 0
                saving = asyncio.ensure_future(
                    asyncio.to_thread(save_catalog, self._cache_file, head, catalog.tables())
                )
                try:
                    await asyncio.shield(saving)
                finally:
                    # A thread cannot be cancelled, and must not outlast the cache's folder.
                    await saving

    def _differing_from(self, etags: Mapping[str, str]) -> set[str]:
        entries = self.catalog.entries
        differing = {each.path for each in heads(entries) if etags.get(each.path, "") != each.etag}
        return differing | (etags.keys() - entries.stored.keys())

    def _find_changes(self, settings: ReadSettings) -> tuple[Listing, list[str]]:
        known = {each.path: each.stamp for each in heads(self.catalog.entries)}
        if settings != self.catalog.read_settings:
            known = dict.fromkeys(known, UNSURE)
        known |= dict.fromkeys(self._unsearchable.copy(), UNSURE)
        listing = walk(self.root)
        return listing, listing.changed_paths(known)

    def _outdated(self, paths: list[str]) -> list[str]:
        """Leave out the files whose stamps show that the index has them as they are."""
        entries = self.catalog.entries
        known = (path for path in paths if path not in self._unsearchable)
        current = self._unchanged(filter(None, map(entries.get, known)))
        return [path for path in paths if path not in current]

    def _unchanged(self, entries: Iterable[Entry]) -> set[str]:
        """The paths of the entries whose files need not be read again."""
        settled = [each for each in entries if each.stamp != UNSURE]
        stamps = current_stamps(f"{self.root}/{each.path}" for each in settled)
        return {
            each.path
            for each, stamp in zip(settled, stamps, strict=True)
            if stamp == each.stamp and each.path not in self.catalog.edit_marks
        }

    def _reusable_entries(self) -> Mapping[str, Entry]:
        """The entries that stand for a note as long as its text is the same."""
        return {} if self.needs_rereading else self.catalog.entries

    def _read(
        self, paths: list[str], prepared: dict[str, Prepared]
    ) -> tuple[Rules | None, list[Reading], list[Document]]:
        """Read files. Gives those that have changed, and those whose text has for the search."""
        catalog = self.catalog
        room, settings = limits.NOTES_PER_VAULT - len(catalog.notes), ReadSettings.of(catalog.rules)
        # A note may have changed, and been indexed, since it was prepared.
        taken = self._unchanged(each.entry for each in prepared.values() if len(paths) <= room)
        unread = [path for path in paths if path not in taken]
        found = chain(
            (Reading(path, prepared[path].entry) for path in paths if path in taken),
            read_entries(
                self.root, unread, catalog.notes, room, settings, self._reusable_entries()
            ),
        )
        changed, documents, are_all_notes = [], [], VAULT_JSON not in paths
        # Each document is made right after its reading, while the parser still remembers the text.
        for each in map(self.extractor.complete, found):
            are_all_notes &= bool(each.entry and each.entry.note)
            catalog.edit_marks.check(each.path, each.text, settings.log_section)
            old, is_lost = catalog.entries.get(each.path), each.path in self._unsearchable
            if each.entry != old or is_lost:
                changed.append(each)
                if each.path in taken:
                    documents.append(document := prepared[each.path].document)
                    document.path = each.path  # One string for the catalog and the search.
                elif is_lost or _searchable(each.entry) != _searchable(old):
                    documents.append(Document.of_reading(each))
        if are_all_notes:
            return None, changed, documents
        # Read after the files: those that went with the vault's mount were not deleted.
        last_good = (catalog.rules.guard if self._has_rules else None) or self.mount.guard
        return load_rules(self.root, self.mount.id, last_good), changed, documents

    def _apply(self, rules: Rules | None, readings: list[Reading]) -> list[Change]:
        changes = self._apply_rules(rules) if rules else []
        for path, entry, _ in readings:
            old = self.catalog.entries.get(path)
            change = _change(path, old, entry)
            self.catalog.put(path, entry)
            self._unsearchable.discard(path)
            self._unsaved += 1
            if change and _is_announced(path):
                changes.append(change)
            elif _without_stamp(old) != _without_stamp(entry):
                self.catalog.bump_version()
        return changes

    def _apply_rules(self, rules: Rules) -> list[Change]:
        old, had_rules, self._has_rules = self.catalog.rules, self._has_rules, True
        if rules.warning and (rules.warning != old.warning or not had_rules):
            log.warning(f"{VAULT_JSON} is malformed", vault=self.mount.id, reason=rules.warning)
        self.catalog.set_rules(rules)
        is_edited = had_rules and (rules.schema, rules.warning) != (old.schema, old.warning)
        return [Change(VAULT_JSON, "modified")] if is_edited else []


def _drop_old_layout(cache: Path) -> None:
    """Delete a cache of release 0.1, whose files hold notes' text and would never be updated."""
    if (cache / "format").exists():
        shutil.rmtree(cache)


def _without_stamp(entry: Entry | None) -> Entry | None:
    return entry and replace(entry, stamp=UNSURE)


def _searchable(entry: Entry | None) -> object:
    """All that a file's search document is made from."""
    return entry and (entry.etag, entry.note, entry.extract)


def _change(path: str, old: Entry | None, new: Entry | None) -> Change | None:
    if (old is None) != (new is None):
        return Change(path, "added" if new else "deleted")
    if old and new and _content_version(old) != _content_version(new):
        return Change(path, "modified")
    return None


def _content_version(entry: Entry) -> object:
    """An attachment is not read, so its time of change stands for its content."""
    return (entry.etag, entry.skipped) if is_markdown(entry.path) else entry.modified


def _is_announced(path: str) -> bool:
    """Editors' temporary files are not, and `vault.json` is when its settings change."""
    return is_markdown(path) or (is_attachment(path) and path != VAULT_JSON)
