"""A vault summarised as markdown."""

import re
from collections.abc import Sequence
from itertools import islice, takewhile

from verger.indexer.catalog.catalog import Catalog
from verger.indexer.catalog.missing_notes import highest, missing_notes, most_linked
from verger.indexer.catalog.sorted_notes import newest_filed, sorted_notes_of, unfiled
from verger.indexer.indexer import Indexer
from verger.shared.messages.base import Call
from verger.shared.messages.views import GetOverview, Overview

_ROWS = 10
_TYPES = 30
_CELL_CHARS = 200
_SYNTAX = re.compile(r"[\\`*\[\]<>|~&#$^]|(?<![^\W_])_|_(?![^\W_])|=(?==)|%(?=%)")


async def get_overview(indexer: Indexer, request: GetOverview, call: Call) -> Overview:
    vault = indexer.vault(request.vault, call)
    catalog, inbound = vault.catalog, vault.catalog.links.inbound
    wanted = await most_linked(await missing_notes(catalog), _ROWS)
    linked = await highest(inbound, lambda path: len(inbound.get(path, ())), _ROWS)
    sorted_notes = await sorted_notes_of(catalog)
    types = sorted_notes.tally(unfiled(catalog)).types.most_common(_TYPES)
    newest = islice(newest_filed(catalog, sorted_notes), _ROWS)
    parts = [
        f"# {_literal(vault.mount.display_name or catalog.rules.schema.name)}",
        f"Notes: {catalog.note_count:,}. Waiting in the inbox: {len(catalog.inbox):,}.",
        _table("Types", ("Type", "Notes"), [(kind or "(none)", total) for kind, total in types]),
        _table(
            "Recently updated",
            ("Note", "Path", "Updated"),
            [
                (_title(catalog, path), path, catalog.notes[path].updated or "")
                for path in takewhile(lambda path: catalog.notes[path].updated, newest)
            ],
        ),
        _table(
            "Most linked",
            ("Note", "Path", "Linked from"),
            [(_title(catalog, path), path, len(inbound.get(path, ()))) for path in linked],
        ),
        _table(
            "Linked but not written",
            ("Name", "Linked from"),
            [(missing.target, len(missing.sources)) for missing in wanted],
        ),
        _table(
            "Inbox",
            ("Proposal", "Path"),
            [(_title(catalog, path), path) for path in sorted(catalog.inbox)[:_ROWS]],
        ),
    ]
    return Overview("\n\n".join(filter(None, parts)) + "\n")


def _title(catalog: Catalog, path: str) -> str:
    return catalog.notes[path].title if path in catalog.notes else ""


def _table(heading: str, columns: Sequence[str], rows: Sequence[Sequence[str | int]]) -> str:
    if not rows:
        return ""
    lines = [columns, ["---"] * len(columns), *([_literal(cell) for cell in row] for row in rows)]
    return f"## {heading}\n\n" + "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _literal(value: str | int) -> str:
    """One line that markdown shows as it is."""
    if isinstance(value, int):
        return f"{value:,}"
    return _SYNTAX.sub(r"\\\g<0>", " ".join(value[:_CELL_CHARS].split()))
