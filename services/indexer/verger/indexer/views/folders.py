"""Answering questions about a folder that may not be mounted yet."""

import asyncio
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from verger.indexer.catalog.catalog import Catalog
from verger.indexer.catalog.hidden_report import hidden_report
from verger.indexer.disk.entries import read_properties
from verger.indexer.disk.walk import walk
from verger.indexer.indexer import Indexer
from verger.indexer.vault import IndexedVault
from verger.indexer.views.fitting import describe_changes, fit_schema
from verger.shared.errors import VergerError
from verger.shared.messages.base import Call
from verger.shared.messages.reads import Skipped
from verger.shared.messages.vault_settings import DescribeFolder, FindFit, Fit, FolderSummary
from verger.shared.obsidian import read_settings
from verger.shared.paths import VAULT_JSON, folders_above
from verger.shared.rules import Guard, Rules, load_rules
from verger.shared.schema import Schema

_MARKDOWN_SUFFIXES = (".markdown", ".mdown", ".mkd", ".mkdn", ".mdx", ".qmd", ".rmd")
_OTHER_SUFFIXES = (".txt", ".org", ".rst", ".adoc", ".textile")
_OTHER_TOOLS = {
    "dendron.yml": "Dendron puts a link's label first, and Verger reads [[a|b]] as a link to a. "
    "Swap the two parts of such links.",
    "logseq/config.edn": "Logseq's block references and namespaces are not followed as links.",
}


async def find_fit(indexer: Indexer, request: FindFit, call: Call) -> Fit:
    if vault := await mounted_at(indexer, request.root):
        vault.require_ready()
        return await fit_to_catalog(vault.catalog, request.base, request.proposals)
    schema = await asyncio.to_thread(_fit_to_folder, Path(request.root), request.base)
    return Fit(schema, list(describe_changes(request.base, schema)))


async def describe_folder(indexer: Indexer, request: DescribeFolder, call: Call) -> FolderSummary:
    if vault := await mounted_at(indexer, request.root):
        vault.require_ready()
        return _summary(vault.catalog)
    root = Path(request.root)
    return await asyncio.to_thread(lambda: _summary(read_folder(root, request.schema)))


async def mounted_at(indexer: Indexer, root: str) -> IndexedVault | None:
    """The vault whose folder this is, once it is scanned and has its latest vault.json."""
    vault = next((each for each in indexer.vaults.values() if each.mount.path == root), None)
    if vault:
        await vault.until_scanned()
        # The watcher may not have reported an outage or a new vault.json yet.
        with suppress(VergerError):
            await vault.refresh([VAULT_JSON])
    return vault


def read_folder(root: Path, schema: Schema | None = None) -> Catalog:
    """Index a folder under its vault.json, else under `schema`, else under a fitted one. Blocks."""
    if os.path.lexists(root / VAULT_JSON):
        return Catalog.of_folder(root, load_rules(root, root.name, None))
    schema, obsidian = schema or _fit_to_folder(root, Schema(root.name)), read_settings(root)
    return Catalog.of_folder(root, Rules(schema, Guard.of(schema, obsidian), None, obsidian))


async def fit_to_catalog(catalog: Catalog, base: Schema, proposals: list[str] | None = None) -> Fit:
    """Fit a schema to a mounted vault. `proposals` is as in `FindFit`."""
    symlinks = dict(catalog.hidden_files.symlinks)
    waiting = None if proposals is None else set(proposals)
    notes, paths, obsidian = catalog.notes.copy(), list(catalog.entries), catalog.rules.obsidian

    def fit() -> Schema:
        folders = {folder for path in paths for folder in folders_above(path)}
        return fit_schema(
            base, notes.items(), folders, obsidian, symlinks=symlinks, proposals=waiting
        )

    schema = await asyncio.to_thread(fit)
    return Fit(schema, list(describe_changes(base, schema)))


def unread_files(paths: Iterable[str]) -> list[Skipped]:
    """The files that look like notes, or like another tool's settings, and that are not read."""
    found = []
    for path in paths:
        if path.lower().endswith(_MARKDOWN_SUFFIXES):
            found.append(Skipped(path, "Only .md files are notes: rename it to end in .md."))
        elif path.lower().endswith(_OTHER_SUFFIXES):
            found.append(Skipped(path, "Only .md files are notes: convert it to markdown."))
        elif path in _OTHER_TOOLS:
            found.append(Skipped(path, _OTHER_TOOLS[path]))
    return sorted(found, key=lambda each: each.path)


def _summary(catalog: Catalog) -> FolderSummary:
    skipped = catalog.skipped() + unread_files(catalog.entries)
    return FolderSummary(catalog.note_count, len(catalog.inbox), hidden_report(catalog), skipped)


def _fit_to_folder(root: Path, base: Schema) -> Schema:
    listing = walk(root)
    notes = read_properties(root, listing.stamps)
    folders = [each.rstrip("/") for each in listing.folders if each]
    return fit_schema(base, notes, folders, read_settings(root), symlinks={}, proposals=())


HANDLERS = (find_fit, describe_folder)
