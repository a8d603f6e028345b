"""Lists the notes that link to a note, each with the sentence around its link."""

import asyncio
import re
from collections.abc import Container
from pathlib import Path

from verger.indexer.disk.entries import no_such_note, read_content
from verger.indexer.indexer import Indexer
from verger.shared.errors import VergerError
from verger.shared.messages.base import Call
from verger.shared.messages.views import Backlink, Backlinks, ListBacklinks
from verger.shared.notes.links import Link, find_links
from verger.shared.notes.markdown import line_at
from verger.shared.paths import clean_path

_REACH = 200
"""How many characters on each side of a link are shown at most."""
_BLOCK_START = r"[ \t]*+(?:[-*+>|]|#+\s|\d+[.)]\s|[\w-]+::?\s)"
_BOUNDARY = re.compile(
    rf"(?<=[.!?])(?<!\b[A-Z]\.)(?<!\b[DMS][rst]\.)(?<!\d\.)\s+(?![a-z\s])|(?<=[。！？])"
    rf"|\n(?={_BLOCK_START}|\s*?\n|\Z)|(?<=\n)\r?\n|(?<=---)\r?\n|(?m:^#+ .*\n)"
)
_WIKILINK = re.compile(r"\[\[[^\[\]\n]*+\]\]")
_MARKER = re.compile(r"^(?:(?:[-*+>]|#+|\d+[.)])\s+)+")


async def list_backlinks(indexer: Indexer, request: ListBacklinks, call: Call) -> Backlinks:
    vault = indexer.vault(request.vault, call)
    catalog, path = vault.catalog, clean_path(request.path)
    if path not in catalog.entries:
        raise no_such_note(path)
    sources = sorted(catalog.links.linkers_of(path))
    wanted = {
        source: (catalog.notes[source].title, catalog.links.targets_meaning(path, source))
        for source in sources[request.offset : request.offset + request.limit]
        if source in catalog.notes
    }
    return Backlinks(await asyncio.to_thread(_read, vault.root, wanted), len(sources))


def _read(root: Path, wanted: dict[str, tuple[str, list[str]]]) -> list[Backlink]:
    found = []
    for source, (title, targets) in wanted.items():
        try:
            text = read_content(root, source).text
        except VergerError:
            continue  # It has just been deleted or damaged.
        if link := _first_link(text, targets):
            found.append(Backlink(source, title, line_at(text, link.start), _sentence(text, link)))
    return found


def _first_link(text: str, targets: Container[str]) -> Link | None:
    """A link in the body says more than one in a property."""
    links = (link for link in find_links(text) if link.target in targets)
    return min(links, key=lambda link: link.quote is not None, default=None)


def _sentence(text: str, link: Link) -> str:
    first, last = max(0, link.start - _REACH), min(len(text), link.end + _REACH)
    # No sentence ends inside a link, such as [[St. Ives]].
    around = _WIKILINK.sub(lambda found: "X" * len(found[0]), text[first:last])
    start, end = 0, len(around)
    for boundary in _BOUNDARY.finditer(around):
        if boundary.end() <= link.start - first:
            start = boundary.end()
        elif boundary.start() >= link.end - first:
            end = boundary.start()
            break
        elif boundary.end() > link.end - first:  # The link is in a heading.
            start, end = boundary.span()
            break
    sentence = _MARKER.sub("", " ".join(text[first + start : first + end].split()))
    is_cut_before, is_cut_after = first and not start, end == len(around) and last < len(text)
    return f"{'…' if is_cut_before else ''}{sentence}{'…' if is_cut_after else ''}"
