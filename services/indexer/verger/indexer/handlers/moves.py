"""Answers triage's questions about notes that move: what links to them, and where they went."""

import asyncio

from verger.indexer.catalog.entry_table import heads
from verger.indexer.handlers.peer import refreshed
from verger.indexer.indexer import Indexer
from verger.shared.messages.base import Call
from verger.shared.messages.moves import FindByEtag, FindLinkers, Linkers, PathsByEtag
from verger.shared.notes.name_index import key


async def find_linkers(indexer: Indexer, request: FindLinkers, call: Call) -> Linkers:
    catalog = (await refreshed(indexer, request)).catalog
    index = catalog.name_index

    def namesakes(paths: list[str]) -> set[str]:
        names = {key(path.rpartition("/")[2]) for path in paths}
        tables = (index.names, index.attachments)
        return {path for name in names for table in tables for path in table.get(name, ())}

    linked = namesakes(request.paths)
    notes = {source for path in linked for source in catalog.links.inbound.get(path, ())}
    files = (path for paths in index.attachments.values() for path in paths)
    canvases = [path for path in files if path.endswith(".canvas")]
    return Linkers(sorted(linked | namesakes(request.targets)), sorted(notes), sorted(canvases))


async def find_by_etag(indexer: Indexer, request: FindByEtag, call: Call) -> PathsByEtag:
    entries = (await refreshed(indexer, request)).catalog.entries

    def scan() -> PathsByEtag:
        paths: dict[str, list[str]] = {etag: [] for etag in request.etags}
        for head in heads(entries):
            if head.etag in paths:
                paths[head.etag].append(head.path)
        return PathsByEtag(paths)

    return await asyncio.to_thread(scan)
