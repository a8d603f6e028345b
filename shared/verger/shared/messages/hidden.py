"""Requests for what a vault hides from agents."""

from verger.shared.messages.base import Message, Read
from verger.shared.visibility import Reason


class HiddenGroup(Message):
    """The files that one rule hides at one place."""

    path: str
    """A folder or a file, as `agentAllowed` or `agentForbidden` would name it."""
    reason: Reason
    why: str
    """The reason in a sentence, with how to change it."""
    files: int
    allowable: bool
    """Whether naming the path in `agentAllowed` shows it to agents."""


class Hidden(Message):
    paths: list[str]
    groups: list[HiddenGroup]


class ListHidden(Read[Hidden]):
    """List the files that agents cannot see, and why."""
