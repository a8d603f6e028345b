"""Listing notes a page at a time, and completing their names."""

from collections.abc import Iterator
from itertools import filterfalse, islice

from verger.indexer.catalog.sorted_notes import newest_filed, sorted_notes_of, unfiled
from verger.indexer.indexer import Indexer
from verger.indexer.search.completion import name_matches
from verger.indexer.search.filters import apply_filters
from verger.indexer.vault import IndexedVault
from verger.shared.errors import Code, VergerError
from verger.shared.messages.base import Call
from verger.shared.messages.views import (
    ListNotes,
    NotePage,
    Suggestion,
    Suggestions,
    SuggestNotes,
)
from verger.shared.notes.name_index import key
from verger.shared.paths import is_conflict_copy

_CANDIDATES = 100


async def list_notes(indexer: Indexer, request: ListNotes, call: Call) -> NotePage:
    catalog = indexer.vault(request.vault, call).catalog
    await catalog.facets.prepare(request.q)
    sorted_notes = await sorted_notes_of(catalog)
    filtered = apply_filters(catalog, request.q)
    among = filtered.paths
    if filtered.words or filtered.task:
        words = filtered.words or request.q
        raise VergerError(
            Code.INVALID,
            f"'{words[:80]}' is not a filter on a property that some note has. "
            "List with filters such as type:project, and search for words or tasks.",
        )
    left_out = unfiled(catalog) | filtered.left_out
    paths: Iterator[str] = filterfalse(left_out.__contains__, sorted_notes.by_path)
    total = len(sorted_notes.by_path) - len(left_out)
    if among is not None:
        paths, total = filter(among.__contains__, paths), len(among) - len(among & left_out)
    page = islice(paths, min(request.offset, total), min(request.offset + request.limit, total))
    types, folders = sorted_notes.tally(unfiled(catalog))
    notes = list(map(catalog.describe, page))
    return NotePage(notes, total, dict(types.most_common()), dict(sorted(folders.items())))


async def suggest_notes(indexer: Indexer, request: SuggestNotes, call: Call) -> Suggestions:
    vault = indexer.vault(request.vault, call)
    catalog = vault.catalog
    folder, _, name = request.q.strip().rpartition("/")
    if name:
        paths = _completions(vault, folder, name, request.limit)
    else:
        sorted_notes = await sorted_notes_of(catalog)
        offered = sorted_notes.within(folder) if folder else newest_filed(catalog, sorted_notes)
        paths = list(islice(offered, request.limit))
    notes = ((path, catalog.notes[path]) for path in paths)
    return Suggestions(
        [
            Suggestion(path, note.title, note.type, catalog.name_index.link_to(path))
            for path, note in notes
        ]
    )


def _completions(vault: IndexedVault, folder: str, name: str, limit: int) -> list[str]:
    """Match a partial name: exact names, word prefixes in names, in titles, then substrings."""
    catalog = vault.catalog
    start = key(name)
    found: dict[str, None] = {}

    def is_new(path: str) -> bool:
        return path in catalog.notes and path not in found and not is_conflict_copy(path)

    def closeness(path: str) -> tuple[bool, bool, int, str]:
        own = key(catalog.notes[path].name)
        return folder.casefold() not in path.casefold(), not own.startswith(start), len(own), path

    for table in (catalog.name_index.names, catalog.name_index.aliases):
        found |= dict.fromkeys(sorted(filter(is_new, table.get(start, ())), key=closeness))
    typed, most = name.removesuffix(".md"), max(limit, _CANDIDATES)
    for paths in name_matches(vault.updater.text, typed, is_new, most):
        found |= dict.fromkeys(sorted(paths, key=closeness))
        if len(found) >= limit:
            break
    return list(found)[:limit]
