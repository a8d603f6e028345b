"""Writes the text that a model reads in answer to the tool's `links`."""

from collections.abc import Callable
from functools import partial

from verger.indexer.agents.note_lines import marked_path
from verger.indexer.catalog.catalog import Catalog
from verger.shared.notes.links import is_attachment
from verger.shared.paths import is_markdown
from verger.shared.wording import excerpt

_LISTED = 50
_LINE_CHARS = 400


def links_text(catalog: Catalog, path: str) -> str:
    sees, resolve = catalog.hidden_files.sees, catalog.name_index.resolve
    note = catalog.notes.get(path)
    outbound: dict[str, None] = {}
    unresolved = []
    for target in note.links if note else ():
        if meant := resolve(target, path, sees):
            if meant != path and is_markdown(meant):
                outbound[meant] = None
        # A link to a hidden note is left out: it is neither shown nor a note worth writing.
        elif not (is_attachment(target) or resolve(target, path)) and sees(f"{target}.md"):
            unresolved.append(target)
    mark = partial(marked_path, catalog)
    return "\n".join(
        [
            mark(path),
            _section("Links to", list(outbound), mark),
            _section("Backlinks", sorted(catalog.backlinks_for_agent(path)), mark),
            _section("Unresolved links (notes worth writing)", unresolved, str),
        ]
    )


def _section(heading: str, items: list[str], describe: Callable[[str], str]) -> str:
    lines = [f"- {excerpt(describe(item), _LINE_CHARS)}" for item in items[:_LISTED]]
    if len(items) > _LISTED:
        lines.append(f"…and {len(items) - _LISTED} more.")
    return "\n".join([f"{heading}:", *lines]) if lines else f"{heading}: none"
