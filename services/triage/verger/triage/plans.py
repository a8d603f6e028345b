"""A write as data: what a planner returns, and the writer carries out."""

import sqlite3
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from enum import StrEnum
from typing import Generic

from msgspec import Struct

from verger.shared.messages.base import R
from verger.shared.messages.events import Event
from verger.triage.streamed import Content


class Operation(StrEnum):
    """The kinds of write. The values are stored in the ledger and shown by the API."""

    SETUP = "setup"
    """Makes a folder a vault."""
    SETTINGS = "settings"
    """Edits vault.json."""
    SAVE = "save"
    CREATE = "create"
    DELETE = "delete"
    UPLOAD = "upload"
    PROPOSE = "propose"
    PROPOSE_EDIT = "propose_edit"
    """Stages an edit, which changes no file, or changes the agent's own proposal."""
    APPEND = "append"
    ACCEPT = "accept"
    REJECT = "reject"
    EDIT = "edit"
    """Accepts an agent's edit."""
    REFILE = "refile"
    MERGE = "merge"
    MERGE_VAULTS = "merge_vaults"
    SET_ASIDE = "set_aside"
    """Keeps the version of a file that a vault merge left out. It changes no file."""
    IMPORT = "import"
    PULL = "pull"
    PUSH = "push"
    UNDO = "undo"


FROM_REMOTES = (Operation.PULL, Operation.PUSH)
"""The writes that bring in another repository's files."""


@dataclass(frozen=True)
class Change:
    """One file's content on either side of a write. None means that there is no file."""

    path: str
    before: Content | None
    after: Content | None
    moved_from: str | None = None
    mode: int | None = None
    """The permissions of a file that is brought back. Otherwise the writer fills it in."""

    def reversed(self) -> "Change":
        return Change(self.path, self.after, self.before, mode=self.mode)


def move(source: str, target: str, before: Content, after: Content) -> list[Change]:
    """The changes that give a file a new path, linked so that its history follows it."""
    if source == target:
        return [Change(source, before, after)]
    return [Change(target, None, after, moved_from=source), Change(source, before, None)]


class Record(Struct, frozen=True):
    """An update to one of the ledger's tables that takes effect only if its write happens.

    Subclasses live in `ledger/`. Each names a `tag`, under which it waits in a pending entry, so
    that recovery can store it too.
    """

    def store(self, db: sqlite3.Connection, vault: str, entry: int | None) -> None:
        """Update the table. `vault` is the uid; `entry` is None if the plan made no entry."""
        raise NotImplementedError


@dataclass(frozen=True)
class Plan(Generic[R]):
    """A write that has not happened yet. With nothing but a reply, it is a dry run.

    If the reply is a `Committed`, the writer fills in the commit and the entry's `id`.
    """

    reply: R
    operation: Operation | None = None
    changes: Sequence[Change] = ()
    _: KW_ONLY
    message: str | None = None
    """The message to commit the changed paths with. Without one, nothing is committed."""
    commit_all: bool = False
    """Whether that commit takes every other uncommitted change too."""
    events: Sequence[Event] = ()
    """Besides `file.written` and `vault.committed`, which the writer adds."""
    records: Sequence[Record] = ()
    always_an_entry: bool = False
    """Whether the history lists it even if it changes no file and commits nothing."""
    undoes: Sequence[int] = ()
    """The entries that this one takes back."""
    bullet: str | None = None
    """The line that an append adds, which is what its undo removes."""
    reason: str | None = None
    """Why a person rejected something. It outlasts pruning, since agents are told of it."""
    merged_into: str | None = None
    """The note that takes over from the one that a merge deletes."""
    summary: str | None = None
    """A few words for the history of any other operation."""

    @property
    def makes_entry(self) -> bool:
        return bool(self.changes or self.message or self.undoes or self.always_an_entry)
