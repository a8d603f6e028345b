"""What people ask of a vault's index."""

from typing import Literal

from verger.shared.messages.base import HitCount, Message, Query, Read, Tagged, Text
from verger.shared.schema import Schema


class Note(Message, gc=False):
    path: str
    name: str
    title: str
    type: str | None
    status: str | None
    aliases: list[str]
    tags: list[str]
    updated: str | None
    summary: str
    in_inbox: bool
    links: list[str]
    backlinks: list[str]
    unresolved: list[str]
    warnings: list[str]
    hidden: bool
    """Whether agents cannot see it."""
    retired: bool
    modified: int
    """The file's modification time, in seconds since 1970."""
    hidden_because: str | None = None
    superseded_by: list[str] = []  # noqa: RUF012 - msgspec copies it
    pinned: bool = False
    template: bool = False
    last_log: str = ""
    """The newest line of its Log, which may correct the summary."""


class Skipped(Message):
    path: str
    reason: str


class Index(Message):
    vault: str
    schema: Schema
    notes: list[Note]
    skipped: list[Skipped]
    warnings: list[str]


class GetIndex(Read[Tagged[Index]]):
    """Get the resolved schema and every note's metadata and links."""

    timeout = 60

    if_none_match: str | None = None


class GetSchema(Read[Schema]):
    """Get the resolved schema alone."""


class NoteMeta(Message):
    frontmatter: dict[str, str | list[str]]


class NoteText(Message):
    content: str
    note: Note
    meta: NoteMeta


class ReadNote(Read[Tagged[NoteText]]):
    """Read one note's raw text and its metadata."""

    path: Text
    if_none_match: str | None = None


class NotePath(Message):
    path: str


class ResolveName(Read[NotePath]):
    """Find the note with this path, name, alias or title. A dated note's name needs no date.

    A near match is not taken: that is `not_found`. A tie is `ambiguous`, with its `paths`.
    """

    name: Text
    besides: Text | None = None
    """The path of a note that is not meant."""


class Hit(Message, gc=False):
    path: str
    name: str
    title: str
    type: str | None
    match: Literal["name", "partial", "title", "body"]
    score: float
    snippet: str
    heading: str | None
    """The heading above the snippet, or the page of a PDF."""
    status: str | None
    updated: str | None
    """`updated:`, or the note's date. With neither, or for `changed:`, when its file changed."""
    marks: list[str]
    """Such as "unreviewed" or "superseded by plans/new.md"."""
    last_log: str | None = None
    """The note's newest Log line."""
    due: str | None = None
    """When the task is due, if the snippet is a task."""


class Hits(Message):
    hits: list[Hit]
    notice: str | None = None
    """Why a filter can match nothing, or that no note has the name that was asked for."""


class Search(Read[Hits]):
    """Search names, aliases, titles and text. Words such as `type:project` are filters."""

    q: Query
    limit: HitCount = 20


class LookAlike(Message):
    path: str
    score: float
    reason: str
