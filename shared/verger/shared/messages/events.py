"""The events that services publish. None holds a note's text."""

from typing import Literal
from uuid import uuid4

from msgspec import field

from verger.shared.clock import timestamp
from verger.shared.messages.base import Message


class Event(Message, tag_field="type", kw_only=True):
    id: str = field(default_factory=lambda: uuid4().hex)
    """The same each time that the event is delivered."""
    vault: str
    time: str = field(default_factory=timestamp)
    actor: str | None = None
    """The name of the caller who caused it, if one did."""

    @property
    def type(self) -> str:
        return str(self.__struct_config__.tag)


class FileWritten(Event, tag="file.written"):
    path: str
    operation: str


class Change(Message):
    path: str
    change: Literal["added", "modified", "deleted"]


class FsChanged(Event, tag="fs.changed"):
    changes: list[Change]


class Resync(Event, tag="resync"):
    pass


class Decided(Event):
    path: str
    from_: str | None = field(name="from", default=None)


class InboxProposed(Event, tag="inbox.proposed"):
    path: str
    edit: int | None = None


class InboxAccepted(Decided, tag="inbox.accepted"):
    edit: int | None = None


class InboxRejected(Decided, tag="inbox.rejected"):
    edit: int | None = None


class NoteRefiled(Decided, tag="note.refiled"):
    pass


class NoteMerged(Decided, tag="note.merged"):
    pass


class VaultCommitted(Event, tag="vault.committed"):
    commit: str
    message: str


class VaultMounted(Event, tag="vault.mounted"):
    pass


class VaultUnmounted(Event, tag="vault.unmounted"):
    pass


class VaultUpdated(Event, tag="vault.updated"):
    """Its display name, its channels or a redirect changed."""


class VaultSynced(Event, tag="vault.synced"):
    direction: str
    pulled: int
    pushed: int
    conflicts: int


class SyncFailed(Event, tag="sync.failed"):
    """A vault's timed sync has begun to fail. Doctor gives the cause."""


class CaptureFinished(Event, tag="capture.finished"):
    run: str
    status: str
    written: list[str]


AnyEvent = (
    FileWritten
    | FsChanged
    | Resync
    | InboxProposed
    | InboxAccepted
    | InboxRejected
    | NoteRefiled
    | NoteMerged
    | VaultCommitted
    | VaultMounted
    | VaultUnmounted
    | VaultUpdated
    | VaultSynced
    | SyncFailed
    | CaptureFinished
)
