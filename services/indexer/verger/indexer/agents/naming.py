"""Which note an agent means."""

import re

from verger.indexer.catalog.catalog import Catalog
from verger.shared.errors import Code, VergerError
from verger.shared.notes.names import name_of
from verger.shared.paths import clean_path, is_markdown

_WIKILINK = re.compile(r"!?\[\[([^|#\]]+).*\]\]")
_PATH_OUT = re.compile(r"^[/\\]|(?:^|[/\\])\.\.[/\\]")
_LISTED = 20


def find_note(catalog: Catalog, given: str) -> str:
    """By name, alias, title or path. A forbidden note is refused exactly as an absent one is."""
    sees = catalog.hidden_files.of_agent()
    name = link[1].strip() if (link := _WIKILINK.fullmatch(given.strip())) else given.strip()
    if _PATH_OUT.search(name):
        clean_path(name)
    # A link may fall back on a namesake in another folder, but a write to `daily/x` must not.
    is_fenced = "/" in name and catalog.hidden_files.guard.hides(name)
    tied = [] if is_fenced or not name else catalog.name_index.candidates(name, "", sees)
    paths = sorted(filter(is_markdown, tied))
    if not paths:
        raise unknown_note(catalog, name)
    if len(paths) > 1:
        raise VergerError(
            Code.AMBIGUOUS,
            f"{len(paths)} notes answer to that name: {', '.join(paths[:_LISTED])}. "
            "Call again with the path of the one that you mean.",
            paths=paths[:_LISTED],
        )
    return paths[0]


def unknown_note(catalog: Catalog, name: str) -> VergerError:
    """It does not repeat the name, which may be a forbidden note's."""
    similar = [
        each.path for each in catalog.similar(f"{name_of(name)}.md", (), catalog.hidden_files.sees)
    ]
    hint = f" Did you mean {' or '.join(similar)}?" if similar else ""
    return VergerError(
        Code.NOT_FOUND,
        f"No note has that name, alias, title or path.{hint} "
        "Use search to find it, or propose it if it is new.",
    )
