"""What a handler wants done, as data."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Generic

from verger.shared.messages.base import R
from verger.shared.messages.events import Event

SETUP = "setup"
"""The operation that makes a folder a vault."""


@dataclass(frozen=True)
class Change:
    """One file's bytes on either side of a write. None means that there is no file."""

    path: str
    before: bytes | None
    after: bytes | None
    moved_from: str | None = None
    mode: int | None = None
    """The permissions of a file that is brought back. Otherwise the writer fills it in."""

    def reversed(self) -> "Change":
        return Change(self.path, self.after, self.before, mode=self.mode)


def move(source: str, target: str, before: bytes, after: bytes) -> list[Change]:
    """A file under a new path, linked to the old one so that its history follows it."""
    if source == target:
        return [Change(source, before, after)]
    return [Change(target, None, after, moved_from=source), Change(source, before, None)]


@dataclass(frozen=True)
class Plan(Generic[R]):
    """With no changes and no message, only the reply is sent: that is a dry run.

    If the reply is a `Committed`, the writer fills in the commit, and the entry's `id`.
    """

    reply: R
    operation: str = ""
    changes: Sequence[Change] = ()
    _: KW_ONLY
    message: str | None = None
    """The message to commit the changed paths with."""
    commit_all: bool = False
    """Whether that commit takes everything else that is pending too."""
    detail: str | None = None
    events: Sequence[Event] = ()
    """Besides `file.written` and `vault.committed`, which the writer adds."""
    undoes: Sequence[int] = ()
    """The entries that this one takes back."""
