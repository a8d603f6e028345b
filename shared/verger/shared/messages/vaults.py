"""Listing, making and mounting vaults."""

from typing import Any

from verger.shared.access import Permission
from verger.shared.messages.base import Audience, Message, Read, Request, Service, Text
from verger.shared.messages.hidden import HiddenGroup
from verger.shared.messages.reads import Skipped


class Progress(Message):
    done: int
    total: int


class VaultInfo(Message):
    id: str
    name: str
    """The mount name, which is the id."""
    display_name: str
    path: str
    note_count: int
    inbox_count: int
    record_count: int
    alias_of: str | None
    """The vault that this id redirects to."""
    redirects: list[str]
    """The ids that redirect here."""
    managed: bool
    channels: list[str]
    commit_every: int
    sync_every: int
    """Seconds between timed commits and between timed syncs; 0 for none."""
    ready: bool
    warnings: list[str]
    embedded: float | None
    """How much of the vault has vectors, from 0 to 1. Null if the model is off or has failed."""
    indexing: Progress | None = None


class ListVaults(Request[list[VaultInfo]]):
    """List every mounted vault that the token may reach."""

    service = Service.INDEXER
    permission = Permission.READ


class VaultIdentity(Message):
    id: str
    uid: str


class ResolveVault(Read[VaultIdentity]):
    """Follow redirects to the canonical vault."""

    audience = Audience.AGENT
    permission = Permission.DESCRIBE


class GitOutcome(Message):
    initialized: bool
    committed: bool
    warning: str | None = None


class Mounted(Message):
    name: str
    path: str
    note_count: int
    inbox_count: int
    created: bool
    git: GitOutcome
    schema: dict[str, Any]
    hidden: list[str]
    """The folders and files that agents cannot see."""
    hidden_groups: list[HiddenGroup]
    """The same, each with its reason."""
    skipped: list[Skipped]
    """The files that are not read."""
    warning: str | None = None
    dry_run: bool = False


class CreateVault(Request[Mounted]):
    """Create a vault, or adopt a folder that holds a vault.json, and mount it.

    Without a path the vault is managed: its folder is made among the server's own vaults, which is
    also where a relative path starts. The reply comes once the vault is searchable.
    """

    service = Service.TRIAGE
    writes = True
    timeout = 600

    name: Text
    path: Text | None = None
    schema: dict[str, Any] | str | None = None
    """`auto`, a preset or the keys of a vault.json. A folder with notes gets `auto` by default."""
    git: bool = True
    dry_run: bool = False


class Places(Message):
    vaults: str
    roots: list[str]


class GetPlaces(Request[Places]):
    """Tell where managed vaults go, and under which folders a vault may be mounted."""

    service = Service.TRIAGE
