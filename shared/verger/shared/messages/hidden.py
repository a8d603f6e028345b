"""Requests for what a vault hides from agents."""

from enum import StrEnum

from verger.shared.messages.base import Message, Read
from verger.shared.paths import VAULT_JSON


class Reason(StrEnum):
    """Why a file is hidden from agents."""

    NO_SETTINGS = "no_settings"
    FORBIDDEN = "forbidden"
    MARKED_PRIVATE = "marked_private"
    PRIVATE_FOLDER = "private_folder"
    DAILY_FOLDER = "daily_folder"
    DATE_NAME = "date_name"
    IMPORTED = "imported"
    CONFLICT_COPY = "conflict_copy"
    ATTACHMENT = "attachment"

    @property
    def is_allowable(self) -> bool:
        """Whether `agentAllowed` can lift this rule."""
        return self in _DEFAULTS

    @property
    def sentence(self) -> str:
        """The reason as the owner reads it."""
        return _DEFAULTS.get(self) or _FIXED[self]


_DEFAULTS = {
    Reason.PRIVATE_FOLDER: "Folders with names such as Journal or Private are hidden by default.",
    Reason.DAILY_FOLDER: "Obsidian's folder for daily notes is hidden by default.",
    Reason.DATE_NAME: "Notes whose whole name is a date are hidden by default.",
    Reason.IMPORTED: "Imported conversations are hidden by default.",
}
_FIXED = {
    Reason.NO_SETTINGS: f"{VAULT_JSON} is malformed. Agents see nothing until it is mended.",
    Reason.FORBIDDEN: f"It is listed under `agentForbidden` in {VAULT_JSON}. "
    "To show it, run `verger vault privacy --allow PATH`.",
    Reason.MARKED_PRIVATE: "The note is marked `private`. To show it, remove that property.",
    Reason.CONFLICT_COPY: "It is a sync tool's conflict copy. Merge it into the original.",
    Reason.ATTACHMENT: "Only hidden notes link to it. To show it, link to it from another note.",
}


class HiddenGroup(Message):
    """The files that one rule hides at one place."""

    path: str
    """A folder or a file, as `agentAllowed` or `agentForbidden` would name it."""
    reason: Reason
    why: str
    """The reason in a sentence, with how to change it."""
    files: int


class Hidden(Message):
    paths: list[str]
    groups: list[HiddenGroup]


class ListHidden(Read[Hidden]):
    """List the files that agents cannot see, and why."""
