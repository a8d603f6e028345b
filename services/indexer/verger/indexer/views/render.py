"""Renders a note as HTML, with its links resolved and its embeds in place."""

import asyncio
import re
from collections.abc import Iterator
from functools import cache
from html import escape, unescape
from typing import NamedTuple
from urllib.parse import quote, unquote

from verger.indexer.catalog.batches import yielding_batches
from verger.indexer.indexer import Indexer
from verger.indexer.vault import IndexedVault
from verger.indexer.views.budget import Budget
from verger.indexer.views.dialect import html_of
from verger.shared import limits
from verger.shared.errors import VergerError
from verger.shared.html import TAG, clean
from verger.shared.messages.base import Call
from verger.shared.messages.browse import PreviewNote
from verger.shared.messages.views import Rendered, RenderNote
from verger.shared.notes.markdown import splice
from verger.shared.paths import is_markdown, note_path

_EMBED_DEPTH = 3
_EMBEDS = 100
_EMBEDDED_BYTES = limits.MB
_HTML_CHARS = 4 * limits.MB

_TAG = re.compile(rf"(?s:<!--.*?(?:-->|\Z))|(?=</?(?i:a|img)\b){TAG}")
_ATTRIBUTE = re.compile(r"""([\w:.-]++)(?: *+= *+(?:"([^"]*+)"|'([^']*+)'|(\S++)))?""")
_REMOTE = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*+:|//")
_SIZE = re.compile(r"(?:^|\|) *+([0-9]{1,4})(?:x[0-9]{1,4})? *+$")
_PDF_PAGE = re.compile(r"\bpage=([0-9]{1,6})")
_MEDIA_TAGS = {
    **dict.fromkeys(("avif", "bmp", "gif", "jpeg", "jpg", "png", "svg", "webp"), "img"),
    **dict.fromkeys(("flac", "m4a", "mp3", "ogg", "wav"), "audio"),
    **dict.fromkeys(("mp4", "webm"), "video"),
}


class _Reference(NamedTuple):
    """An `<img>` or the opening tag of a link."""

    address: str
    alt: str | None
    """None for a link."""
    width: str
    is_in_link: bool


async def render_note(indexer: Indexer, request: RenderNote, call: Call) -> Rendered:
    vault = indexer.vault(request.vault, call)
    path, content = await vault.read(note_path(request.path))
    html = await _Page(vault).render(content.text, [(path, "")], lines=request.lines)
    return Rendered(html or "")


async def preview_note(indexer: Indexer, request: PreviewNote, call: Call) -> Rendered:
    vault = indexer.vault(request.vault, call)
    html = await _Page(vault).render(request.content, [(note_path(request.path), "")], lines=True)
    return Rendered(html or "")


class _Page:
    """Renders one note and its embeds. An embed past the limits, or in a cycle, becomes a link."""

    def __init__(self, vault: IndexedVault) -> None:
        self._vault = vault
        self._embeds = 0
        self._embedded_bytes = 0
        self._budget = Budget()
        self._unresolved_in = cache(lambda path: set(vault.catalog.links.unresolved.get(path, ())))

    async def render(
        self, text: str, ancestors: list[tuple[str, str]], *, lines: bool = False
    ) -> str | None:
        """Render a note. `ancestors` lists the (path, part) of each embedding note, then this."""
        html = await asyncio.to_thread(
            html_of, text, ancestors[-1][1], self._embeds, lines=lines, budget=self._budget
        )
        if html is None:
            return None
        references = await asyncio.to_thread(list, _references(html))
        resolved: dict[_Reference, str] = {}
        size = len(html)
        async for batch in yielding_batches(references, 200):
            for _, _, reference in batch:
                if reference not in resolved:
                    resolved[reference] = await self._resolve(reference, ancestors)
                size += len(resolved[reference])
        if size > _HTML_CHARS:
            return f"<p>This note is too large to format.</p><pre>{escape(text)}</pre>"
        edits = ((start, end, resolved[reference]) for start, end, reference in references)
        return await asyncio.to_thread(lambda: clean(splice(html, edits)))

    async def _resolve(self, found: _Reference, ancestors: list[tuple[str, str]]) -> str:
        source = ancestors[-1][0]
        if _REMOTE.match(found.address):
            return _as_link(found, _attributes({"href": found.address}))
        target, _, part = map(unquote, found.address.partition("#"))
        target = target.strip()
        path = self._vault.catalog.name_index.resolve(target, source) if target else None
        if path is None:
            is_missing_note = target in self._unresolved_in(source)
            return _as_link(
                found, _attributes({"data-unresolved": target if is_missing_note else ""})
            )
        if not is_markdown(path):
            return self._attachment(found, path, part)
        if found.alt is not None and (html := await self._embed(path, part, ancestors)):
            return f"<div{_attributes({'data-embed': path})}>{html}</div>"
        return _as_link(found, _attributes({"data-path": path, "data-heading": part}))

    def _attachment(self, found: _Reference, path: str, part: str) -> str:
        url = f"/api/vaults/{self._vault.mount.id}/attachment?path={quote(path)}"
        tag = _MEDIA_TAGS.get(path.rpartition(".")[2].lower())
        if found.alt is None or tag is None:
            link = _as_link(found, _attributes({"href": url}))
            if found.alt is None or not path.lower().endswith(".pdf"):
                return link
            page = _PDF_PAGE.search(part)
            return f'<span data-pdf="{page[1] if page else 1}">{link}</span>'
        shown = _attributes({"src": url, "alt": found.alt, "width": found.width})
        return f"<{tag}{shown}></{tag}>"

    async def _embed(self, path: str, part: str, ancestors: list[tuple[str, str]]) -> str | None:
        entry = self._vault.catalog.entries[path]
        if (
            (path, part) in ancestors
            or len(ancestors) > _EMBED_DEPTH
            or self._embeds >= _EMBEDS
            or self._embedded_bytes + entry.size > _EMBEDDED_BYTES
        ):
            return None
        self._embeds += 1
        self._embedded_bytes += entry.size
        try:
            _, content = await self._vault.read(path)
        except VergerError:
            return None
        return await self.render(content.text, [*ancestors, (path, part)])


def _references(html: str) -> Iterator[tuple[int, int, _Reference]]:
    """Find every image, and every link that may lead to a file of the vault."""
    is_in_link = False
    for tag in _TAG.finditer(html):
        name = (tag["name"] or "").lower()
        pairs = _ATTRIBUTE.findall(tag["attributes"] or "")
        given = {key.lower(): unescape("".join(value)) for key, *value in pairs}
        if name == "a":
            is_in_link = not tag["closing"]
            address = given.get("href", "#")
            if not address.startswith("#") and not _REMOTE.match(address):
                yield *tag.span(), _Reference(address, None, "", is_in_link=False)
        elif name == "img" and (address := given.get("src", "")):
            alt, width = given.get("alt", ""), given.get("width", "")
            if size := _SIZE.search(alt):
                alt, width = alt[: size.start()], size[1]
            yield *tag.span(), _Reference(address, alt, width, is_in_link)


def _as_link(found: _Reference, attributes: str) -> str:
    """Return a link's opening tag, or a whole link in place of an image that is not shown."""
    if found.alt is None:
        return f"<a{attributes}>"
    words = escape(found.alt or unquote(found.address[:200]).rstrip("#"))
    return words if found.is_in_link else f"<a{attributes}>{words}</a>"


def _attributes(values: dict[str, str]) -> str:
    return "".join(f' {name}="{escape(value)}"' for name, value in values.items() if value)
