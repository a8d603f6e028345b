"""Quick capture, and the runs that it leaves."""

from typing import Annotated, Literal

from msgspec import Meta

from verger.shared import limits
from verger.shared.access import Permission
from verger.shared.messages.base import (
    Message,
    Ordinal,
    PageSize,
    R,
    Request,
    Service,
    Text,
    VaultRequest,
)


class Captured(Message):
    report: str
    written: list[str]
    run: str


class Capture(VaultRequest[Captured]):
    """Keep a text, and have the model file what it says. With no model, it becomes a proposal.

    If the model fails, the 502 has `run`.
    """

    service = Service.CAPTURE
    permission = Permission.WRITE
    writes = True
    timeout = 900

    text: Annotated[str, Meta(min_length=1, max_length=limits.CAPTURE_CHARS)]
    agent: Text | None = None
    dry_run: bool = False
    verbose: bool = False


class RunRequest(Request[R]):
    service = Service.CAPTURE
    permission = Permission.WRITE


class Run(Message):
    id: str
    vault: str
    status: Literal["running", "done", "failed"]
    text: str
    files: list[str]
    time: str
    dry_run: bool
    written: list[str]
    report: str | None = None
    error: str | None = None


class ListRuns(RunRequest[list[Run]]):
    """List capture runs, newest first."""

    vault: Text | None = None
    limit: PageSize = 100


class GetRun(RunRequest[Run]):
    """Get one run, and the names of its files."""

    run: Text


class RunFile(Message):
    path: str
    content: str
    html: str
    """The content, rendered and sanitised."""


class ReadRunFile(RunRequest[RunFile]):
    """Read one file of a run."""

    run: Text
    path: Text


class RetryRun(RunRequest[Captured]):
    """Finish a run that failed or filed nothing, without doubling what it wrote."""

    writes = True
    timeout = 900

    run: Text


class Cleaned(Message):
    removed: list[str]
    warnings: list[str]


class CleanRuns(RunRequest[Cleaned]):
    """Remove finished runs. A run whose text is still unprocessed stays."""

    permission = Permission.MANAGE
    writes = True
    timeout = 120

    older_than_days: Ordinal = 0
    discard: Annotated[tuple[Text, ...], Meta(max_length=limits.BULK_FILES)] = ()
    """Remove just these runs, even if their text is unprocessed."""


class PurgeRuns(RunRequest[Cleaned]):
    """Remove every run of some deleted vaults, even if its text is unprocessed."""

    permission = Permission.MANAGE
    writes = True
    timeout = 120

    uids: list[str]
    ids: list[str]
    deleted: str
    """A run with no uid, as release 0.1 made them, goes if it has one of `ids` and is no newer."""


class AgentInfo(Message):
    name: str
    description: str
    vault: str | None
    problem: str | None = None
    """Why its file cannot be used."""


class ListAgents(RunRequest[list[AgentInfo]]):
    """List the agent definitions that capture can use."""


class ModelInfo(Message):
    name: str | None
    problem: str | None = None
    """Why its settings cannot be used."""


class GetModel(RunRequest[ModelInfo]):
    """Tell which model capture is set to use. Its server is not contacted."""
