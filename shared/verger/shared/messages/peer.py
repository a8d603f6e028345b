"""What triage asks of the indexer. Here `vault` is a mount's own id: no redirect applies."""

from verger.shared.messages.base import Audience, Message, Ok, R, Read, Request, Service
from verger.shared.messages.doctor import Report
from verger.shared.messages.hidden import Hidden
from verger.shared.messages.reads import LookAlike, NotePath
from verger.shared.messages.vaults import VaultInfo


class PeerRead(Read[R], kw_only=True):
    audience = Audience.PEER

    refresh: list[str] = []  # noqa: RUF012 - msgspec copies it
    """Written paths to index before answering."""


class ReloadRegistry(Request[Ok]):
    """Read the registry again, and start or stop indexing vaults to match it."""

    service = Service.INDEXER
    audience = Audience.PEER


class AwaitIndexed(PeerRead[VaultInfo]):
    """Answer once the vault is searchable."""

    timeout = 600


class Refresh(PeerRead[Ok]):
    """Index the written paths, and do nothing more."""


class Clash(Message):
    path: str
    name: str
    """The name or alias that both claim."""


class NameClashes(Message):
    clashes: list[Clash]
    similar: list[LookAlike]
    inbox_count: int


class FindNameClashes(PeerRead[NameClashes]):
    """Find the notes, the inbox included, whose file name or aliases a note at `path` would share.

    A date prefix is part of a name. With `as_agent`, hidden notes are left out and look-alikes
    are added.
    """

    path: str
    aliases: list[str]
    ignore: list[str] = []  # noqa: RUF012
    as_agent: bool = False
    fingerprint: int = 0
    """Of the note's text, to find the same text under another name."""


class Located(Message):
    path: str | None
    targets: dict[str, str]
    """The file name to link instead, for each target that is only an alias or a title."""
    symlinks: dict[str, str]
    """As `ListSymlinks` gives them, to spare an append that second request."""


class Locate(PeerRead[Located]):
    """Resolve, as an agent may see them, the note that it names and the links that it wrote.

    An unknown or hidden note is `not_found`; a tie is `ambiguous`, with its `paths`.
    """

    note: str | None
    targets: list[str]


class FindNote(PeerRead[NotePath]):
    """Resolve a name that a person gave, exactly as `ResolveName` does."""

    name: str
    ignore: list[str] = []  # noqa: RUF012
    in_inbox: bool = False


class Symlinks(Message):
    targets: dict[str, str]


class ListSymlinks(PeerRead[Symlinks]):
    """List the symlinks that stay inside the vault, which a `Visibility` is made from."""


class FindHidden(PeerRead[Hidden]):
    """`ListHidden`, for triage."""


class ExamineNotes(Request[Report]):
    """Find the problems that the index can see in a folder, mounted or not."""

    service = Service.INDEXER
    audience = Audience.PEER
    timeout = 300

    root: str
