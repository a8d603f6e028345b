"""Lists a vault by folder and by tag, and picks the notes for the web app's Home."""

from bisect import bisect_left
from collections import Counter
from itertools import islice

import msgspec

from verger.indexer.catalog.catalog import Catalog
from verger.indexer.catalog.sorted_notes import path_order, sorted_notes_of, unfiled
from verger.indexer.indexer import Indexer
from verger.shared.messages.base import Call
from verger.shared.messages.browse import (
    AttachmentFolder,
    Folder,
    GetAttachmentFolder,
    GetHome,
    Home,
    ListFolder,
    ListTags,
    NoteRow,
    Subfolder,
    Tags,
)
from verger.shared.paths import note_path

_RECENT_NOTES = 6
_PINNED_NOTES = 20


async def list_folder(indexer: Indexer, request: ListFolder, call: Call) -> Folder:
    catalog = indexer.vault(request.vault, call).catalog
    paths = (await sorted_notes_of(catalog)).by_path
    folder = request.path.strip("/")
    first, end = _position(paths, f"{folder}\0"), _position(paths, f"{folder}\1")
    start = first
    if request.around:
        at = bisect_left(paths, path_order(request.around), key=path_order)
        if first + request.limit <= at < end:
            start = min(at - request.limit // 2, end - request.limit)
    stop = min(end, start + request.limit)
    notes = [_row(catalog, path) for path in paths[start:stop]]
    return Folder(_subfolders(paths, folder), notes, start - first, end - stop)


def _position(paths: list[str], key: str) -> int:
    """Search by `path_order`'s key: the folder, a NUL, then the file name."""
    return bisect_left(paths, key.casefold(), key=path_order)


def _subfolders(paths: list[str], folder: str) -> list[Subfolder]:
    """Count each subfolder's notes by jumping over them, so that large ones cost no more."""
    depth = folder.count("/") + 1 if folder else 0
    # "0" is the character after "/".
    at = _position(paths, f"{folder}/" if folder else "\1")
    end = _position(paths, f"{folder}0") if folder else len(paths)
    counts: Counter[str] = Counter()
    while at < end:
        parts = paths[at].split("/")
        child = "/".join(parts[: depth + 1])
        after = _position(paths, child + ("\1" if len(parts) == depth + 2 else "0"))
        counts[child] += after - at
        at = after
    return [Subfolder(path, counts[path]) for path in sorted(counts, key=str.casefold)]


async def list_tags(indexer: Indexer, request: ListTags, call: Call) -> Tags:
    catalog = indexer.vault(request.vault, call).catalog
    await catalog.facets.prepare("tag:")
    table = catalog.facets.table("tag")
    ordered = sorted(table, key=lambda tag: (-len(table[tag]), tag))
    return Tags({tag: len(table[tag]) for tag in ordered})


async def get_home(indexer: Indexer, request: GetHome, call: Call) -> Home:
    catalog = indexer.vault(request.vault, call).catalog
    newest = (await sorted_notes_of(catalog)).last_changed_first
    left_out = unfiled(catalog) | catalog.templates
    recent = islice((path for path in newest if path not in left_out), _RECENT_NOTES)
    pinned = sorted(path for path in catalog.pinned if path not in left_out)[:_PINNED_NOTES]
    return Home([_row(catalog, path) for path in pinned], [_row(catalog, path) for path in recent])


async def get_attachment_folder(
    indexer: Indexer, request: GetAttachmentFolder, call: Call
) -> AttachmentFolder:
    obsidian = indexer.vault(request.vault, call).catalog.rules.obsidian
    if not obsidian.attachment_folder:
        return AttachmentFolder("attachments")
    return AttachmentFolder(obsidian.attachment_folder_for(note_path(request.path)))


def _row(catalog: Catalog, path: str) -> NoteRow:
    note = catalog.describe(path)
    row = msgspec.convert(note, NoteRow, from_attributes=True)
    # A template's heading is a placeholder, also outside Obsidian's folder for templates.
    if note.template or note.title.startswith(("{{", "<%")):
        row.title = note.name
    return row
