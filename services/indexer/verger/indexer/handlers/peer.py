"""Answers triage's questions about names and links, after indexing what it has written."""

from typing import Any

from verger.indexer.catalog.hidden_report import hidden_report
from verger.indexer.catalog.resolving import resolve_name
from verger.indexer.disk.walk import is_indexable
from verger.indexer.handlers.status import info
from verger.indexer.indexer import Indexer
from verger.indexer.vault import IndexedVault
from verger.shared.messages.base import Call, Ok
from verger.shared.messages.hidden import Hidden
from verger.shared.messages.peer import (
    AwaitIndexed,
    FindHidden,
    FindNameClashes,
    FindNote,
    ListSymlinks,
    Locate,
    Located,
    NameClashes,
    PeerRead,
    Refresh,
    ReloadRegistry,
    Symlinks,
)
from verger.shared.messages.reads import NotePath
from verger.shared.messages.vaults import VaultInfo
from verger.shared.notes.name_index import anything, is_spelled, key
from verger.shared.paths import is_markdown


async def reload_registry(indexer: Indexer, request: ReloadRegistry, call: Call) -> Ok:
    await indexer.reload()
    return Ok(True)


async def await_indexed(indexer: Indexer, request: AwaitIndexed, call: Call) -> VaultInfo:
    await indexer.reload()
    vault = await indexer.mounted(request.vault)
    if vault.progress is None and vault.problem:
        # Triage may just have ended the outage, by putting the folder back.
        vault.invalidate()
    await vault.until_scanned()
    return info(indexer.registry, await refreshed(indexer, request))


async def refresh(indexer: Indexer, request: Refresh, call: Call) -> Ok:
    await refreshed(indexer, request)
    return Ok(True)


async def find_name_clashes(indexer: Indexer, request: FindNameClashes, call: Call) -> NameClashes:
    catalog = (await refreshed(indexer, request, for_agent=request.as_agent)).catalog
    if request.as_agent:
        await catalog.prepare_lookalikes()
    sees = catalog.hidden_files.of_agent() if request.as_agent else anything
    passed = set(request.ignore)

    def counts(path: str) -> bool:
        return path not in passed and sees(path)

    clashes = catalog.clashes(request.path, request.aliases, counts)
    passed.update(clash.path for clash in clashes)
    similar = []
    if request.as_agent:
        similar = catalog.similar(request.path, request.aliases, counts, request.fingerprint)
    return NameClashes(clashes, similar, len(catalog.inbox))


async def locate(indexer: Indexer, request: Locate, call: Call) -> Located:
    catalog = (await refreshed(indexer, request, for_agent=True)).catalog
    sees = catalog.hidden_files.of_agent()
    path = None if request.note is None else resolve_name(catalog, request.note, as_agent=True)
    targets = {}
    for target in request.targets:
        dated = list(filter(sees, catalog.dated.get(key(target), ())))
        meant = catalog.name_index.resolve(target, path or "", sees)
        meant = meant or (dated[0] if len(dated) == 1 else None)
        if meant and is_markdown(meant) and not is_spelled(target, meant):
            targets[target] = catalog.name_index.link_to(meant, sees)
    return Located(path, targets, catalog.hidden_files.symlinks)


async def find_note(indexer: Indexer, request: FindNote, call: Call) -> NotePath:
    catalog = (await refreshed(indexer, request)).catalog
    path = resolve_name(
        catalog, request.name, as_agent=False, ignore=request.ignore, in_inbox=request.in_inbox
    )
    return NotePath(path)


async def list_symlinks(indexer: Indexer, request: ListSymlinks, call: Call) -> Symlinks:
    return Symlinks((await refreshed(indexer, request)).catalog.hidden_files.symlinks)


async def find_hidden(indexer: Indexer, request: FindHidden, call: Call) -> Hidden:
    return hidden_report((await refreshed(indexer, request, for_agent=True)).catalog)


async def refreshed(
    indexer: Indexer, request: PeerRead[Any], *, for_agent: bool = False
) -> IndexedVault:
    vault = await indexer.mounted(request.vault)
    vault.require_ready()
    if for_agent:
        await vault.check_rules()
    await vault.refresh(filter(is_indexable, request.refresh))
    return vault


HANDLERS = (
    reload_registry,
    await_indexed,
    refresh,
    find_name_clashes,
    locate,
    find_note,
    list_symlinks,
    find_hidden,
)
