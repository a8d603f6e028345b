"""Listing what waits in the inbox: new notes, edits and sync conflicts."""

from verger.shared.messages.base import Message, Ordinal, PageSize, Read, Service
from verger.shared.messages.reads import LookAlike


class Waiting(Message, tag_field="kind"):
    path: str
    actor: str | None
    """Who wrote it, by the ledger. None for a file that Verger did not write."""
    time: str | None
    warnings: list[str]
    """Text that a rendered view hides, or that runs or fetches something."""
    retires: list[str]
    """The notes that it supersedes, once it is accepted."""


class Proposal(Waiting, tag="note"):
    """A new note."""

    name: str
    type: str | None
    source: str | None
    """Its `source:` property, which its author chose freely."""
    target: str | None
    """Where accepting would file it, if its type has a folder."""
    duplicates: list[str]
    similar: list[LookAlike]
    etag: str
    contributors: list[str]
    """Who else has written to it."""


class Conflict(Proposal, tag="conflict"):
    """The version of a note that a sync could not merge."""

    original: str | None
    """The note that it is a version of, if exactly one has its name."""


class Edit(Waiting, tag="edit"):
    """A replacement in the note at `path`."""

    id: int
    reason: str
    old: str
    new: str
    diff: str
    """Word by word: `works at [-Acme-]{+Globex+}`."""
    pieces: tuple[tuple[str, str], ...]
    """The same as pairs of old and new text, which are equal where nothing changes."""
    before: str
    after: str
    """The rest of the lines on which `old` starts and ends."""
    stale: bool
    """Whether the note has changed so that the edit no longer applies."""


class Inbox(Message):
    proposals: list[Proposal | Conflict]
    edits: list[Edit]
    total: int
    """The proposals and edits on all pages."""
    warnings: tuple[str, ...] = ()


class ListInbox(Read[Inbox]):
    """List what waits for review: the proposals, then the edits. Without a limit, all of it."""

    timeout = 60

    offset: Ordinal = 0
    limit: PageSize | None = None


class Authorship(Message):
    actor: str | None
    time: str | None
    contributors: list[str]


class InboxRecords(Message):
    authors: dict[str, Authorship]
    edits: list[Edit]
    total_edits: int


class GetInboxRecords(Read[InboxRecords]):
    """Get the ledger's part of the inbox: the authors of these proposals, and a page of edits."""

    service = Service.TRIAGE
    timeout = 60

    paths: list[str]
    offset: int
    limit: int | None
