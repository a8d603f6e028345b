"""Answers people's requests for notes, names and the index."""

import asyncio

import msgspec
from msgspec import Raw

from verger.indexer.catalog.batches import sorted_in_steps, yielding_batches
from verger.indexer.catalog.hidden_report import hidden_report
from verger.indexer.catalog.resolving import resolve_name
from verger.indexer.indexer import Indexer
from verger.shared.etags import etag, etag_matches
from verger.shared.messages.base import Call, Tagged
from verger.shared.messages.hidden import Hidden, ListHidden
from verger.shared.messages.reads import (
    GetIndex,
    GetSchema,
    Index,
    NoteMeta,
    NotePath,
    NoteText,
    ReadNote,
    ResolveName,
)
from verger.shared.paths import note_path
from verger.shared.schema import Schema

_NOTES_PER_BATCH = 250
_GAP = b"\0"
"""Stands for the notes in an encoded reply. No JSON has this byte."""

_encode = msgspec.json.Encoder().encode


async def get_index(indexer: Indexer, request: GetIndex, call: Call) -> bytes:
    """List every note, in batches. If the vault changes meanwhile, the ETag no longer matches.

    It gives the reply as JSON, since encoding a large vault's at once would hold up other vaults.
    """
    vault = indexer.vault(request.vault, call)
    catalog = vault.catalog
    tag = etag(_encode((catalog.version, vault.mount.id, vault.warnings)))
    if etag_matches(request.if_none_match or "", tag):
        return _encode(Tagged(tag))
    ordered = await asyncio.to_thread(sorted_in_steps, list(catalog.notes))
    slices = [
        _encode(notes)[1:-1]
        async for paths in yielding_batches(ordered, _NOTES_PER_BATCH)
        if (notes := [catalog.describe(path) for path in paths if path in catalog.notes])
    ] or [b""]
    index = Index(vault.mount.id, catalog.rules.schema, [], catalog.skipped(), vault.warnings)
    outline = Tagged(tag, msgspec.structs.replace(index, notes=[Raw(_GAP)]))
    before, after = _encode(outline).split(_GAP)
    slices[0] = before + slices[0]
    slices[-1] += after
    # A large join of bytes lets go of the GIL.
    return await asyncio.to_thread(b",".join, slices)


async def get_schema(indexer: Indexer, request: GetSchema, call: Call) -> Schema:
    return indexer.vault(request.vault, call).catalog.rules.schema


async def read_note(indexer: Indexer, request: ReadNote, call: Call) -> Tagged[NoteText]:
    vault = indexer.vault(request.vault, call)
    path, content = await vault.read(note_path(request.path))
    if etag_matches(request.if_none_match or "", content.etag):
        return Tagged(content.etag)
    meta = NoteMeta(vault.catalog.notes[path].frontmatter)
    return Tagged(content.etag, NoteText(content.text, vault.catalog.describe(path), meta))


async def resolve(indexer: Indexer, request: ResolveName, call: Call) -> NotePath:
    catalog = indexer.vault(request.vault, call).catalog
    ignore = [request.besides] if request.besides else []
    return NotePath(resolve_name(catalog, request.name, as_agent=False, ignore=ignore))


async def list_hidden(indexer: Indexer, request: ListHidden, call: Call) -> Hidden:
    await indexer.vault(request.vault, call).check_rules()
    return hidden_report(indexer.vault(request.vault, call).catalog)


HANDLERS = (get_index, get_schema, read_note, resolve, list_hidden)
