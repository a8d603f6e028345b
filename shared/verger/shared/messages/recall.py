"""Asking for the passages that answer a question, and for a note's neighbours."""

from typing import Annotated

from msgspec import Meta

from verger.shared import limits
from verger.shared.messages.agents import AgentRead, ToolReply
from verger.shared.messages.base import HitCount, Message, Query, Read, Text

Tokens = Annotated[int, Meta(ge=1, le=limits.MOST_RECALL_TOKENS)]


class RecalledPassage(Message, gc=False):
    path: str
    title: str
    heading: str | None
    line: int
    date: str | None
    """The day that the passage starts with, or else its intro's, its heading's or its note's."""
    status: str | None
    text: str
    """Markdown, without comments, HTML, images and the destinations of links."""
    score: float
    marks: list[str]
    note_date: str | None
    outer_headings: list[str]
    """The headings above its own, the outermost first."""
    intro: list[str]
    """The lines that it must be read with, such as its parent item or its table's first row."""


class Recalled(Message):
    passages: list[RecalledPassage]
    notice: str | None = None


class Recall(Read[Recalled]):
    """Get the passages that best answer a question, within a budget of four characters a token."""

    q: Query
    tokens: Tokens = limits.RECALL_TOKENS


class ToolRecall(AgentRead[ToolReply]):
    query: Query
    tokens: Tokens = limits.RECALL_TOKENS


class RelatedNote(Message, gc=False):
    path: str
    title: str
    score: float


class Related(Message):
    notes: list[RelatedNote]


class GetRelated(Read[Related]):
    """List the notes that are near a note, in meaning or by links."""

    path: Text
    limit: HitCount = 10
