"""Lists the proposals in the inbox, and finds the notes that one would retire."""

import asyncio
import posixpath
import re
from pathlib import Path

from msgspec.structs import asdict

from verger.indexer.catalog.batches import yielding_batches
from verger.indexer.catalog.catalog import Catalog
from verger.indexer.disk.entries import Content, read_content
from verger.indexer.handlers.moves import find_by_etag, find_linkers
from verger.indexer.handlers.peer import refreshed
from verger.indexer.indexer import Indexer
from verger.shared.errors import VergerError
from verger.shared.messages.base import Call
from verger.shared.messages.inbox import Conflict, Inbox, ListInbox, Proposal
from verger.shared.messages.moves import FindSuperseded, Superseded
from verger.shared.notes.frontmatter import Frontmatter
from verger.shared.notes.inert import find_concealed
from verger.shared.notes.names import key, name_of
from verger.shared.notes.parse import Parsed, parse_note
from verger.shared.notes.standing import superseded_targets
from verger.shared.paths import is_conflict_copy

_PROPOSALS_PER_BATCH = 10
_CONFLICT_MARK = re.compile(
    r"(?: ?\([^()]*conflict[^()]*\)|\.sync-conflict-.*|_conflict-.*)$", re.IGNORECASE
)


async def list_inbox(indexer: Indexer, request: ListInbox, call: Call) -> Inbox:
    """List a page of the proposals. The gateway adds what only the ledger knows."""
    vault = indexer.vault(request.vault, call)
    if vault.catalog.inbox:
        await vault.catalog.prepare_lookalikes()
    catalog, waiting = vault.catalog, sorted(vault.catalog.inbox)
    files = await asyncio.to_thread(
        _read_all, vault.root, waiting[request.offset :][: request.limit]
    )
    proposals = []
    async for paths in yielding_batches(list(files), _PROPOSALS_PER_BATCH):
        proposals += [_describe(catalog, p, *files[p]) for p in paths if p in catalog.inbox]
    return Inbox(proposals, [], len(waiting))


async def find_superseded(indexer: Indexer, request: FindSuperseded, call: Call) -> Superseded:
    note = await asyncio.to_thread(parse_note, request.path, request.text)
    return Superseded(_superseded((await refreshed(indexer, request)).catalog, request.path, note))


def _read_all(root: Path, paths: list[str]) -> dict[str, tuple[Content, list[str]]]:
    """Read each proposal that is still there, and list the warnings about its text."""
    files = {}
    for path in paths:
        try:
            content = read_content(root, path)
        except VergerError:
            continue
        files[path] = content, [found.sentence for found in find_concealed(content.text)]
    return files


def _describe(catalog: Catalog, path: str, content: Content, warnings: list[str]) -> Proposal:
    note = catalog.notes[path]
    kind = catalog.rules.schema.types.get(note.type or "")
    duplicates = [clash.path for clash in catalog.clashes(path, note.aliases) if clash.path != path]
    proposal = Proposal(
        path=path,
        actor=None,
        time=None,
        warnings=warnings,
        retires=_superseded(catalog, path, note),
        name=note.name,
        type=note.type,
        source=Frontmatter(note.frontmatter).text("source"),
        target=f"{kind.folder}/{posixpath.basename(path)}" if kind and kind.folder else None,
        duplicates=duplicates,
        similar=catalog.similar(
            path,
            (*note.aliases, note.title),
            lambda other: other not in (path, *duplicates),
            note.fingerprint,
        ),
        etag=content.etag,
        contributors=[],
    )
    if not is_conflict_copy(path):
        return proposal
    proposal.target, proposal.retires = None, []
    return Conflict(**asdict(proposal), original=_original_of(catalog, path))


def _original_of(catalog: Catalog, copy: str) -> str | None:
    """Find the one note whose name is the copy's, less what the sync tool added to it."""
    name = _CONFLICT_MARK.sub("", name_of(copy))
    paths = catalog.name_index.names.get(key(name), ())
    return paths[0] if len(paths) == 1 else None


def _superseded(catalog: Catalog, path: str, note: Parsed) -> list[str]:
    """List the filed notes that this one supersedes. A hidden note counts on neither side."""
    targets, hidden = superseded_targets(note), catalog.hidden_files
    if not targets or not hidden.visibility.can_read(path, note):
        return []

    def is_filed(other: str) -> bool:
        is_other_note = other != path and other in catalog.notes
        return is_other_note and other not in catalog.inbox and hidden.sees(other)

    found = (catalog.name_index.resolve(target, path, is_filed) for target in targets)
    return list(dict.fromkeys(filter(None, found)))


HANDLERS = (list_inbox, find_superseded, find_linkers, find_by_etag)
