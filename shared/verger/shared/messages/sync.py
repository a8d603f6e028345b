"""Exchanging a vault with git remotes."""

from typing import Literal

from verger.shared.messages.base import Message, Text
from verger.shared.messages.manage import Manage


class Synced(Message):
    ok: bool
    id: str
    direction: str
    dry_run: bool
    pulled: list[str]
    pushed: list[str]
    conflicts: list[str]
    """Where the losing version of each conflict was put."""


class SyncVault(Manage[Synced]):
    """Pull from a vault's channels, push to them, or both."""

    id: Text
    direction: Literal["pull", "push", "both"]
    dry_run: bool = False
    prefer: Literal["local", "remote"] = "local"
