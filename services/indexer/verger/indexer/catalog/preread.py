"""Reads the notes of a folder that is about to be mounted, so that its first scan need not."""

from pathlib import Path
from typing import Any, NamedTuple, Self

from verger.indexer.catalog.entry_table import EntryTable
from verger.indexer.disk.entries import ReadSettings, read_entries
from verger.indexer.disk.walk import walk
from verger.shared import limits


class Preread(NamedTuple):
    """A scan still reads each file, and takes its entry from here only if the text is the same."""

    root: Path
    settings: ReadSettings
    entries: EntryTable
    folders: list[str]
    ready: dict[str, Any] = {}  # noqa: RUF012

    @classmethod
    def of_folder(cls, root: Path, settings: ReadSettings) -> Self:
        """Blocks."""
        listing, entries = walk(root), EntryTable()
        room = limits.NOTES_PER_VAULT
        for path, entry, _ in read_entries(root, listing.stamps, (), room, settings):
            entries.put(path, entry)
        return cls(root, settings, entries, [each.rstrip("/") for each in listing.folders if each])
