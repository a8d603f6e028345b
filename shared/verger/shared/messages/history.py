"""The ledger: who wrote what, and the way back."""

from verger.shared.access import Permission
from verger.shared.messages.base import (
    Message,
    Ordinal,
    PageSize,
    R,
    Service,
    Text,
    VaultRequest,
    Write,
)
from verger.shared.messages.writes import Committed


class LedgerRead(VaultRequest[R]):
    service = Service.TRIAGE
    permission = Permission.READ


class Entry(Message):
    id: int
    time: str
    actor: str
    actor_id: str
    """Tells apart two tokens of one name. An `actor` filter takes it too."""
    by_agent: bool
    operation: str
    paths: list[str]
    """Those that it deleted come last. A moved note is listed under its new path alone."""
    undone: bool
    seen: bool | None = None
    """For an agent's append, whether a person has marked it as reviewed."""
    run: str | None = None
    detail: str | None = None
    """The bullet of an append, the reason for a rejection, or where a merge went."""


class History(Message):
    versions: list[Entry]


class GetHistory(LedgerRead[History]):
    """List a note's versions, newest first, following it across moves."""

    path: Text
    before: Ordinal | None = None
    limit: PageSize = 100


class FileDiff(Message):
    path: str
    diff: str


class Diff(Message):
    entry: Entry
    files: list[FileDiff]


class GetDiff(LedgerRead[Diff]):
    """Show what one ledger entry changed, as unified diffs: in its first 100 files, or `path`."""

    id: Ordinal
    path: Text | None = None


class Activity(Message):
    entries: list[Entry]
    seen_up_to: int
    unseen: int
    """How many appends by agents came after that entry, and are not undone."""
    uncommitted: str | None = None
    """Why a decision still waits for its commit."""


class GetActivity(LedgerRead[Activity]):
    """List recent writes, newest first. Times are ISO 8601; `before` is an entry id."""

    actor: Text | None = None
    run: Text | None = None
    path: Text | None = None
    operation: Text | None = None
    since: Text | None = None
    until: Text | None = None
    unseen: bool = False
    """List only the agents' appends that wait for review."""
    before: Ordinal | None = None
    limit: PageSize = 100


class Seen(Message):
    up_to: int
    unseen: int


class MarkSeen(Write[Seen]):
    """Mark the agents' appends as reviewed, up to and including an entry."""

    up_to: Ordinal


class Touch(Message):
    actor: str
    run: str | None
    path: str
    writes: int


class Provenance(Message):
    edges: list[Touch]
    truncated: bool


class GetProvenance(LedgerRead[Provenance]):
    """Tell which actors and runs wrote the notes written most recently."""


class Undone(Committed, kw_only=True):
    id: int
    undone: list[int]
    paths: list[str]
    kept: list[int]
    """The entries that `skipBlocked` passed over."""


class Undo(Write[Undone]):
    """Take back one ledger entry, all that a run did, or all that an actor did since a time."""

    timeout = 300

    id: Ordinal | None = None
    run: Text | None = None
    actor: Text | None = None
    since: Text | None = None
    skip_blocked: bool = False
    """Keep the writes that later work stands on, and take back the rest."""


class Pruned(Message):
    entries: int


class PruneLedger(Write[Pruned]):
    """Forget the content of entries older than a time. They can no longer be undone."""

    timeout = 300
    permission = Permission.MANAGE

    before: Text
