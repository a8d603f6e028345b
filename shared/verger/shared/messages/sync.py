"""Exchanging a vault with git remotes."""

from typing import Literal

from verger.shared.access import Permission
from verger.shared.messages.base import Message, R, Service, Text, VaultRequest
from verger.shared.messages.manage import Manage

Side = Literal["local", "remote"]

UPLOAD_PACK, RECEIVE_PACK = "git-upload-pack", "git-receive-pack"


class Synced(Message):
    ok: bool
    id: str
    direction: str
    dry_run: bool
    pulled: list[str]
    pushed: list[str]
    conflicts: list[str]
    """Where the losing version of each conflict was put."""
    held: list[str]
    """What arrived in git, but is not checked out."""


class SyncVault(Manage[Synced]):
    """Pull from a vault's channels, push to them, or both."""

    id: Text
    direction: Literal["pull", "push", "both"]
    dry_run: bool = False
    prefer: Side = "local"


class ServeGit(VaultRequest[R]):
    """One step of git's smart HTTP. The gateway only passes its bytes on."""

    service = Service.TRIAGE
    timeout = 600
    permission = Permission.READ


class GitBytes(Message):
    data: bytes
    more: str | None = None
    """What `ContinueFetch` asks for, while more is to come."""


class ListRefs(ServeGit[GitBytes]):
    pushing: bool


class StartFetch(ServeGit[GitBytes]):
    body: bytes


class ContinueFetch(ServeGit[GitBytes]):
    fetch: str


class ReceivePack(ServeGit[GitBytes]):
    writes = True
    permission = Permission.WRITE

    body: str
    """The name under which triage holds the uploaded body."""
