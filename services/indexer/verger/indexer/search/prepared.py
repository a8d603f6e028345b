"""Reads changed notes and prepares them for the search index. Worker processes run this."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from verger.indexer.disk.entries import Entry, ReadSettings, read_entries
from verger.indexer.disk.walk import UNSURE
from verger.indexer.search.documents import Document


class Prepared(NamedTuple):
    entry: Entry
    document: Document


def prepare_notes(
    root: Path, paths: list[str], settings: ReadSettings, parsed: Mapping[str, Entry]
) -> dict[str, Prepared]:
    """Prepare the notes whose text is not that of their entry in `parsed`.

    One whose stamp cannot show later that it is still the same is left out.
    """
    prepared = {}
    for reading in read_entries(root, paths, (), len(paths), settings, parsed):
        path, entry, _ = reading
        is_changed = entry and (path not in parsed or parsed[path].etag != entry.etag)
        if entry and entry.note and entry.stamp != UNSURE and is_changed:
            document = Document.of_reading(reading)
            document.prepare_fields()
            prepared[path] = Prepared(entry, document)
    return prepared
