"""What the web app asks for in order to browse a vault: folders, tags, Home and previews."""

from typing import Annotated

from msgspec import Meta

from verger.shared import limits
from verger.shared.messages.base import Message, Query, Read, Text
from verger.shared.messages.views import Rendered


class NoteRow(Message):
    path: str
    title: str
    type: str | None
    status: str | None
    hidden: bool
    """Whether agents cannot see it."""
    retired: bool
    modified: int
    """The file's modification time, in seconds since 1970."""


class Subfolder(Message):
    path: str
    notes: int
    """How many notes are in it, at any depth."""


class Folder(Message):
    folders: list[Subfolder]
    notes: list[NoteRow]
    before: int
    after: int
    """How many of its notes were left out, before and after those listed."""


class ListFolder(Read[Folder]):
    """List a folder's subfolders and filed notes. A long list is cut to the part near `around`."""

    path: Query = ""
    around: Text | None = None
    limit: Annotated[int, Meta(ge=1, le=limits.NOTES_PER_VAULT)] = 100


class Tags(Message):
    tags: dict[str, int]
    """How many notes have each tag, or one nested in it. The most used come first."""


class ListTags(Read[Tags]):
    """List the vault's tags."""


class Home(Message):
    pinned: list[NoteRow]
    recent: list[NoteRow]


class GetHome(Read[Home]):
    """List the pinned notes, and those whose files changed last."""


class AttachmentFolder(Message):
    folder: str


class GetAttachmentFolder(Read[AttachmentFolder]):
    """Tell where a note's new attachments belong: as Obsidian is set, or in `attachments`."""

    path: Text


class PreviewNote(Read[Rendered]):
    """Render unsaved text as if it were the note at `path`. Nothing is written."""

    path: Text
    content: Annotated[str, Meta(max_length=limits.NOTE_BYTES)]
