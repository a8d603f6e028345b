"""What the model APIs have in common."""

from dataclasses import dataclass
from typing import Any, Protocol

import msgspec

from verger.capture.record import Step, Turn
from verger.shared.errors import Code, VergerError

REPLY_TOKENS = 4096
NO_KEY = "none"
"""Given no key at all, the SDKs would send one from the environment to whichever server is set."""


@dataclass(frozen=True)
class Question:
    system: str
    user: str
    turns: list[Turn]
    schema: dict[str, Any] | None = None
    """The form that the reply must take. With none, the model has the tool."""


class Api(Protocol):
    """One dialect in which a model server is asked."""

    def body(self, question: Question) -> dict[str, Any]:
        """Build the request for a question."""

    async def post(self, body: dict[str, Any]) -> bytes:
        """Send a request. Raises ConnectionError with the server's words if it fails."""

    def adapted(self, error: str) -> "Api | None":
        """The API to ask again with, if the server's error says what it wants instead."""

    def turn(self, reply: bytes, question: Question) -> Turn:
        """Read the model's turn from a reply."""

    async def close(self) -> None: ...


def model_failed(cause: str) -> VergerError:
    return VergerError(Code.MODEL_FAILED, cause)


def cut_off() -> VergerError:
    return model_failed("The model's reply was cut off. Capture a shorter text.")


def context_exceeded() -> VergerError:
    return model_failed(
        "The text did not fit the model's context. Capture a shorter one or, for Ollama, raise "
        "OLLAMA_CONTEXT_LENGTH."
    )


def parse_step(id: str | None, tool: str | None, arguments: Any) -> Step:
    """Read a tool call. Servers send its arguments as an object, as JSON in a string, or broken."""
    text = arguments if isinstance(arguments, str) else msgspec.json.encode(arguments).decode()
    try:
        return Step(id or "", tool or "", msgspec.json.decode(text, type=dict[str, Any]))
    except (msgspec.DecodeError, RecursionError):
        return Step(id or "", tool or "", text)
