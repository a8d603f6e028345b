"""The text that a model reads in answer to search, read and links."""

from collections.abc import Iterator

from verger.indexer.catalog.catalog import Catalog
from verger.shared.errors import Code, VergerError
from verger.shared.messages.reads import Hit
from verger.shared.notes.links import is_attachment
from verger.shared.paths import is_markdown
from verger.shared.wording import excerpt

PAGE_CHARS = 12_000
_LISTED = 50
_LINE_CHARS = 400


def hits_text(hits: list[Hit]) -> str:
    """Without scores, which forbidden notes have a part in."""
    if not hits:
        return "No notes match. Try fewer or other words; if the thing is new, propose it."
    lines: list[str] = []
    room = PAGE_CHARS
    for hit in hits:
        about = hit.snippet if hit.snippet == hit.title else f"{hit.title} — {hit.snippet}"
        kind = f" ({excerpt(hit.type, 40)})" if hit.type else ""
        line = f"- {hit.path}{kind}: {excerpt(about, _LINE_CHARS)}"
        if (room := room - len(line) - 1) < 0:
            lines.append(f"…and {len(hits) - len(lines)} more. Narrow the search to see them.")
            break
        lines.append(line)
    return "\n".join(lines)


def page_text(text: str, page: int) -> str:
    """A short note is given as it is."""
    pages = list(_pages(text))
    if page > len(pages):
        raise VergerError(Code.INVALID, f"There is no page {page}: the last is {len(pages)}.")
    if len(pages) == 1:
        return text
    more = f" Read with page={page + 1} for more." if page < len(pages) else ""
    return f"{pages[page - 1]}\n[Page {page} of {len(pages)}.{more}]"


def links_text(catalog: Catalog, path: str) -> str:
    hidden_files, name_index = catalog.hidden_files, catalog.name_index
    note = catalog.notes.get(path)
    outbound: dict[str, None] = {}
    wanted = []
    for target in note.links if note else ():
        if meant := name_index.resolve(target, path, hidden_files.sees):
            if meant != path and is_markdown(meant):
                outbound[meant] = None
        elif not (is_attachment(target) or name_index.resolve(target, path)) and hidden_files.sees(
            target
        ):
            wanted.append(target)
    sections = {
        "Links to": list(outbound),
        "Backlinks": sorted(filter(hidden_files.sees, catalog.links.inbound.get(path, ()))),
        "Unresolved links (notes worth writing)": wanted,
    }
    return "\n".join([path, *(_section(heading, items) for heading, items in sections.items())])


def _section(heading: str, items: list[str]) -> str:
    lines = [f"- {excerpt(item, _LINE_CHARS)}" for item in items[:_LISTED]]
    if len(items) > _LISTED:
        lines.append(f"…and {len(items) - _LISTED} more.")
    return "\n".join([f"{heading}:", *lines]) if lines else f"{heading}: none"


def _pages(text: str) -> Iterator[str]:
    start = 0
    while len(text) - start > PAGE_CHARS:
        end = (
            text.rfind("\n", start + PAGE_CHARS // 2, start + PAGE_CHARS) + 1 or start + PAGE_CHARS
        )
        yield text[start:end]
        start = end
    yield text[start:]
