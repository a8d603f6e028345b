"""Lists the notes that link to a note, each with the sentence around its link."""

import asyncio
import re
from collections.abc import Collection
from pathlib import Path

from verger.indexer.catalog.batches import yielding_batches
from verger.indexer.catalog.catalog import Catalog
from verger.indexer.disk.entries import no_such_note, read_content
from verger.indexer.indexer import Indexer
from verger.shared.errors import VergerError
from verger.shared.messages.base import Call
from verger.shared.messages.views import Backlink, Backlinks, ListBacklinks
from verger.shared.notes import frontmatter
from verger.shared.notes.links import Link, links_in
from verger.shared.notes.markdown import line_at, mask_code_and_maths
from verger.shared.notes.names import name_of
from verger.shared.paths import clean_path

_PER_BATCH = 200
_LIST_OF_LINKS = 50
"""A note with more links than this is a list of them."""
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
    wanted = {}
    async for batch in yielding_batches(sources[request.offset :][: request.limit], _PER_BATCH):
        for source in filter(catalog.notes.__contains__, batch):
            wanted[source] = catalog.notes[source].title, _targets(catalog, path, source)
    return Backlinks(await asyncio.to_thread(_read, vault.root, wanted), len(sources))


def _targets(catalog: Catalog, path: str, source: str) -> list[str]:
    """List a source's targets that mean the file. In a list of links, those by its name will do."""
    links, name = catalog.notes[source].links, name_of(path)
    named = (each for each in links if name in each) if len(links) > _LIST_OF_LINKS else ()
    meant = [each for each in named if catalog.name_index.resolve(each, source) == path]
    return meant or catalog.links.targets_meaning(path, source)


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


def _first_link(text: str, targets: Collection[str]) -> Link | None:
    """Find the first link to a target. One in the body says more than one in a property."""
    body = frontmatter.read(text).body
    masked = mask_code_and_maths(text[body:])
    # Most are wikilinks, and the line of the first spares reading the note's other links.
    at = min(filter((-1).__ne__, (masked.find(f"[[{each}") for each in targets)), default=0)
    start, end = masked.rfind("\n", 0, at) + 1, masked.find("\n", at) + 1
    for scope in (masked[start:end].rjust(end), masked):
        links = [link for link in links_in(text, body, scope) if link.target in targets]
        if first := next((link for link in links if link.quote is None), None):
            return first
    return links[0] if links else None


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
