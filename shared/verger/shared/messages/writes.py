"""The requests with which people change notes, and their replies."""

from typing import Annotated

from msgspec import Meta

from verger.shared import limits
from verger.shared.messages.base import Message, Text, Write

Files = Annotated[list[Text], Meta(min_length=1, max_length=limits.BULK_FILES)]

NOTHING_CHANGED = "Nothing has changed."
"""The `reason` for making no commit when all is well."""
DRY_RUN = "This is a dry run."


class Saved(Message):
    path: str
    warnings: list[str]
    etag: str


class SaveNote(Write[Saved]):
    """Overwrite one note with the content as sent. It never creates one."""

    path: Text
    content: str
    if_match: str | None = None


class Filed(Message):
    path: str


class CreateNote(Write[Filed]):
    """Create a note in its type's folder. `force` allows a name or alias that is taken."""

    name: Text
    type: Text
    content: str = ""
    force: bool = False


class Committed(Message):
    committed: bool
    commit: str | None = None
    reason: str | None = None


class Commit(Write[Committed]):
    """Commit everything pending outside dot-directories and .gitignore."""

    timeout = 300


class WriteResult(Committed, kw_only=True):
    path: str
    id: int | None = None
    """The ledger entry, for undo."""
    paths: list[str] | None = None
    """Every note concerned, when there were several."""
    warnings: tuple[str, ...] = ()
    """Side effects, such as links that broke or a hidden note that agents can now read."""


class Accept(Write[WriteResult]):
    """Move a proposal to its type's folder, or to `folder`. All `files` move, or none."""

    file: Text | None = None
    files: Files | None = None
    folder: str | None = None
    force: bool = False


class Reject(Write[WriteResult]):
    """Delete a proposal, or all of `files`. An agent that proposes it again hears the reason."""

    file: Text | None = None
    files: Files | None = None
    reason: Text | None = None


class MergeProposal(Write[WriteResult]):
    """Merge a proposal into an existing note: its text is kept, and its name becomes an alias."""

    file: Text
    into: Text


class MergeNotes(Write[WriteResult]):
    """Merge one filed note into another."""

    path: Text
    into: Text
    rewrite_links: bool = False


class Refiled(WriteResult, kw_only=True):
    alias_added: str | None
    status_dropped: str | None


class Refile(Write[Refiled]):
    """Give a note a new type, a new name, or both."""

    path: Text
    type: Text | None = None
    name: Text | None = None
    dry_run: bool = False
    rewrite_links: bool = False
    force: bool = False


class DeleteNote(Write[WriteResult]):
    """Delete a note. Undo brings it back."""

    path: Text
