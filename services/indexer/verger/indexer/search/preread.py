"""Reads the notes of a folder that is about to be mounted, so that its first scan need not."""

from pathlib import Path
from typing import NamedTuple, Self

from verger.indexer.catalog.entry_table import EntryTable
from verger.indexer.disk.entries import Reading, ReadSettings, read_entries
from verger.indexer.disk.walk import UNSURE, walk
from verger.indexer.search.documents import Document
from verger.shared import limits

_KEPT_BYTES = 32 * limits.MB


class Preread(NamedTuple):
    root: Path
    settings: ReadSettings
    entries: EntryTable
    """A scan that reads a file again takes its entry from here, if the text is the same."""
    folders: list[str]
    ready: dict[str, tuple[Reading, Document]]
    """The first notes, with their text. A scan takes these unread, if they are unchanged."""

    @classmethod
    def of_folder(cls, root: Path, settings: ReadSettings) -> Self:
        """Blocks."""
        listing, entries, ready, size = walk(root), EntryTable(), {}, 0
        for reading in read_entries(root, listing.stamps, (), limits.NOTES_PER_VAULT, settings):
            path, entry, _ = reading
            entries.put(path, entry)
            if entry and entry.note and entry.stamp != UNSURE and size < _KEPT_BYTES:
                ready[path] = reading, Document.of_reading(reading)
                size += entry.size + 1000  # What a note takes besides its text.
        folders = [each.rstrip("/") for each in listing.folders if each]
        return cls(root, settings, entries, folders, ready)
