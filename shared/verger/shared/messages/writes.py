"""The requests with which people change notes, and their replies."""

from typing import Annotated

from msgspec import Meta

from verger.shared import limits
from verger.shared.messages.base import Message, Ordinal, Text, Write

Files = Annotated[list[Text], Meta(min_length=1, max_length=limits.BULK_FILES)]
EditIds = Annotated[list[Ordinal], Meta(min_length=1, max_length=limits.BULK_FILES)]
Etags = Annotated[dict[str, str], Meta(max_length=limits.BULK_FILES)]
"""The version of each note that was reviewed, by path."""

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


class Appended(Message):
    text: str
    path: str
    wrote: bool
    """False if the Log already had that entry today."""
    bullet: str | None = None
    warnings: tuple[str, ...] = ()


class AppendToNote(Write[Appended]):
    """Add a dated, signed line to the Log of any note, even one that agents may not touch."""

    path: Text
    entry: Annotated[str, Meta(min_length=1, max_length=limits.ENTRY_CHARS)]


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


class Skipped(Message):
    path: str
    reason: str
    edit: int | None = None


class DecidedEdit(Message):
    id: int
    path: str


class Decision(WriteResult, kw_only=True):
    edits: tuple[DecidedEdit, ...] = ()
    retired: tuple[str, ...] = ()
    """The notes whose status was set because an accepted note supersedes them."""
    skipped: tuple[Skipped, ...] = ()


class Accept(Write[Decision]):
    """File proposals in their types' folders or in `folder`, and apply edits: all or none.

    `new` amends a single edit. `force` allows a name that is taken, or a conflict copy. With
    `skipBlocked`, whatever is refused or has warnings stays in the inbox, and the rest is accepted.
    """

    file: Text | None = None
    files: Files | None = None
    edit: Ordinal | None = None
    edits: EditIds | None = None
    new: str | None = None
    folder: str | None = None
    force: bool = False
    skip_blocked: bool = False
    if_match: str | None = None
    etags: Etags | None = None


class Reject(Write[Decision]):
    """Delete proposals and drop edits. An agent that proposes the same again hears the reason.

    A proposal that holds a third person's or agent's lines needs its ETag, or `force`.
    """

    file: Text | None = None
    files: Files | None = None
    edit: Ordinal | None = None
    edits: EditIds | None = None
    reason: Text | None = None
    force: bool = False
    if_match: str | None = None
    etags: Etags | None = None


class MergeProposal(Write[Decision]):
    """Merge a proposal into an existing note: its text is kept, and its name becomes an alias."""

    file: Text
    into: Text
    if_match: str | None = None
    etags: Etags | None = None


class MergeNotes(Write[WriteResult]):
    """Merge one filed note into another. `If-Match` is about the note at `path`."""

    timeout = 300

    path: Text
    into: Text
    rewrite_links: bool | None = None
    if_match: str | None = None
    etags: Etags | None = None


class Refiled(WriteResult, kw_only=True):
    alias_added: str | None
    status_dropped: str | None
    rewrite_links: bool


class Refile(Write[Refiled]):
    """Give a note a new type, name or folder.

    `rewriteLinks` is the default in a vault that has `.obsidian` or free naming.
    """

    timeout = 300

    path: Text
    type: Text | None = None
    name: Text | None = None
    dry_run: bool = False
    rewrite_links: bool | None = None
    force: bool = False
    folder: Text | None = None
    if_match: str | None = None


class DeleteNote(Write[WriteResult]):
    """Delete a note. Undo brings it back."""

    path: Text
    if_match: str | None = None
