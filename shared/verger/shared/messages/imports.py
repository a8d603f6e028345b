"""Importing an export into a vault."""

from typing import Literal

from verger.shared import limits
from verger.shared.access import Permission
from verger.shared.messages.base import Message, Service, Text, VaultRequest
from verger.shared.messages.manage import MergeStep
from verger.shared.messages.reads import Skipped
from verger.shared.messages.uploads import Upload
from verger.shared.messages.writes import Committed

ExportFormat = Literal["chatgpt", "claude", "notion", "markdown"]
Stage = Literal["unpacking", "converting", "writing", "indexing"]


class Imported(Committed, kw_only=True):
    format: ExportFormat
    notes: int
    attachments: int
    """These two count the files that were added."""
    unchanged: int
    """How many notes or conversations the vault had already."""
    review: list[MergeStep]
    """The files that went to the inbox or took another name."""
    left_out: list[Skipped]
    hidden: list[str]
    """The folders and files that were added, and that agents cannot see."""
    notice: str | None = None
    """How to let agents see them."""
    id: int | None = None
    """The ledger entry, for undo."""
    paths: list[str] | None = None
    """In a dry run, the files that would be added."""


class Import(Upload[Imported]):
    """Bring in a ChatGPT, Claude or Notion export, or a zip of markdown. The body is the file."""

    body_limit = limits.IMPORT_BYTES
    timeout = 1800

    dry_run: bool = False
    name: Text | None = None
    """The file's name, which only a lone `.md` file needs."""


class ImportProgress(Message):
    stage: Stage | None
    """None while no import runs."""
    done: int
    total: int
    """These two measure the present stage. The total is 0 where that cannot be measured."""


class GetImportProgress(VaultRequest[ImportProgress]):
    """Tell how far the vault's running import has come."""

    service = Service.TRIAGE
    permission = Permission.READ
