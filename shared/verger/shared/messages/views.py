"""Views of a vault that spare a client the whole index."""

from typing import Annotated

from msgspec import Meta

from verger.shared.messages.base import HitCount, Message, Ordinal, PageSize, Query, Read, Text
from verger.shared.messages.reads import Note


class NotePage(Message):
    notes: list[Note]
    total: int
    types: dict[str, int]
    """Filed notes of each type in the whole vault; those with none count under the empty name."""
    folders: dict[str, int]
    """The same for each folder at the vault's root, with all that is under it."""


class ListNotes(Read[NotePage]):
    """List notes by path, a page at a time. `q` takes the same filters as search."""

    q: Query = ""
    offset: Ordinal = 0
    limit: PageSize = 100


class Suggestion(Message):
    path: str
    title: str
    type: str | None
    link: str
    """The shortest link target that means this note."""


class Suggestions(Message):
    notes: list[Suggestion]


class SuggestNotes(Read[Suggestions]):
    """Complete a partly typed name."""

    q: Query = ""
    limit: HitCount = 10


class Node(Message, gc=False):
    id: str
    """A note's path, or for a ghost the unresolved target."""
    title: str
    type: str | None
    ghost: bool


class Graph(Message):
    nodes: list[Node]
    edges: list[tuple[int, int]]
    """From and to, as positions in `nodes`."""
    truncated: bool


class GetGraph(Read[Graph]):
    """Get the links around one note or, with no path, among the best-linked notes."""

    path: Text | None = None
    depth: Annotated[int, Meta(ge=1, le=3)] = 1
    limit: Annotated[int, Meta(ge=1, le=20_000)] = 1000


class Backlink(Message):
    path: str
    title: str
    line: int
    text: str
    """The sentence around the link."""


class Backlinks(Message):
    backlinks: list[Backlink]
    total: int


class ListBacklinks(Read[Backlinks]):
    """List the notes that link to a note or an attachment, each with its link's sentence."""

    path: Text
    offset: Ordinal = 0
    limit: PageSize = 1000


class Overview(Message):
    markdown: str


class GetOverview(Read[Overview]):
    """Summarise the vault as markdown."""


class Rendered(Message):
    html: str


class RenderNote(Read[Rendered]):
    """Render a note's body as sanitised HTML.

    A link to a note is `<a data-path data-heading>`, an unresolved one `<a data-unresolved>`, a
    callout `<blockquote data-callout>` and an embedded note `<div data-embed>`.
    """

    path: Text
    lines: bool = False
    """Give each block and task a `data-line`: the number of its line in the file."""
