"""What is remembered of a run: enough to report it truthfully, and to go on with it."""

from collections.abc import Iterator
from typing import Any, Literal

from msgspec import Struct

from verger.shared.errors import Code
from verger.shared.messages.agents import ToolReply
from verger.shared.messages.runs import Capture

VERSION = 2
"""Version 1 had no `untyped`, `raw`, `vault_uid` or `editor`, and loads with their defaults."""

_TEXT_ARGUMENTS = {"append_log": "entry", "propose": "content", "propose_edit": "new"}


class Step(Struct):
    """One tool call. Until it has a reply or a refusal, it may or may not have happened."""

    id: str
    tool: str
    arguments: dict[str, Any] | str
    """A string is what the model sent in place of a JSON object."""
    reply: ToolReply | None = None
    refusal: str | None = None
    untyped: bool = False
    """Whether it proposes the captured text as it is, since no model is set."""

    @property
    def fields(self) -> dict[str, Any]:
        return self.arguments if isinstance(self.arguments, dict) else {}

    @property
    def is_write(self) -> bool:
        return str(self.fields.get("command")) in _TEXT_ARGUMENTS

    @property
    def payload(self) -> str:
        """The text that a write adds."""
        return str(self.fields.get(_TEXT_ARGUMENTS[self.fields["command"]], ""))

    @property
    def is_pending(self) -> bool:
        return self.reply is None and self.refusal is None

    @property
    def result(self) -> str:
        """What the model reads."""
        return self.reply.text if self.reply else f"Refused: {self.refusal}"


class Turn(Struct):
    """One reply of the model's."""

    text: str
    steps: list[Step]
    last: bool = False
    raw: dict[str, Any] = {}
    """The reply as it came, under its API's name. Servers want their signed reasoning back."""
    thinking: list[dict[str, Any]] = []
    """All that version 0.1 kept of `raw`: Anthropic's thinking blocks."""


class Failure(Struct):
    code: Code
    message: str


class Record(Struct, kw_only=True):
    """One run, as it is stored."""

    version: int = VERSION
    id: str
    time: str
    request: Capture
    vault: str
    """The vault's own id, once a redirect has been followed."""
    vault_uid: str | None = None
    """None until the vault has been found. Only owners see such a run."""
    key: str | None
    editor: str | None = None
    """The name of the editor who sent the text. None if an owner did."""
    status: Literal["running", "done", "failed"] = "running"
    failure: Failure | None = None
    turns: list[Turn] = []
    start: int = 0
    """Where the conversation begins. Earlier turns came to nothing, and the model began afresh."""

    @property
    def conversation(self) -> list[Turn]:
        return self.turns[self.start :]

    @property
    def writes(self) -> Iterator[Step]:
        return (step for turn in self.turns for step in turn.steps if step.is_write)

    @property
    def written(self) -> list[str]:
        replies = (step.reply for step in self.writes if step.reply and step.reply.wrote)
        return list(dict.fromkeys(reply.path for reply in replies if reply.path))

    @property
    def is_processed(self) -> bool:
        """Whether the run is over, and was a dry run or got something into the vault."""
        taken = any(step.reply for step in self.writes)
        return self.status == "done" and (taken or self.request.dry_run)

    def restart_conversation(self) -> None:
        self.start = len(self.turns)
