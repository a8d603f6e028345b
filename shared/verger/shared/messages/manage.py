"""Managing many vaults. These requests take ids literally and follow no redirect."""

from enum import StrEnum
from typing import Annotated, Any

from msgspec import Meta, field

from verger.shared.messages.base import Message, Ordinal, R, Request, Service, Text
from verger.shared.messages.writes import Committed


class Manage(Request[R]):
    service = Service.TRIAGE
    writes = True
    timeout = 600


class Managed(Message):
    ok: bool
    id: str


class Moved(Message):
    ok: bool
    from_: str = field(name="from")
    to: str


class CreateManagedVault(Manage[Managed]):
    """Create a vault in a folder that the server picks."""

    id: Text
    display_name: Text | None = None
    schema: dict[str, Any] | str | None = None


class GitChannel(Message, forbid_unknown_fields=True):
    enabled: bool
    remote_url: Text | None = None
    branch: Text | None = None


class HybridChannel(Message, forbid_unknown_fields=True):
    url: str
    """Another Verger's git remote. An empty one closes the channel."""
    token: str = ""


class UpdateVault(Manage[Managed]):
    """Set a vault's display name, sync channels or timers. A timer is in seconds; 0 stops it."""

    id: Text
    display_name: Text | None = None
    vault_git: GitChannel | None = None
    hybrid: HybridChannel | None = None
    commit_every: Ordinal | None = None
    sync_every: Ordinal | None = None


class AddRedirect(Manage[Moved]):
    """Redirect one vault id to another."""

    from_: Text = field(name="from")
    to: Text


class RemoveRedirect(Manage[Moved]):
    """Remove the redirect from a vault id."""

    from_: Text = field(name="from")


class RenameVault(Manage[Moved]):
    """Give a vault a new id, and leave a redirect at the old one."""

    from_: Text = field(name="from")
    to: Text


class DeleteVault(Manage[Managed]):
    """Unmount a vault. A managed folder moves to the trash; any other stays where it is."""

    id: Text
    confirm: bool = False
    force: bool = False


class Trashed(Message):
    id: str
    path: str
    deleted: str


class ListTrash(Request[list[Trashed]]):
    """List the deleted vaults that can be restored, newest first."""

    service = Service.TRIAGE


class RestoreVault(Manage[Managed]):
    """Bring back the vault last deleted under an id, with its history."""

    id: Text


class Purged(Message):
    ok: bool
    id: str
    kept_folder: str | None
    """A folder that the owner chose, which Verger never deletes."""


class PurgeVault(Manage[Purged]):
    """Erase every vault deleted under an id: its history, capture runs and trashed folder."""

    id: Text
    confirm: bool = False


class Purgeable(Message):
    uids: list[str]
    ids: list[str]
    """The id, and those that the vaults had before a rename."""
    deleted: str
    """When the last of them was deleted."""


class CheckPurge(Request[Purgeable]):
    """Refuse as the purge would, or else tell which vaults it would erase."""

    service = Service.TRIAGE

    id: Text
    confirm: bool = False


class MergeAction(StrEnum):
    COPY = "copy"
    DEDUPLICATE = "deduplicate"
    SKIP = "skip"
    INBOX = "inbox"
    RENAME = "rename"
    LEAVE = "leave"


class MergeStep(Message):
    source: str
    path: str
    action: MergeAction
    to: str | None = None
    reason: str | None = None


class Merged(Committed, kw_only=True):
    ok: bool
    target: str
    sources: list[str]
    copied: int
    deduplicated: int
    skipped: int
    """These three count notes, and each note is in one of them."""
    attachments: int
    """How many other files were copied."""
    set_aside: int
    """How many of the deduplicated notes differed. The target's history has both versions."""
    review: list[MergeStep]
    """The files that went to the inbox, took another name, or could not be copied."""
    edits: int = 0
    """How many waiting edits went to the target's inbox. A dry run does not count them."""
    id: int | None = None
    """The ledger entry, for undo."""
    plan: list[MergeStep] | None = None
    """In a dry run, every file."""


class MergeVaults(Manage[Merged]):
    """Redirect vaults to a target, and optionally copy their notes into it."""

    sources: Annotated[list[Text], Meta(min_length=1, max_length=100)]
    target: Text
    copy_records: bool = False
    dedup: bool = True
    delete_sources: bool = False
    dry_run: bool = False
