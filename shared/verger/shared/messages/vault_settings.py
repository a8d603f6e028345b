"""Showing and changing a vault's settings: what agents see, and a schema fitted to its notes."""

from typing import Annotated, Any

from msgspec import Meta

from verger.shared import limits
from verger.shared.access import Permission
from verger.shared.messages.base import (
    Audience,
    Message,
    Request,
    Service,
    Text,
    VaultRequest,
    Write,
)
from verger.shared.messages.hidden import Hidden, HiddenGroup
from verger.shared.messages.reads import Skipped
from verger.shared.messages.writes import Committed
from verger.shared.schema import Schema

Paths = Text | Annotated[list[Text], Meta(max_length=limits.BULK_FILES)]


class Privacy(Message):
    summary: str
    """What is hidden and how to change it, in a sentence or two."""
    hidden: list[str]
    """The folders and files that agents cannot see."""
    hidden_groups: list[HiddenGroup]
    """The same, each with its reason."""
    forbidden: list[str]
    allowed: list[str]
    """These two are `agentForbidden` and `agentAllowed` of vault.json."""


class GetPrivacy(VaultRequest[Privacy]):
    """List what is hidden from agents, and why."""

    service = Service.TRIAGE
    permission = Permission.READ
    timeout = 60


class PrivacyChanged(Committed, kw_only=True):
    summary: str
    hidden: list[str]
    hidden_groups: list[HiddenGroup]
    forbidden: list[str]
    allowed: list[str]
    warnings: list[str]
    id: int | None = None
    """The ledger entry, for undo."""


class ChangePrivacy(Write[PrivacyChanged]):
    """Hide folders or notes from agents, or let agents see them. This edits vault.json."""

    permission = Permission.MANAGE

    hide: Paths | None = None
    allow: Paths | None = None


class SchemaFitted(Committed, kw_only=True):
    schema: dict[str, Any]
    changes: list[str]
    id: int | None = None
    """The ledger entry, for undo."""


class FitSchema(Write[SchemaFitted]):
    """Change vault.json so that it describes the notes that the vault has."""

    permission = Permission.MANAGE
    timeout = 300

    dry_run: bool = False


class Fit(Message):
    schema: Schema
    changes: list[str]


class FindFit(Request[Fit]):
    """Fit a schema to the notes in a folder, mounted or not. With no notes, `base` is returned."""

    service = Service.INDEXER
    audience = Audience.PEER
    timeout = 600

    root: str
    base: Schema
    proposals: list[str] | None = None
    """Given if a mounted vault's inbox also holds the owner's notes. It then gets another."""


class FolderSummary(Message):
    note_count: int
    inbox_count: int
    hidden: Hidden
    skipped: list[Skipped]


class DescribeFolder(Request[FolderSummary]):
    """Count a folder's notes, and list what is hidden or not read. It need not be mounted."""

    service = Service.INDEXER
    audience = Audience.PEER
    timeout = 600

    root: str
    schema: Schema | None = None
    """The schema to go by, if the folder has no vault.json."""
