"""Anthropic's Messages API."""

from collections.abc import Iterator
from typing import Any

import anthropic
import msgspec
from msgspec import Struct

from verger.capture.model.api import (
    NO_KEY,
    Api,
    Question,
    context_exceeded,
    cut_off,
    model_failed,
    parse_step,
)
from verger.capture.record import Turn
from verger.shared import tool

_RAW_KEY = "messages"
_REPLY_TOKENS = 16_000
"""Thinking counts toward it."""
_TOOL = {"name": tool.NAME, "description": tool.DESCRIPTION, "input_schema": tool.INPUT_SCHEMA}


class _Block(Struct):
    type: str
    text: str = ""
    id: str | None = None
    name: str | None = None
    input: Any = None


class _Message(Struct):
    content: list[dict[str, Any]]
    stop_reason: str | None = None


class Messages:
    def __init__(self, model: str, url: str, key: str | None, *, local: bool) -> None:
        self._model = model
        self._client = anthropic.AsyncAnthropic(
            base_url=url.rstrip("/").removesuffix("/v1"),
            api_key=key or NO_KEY,
            http_client=anthropic.DefaultAsyncHttpxClient(trust_env=not local),
        )

    def body(self, question: Question) -> dict[str, Any]:
        body = {
            "model": self._model,
            "max_tokens": _REPLY_TOKENS,
            "system": question.system,
            "messages": list(_messages(question)),
        }
        if question.schema is None:
            return body | {"tools": [_TOOL]}
        form = {"type": "json_schema", "schema": anthropic.transform_schema(question.schema)}
        return body | {"output_config": {"format": form}}

    async def post(self, body: dict[str, Any]) -> bytes:
        try:
            return await self._client.post("/v1/messages", body=body, cast_to=bytes)
        except anthropic.AnthropicError as error:
            raise ConnectionError(str(error)) from error

    def adapted(self, error: str) -> Api | None:
        return None

    def turn(self, reply: bytes, question: Question) -> Turn:
        message = msgspec.json.decode(reply, type=_Message)
        # A call that was cut short still arrives as a well-formed object, so none is made.
        if message.stop_reason == "max_tokens":
            raise cut_off()
        if message.stop_reason == "model_context_window_exceeded":
            raise context_exceeded()
        if message.stop_reason == "schema_enforcement_failed":
            raise model_failed("The model's reply broke its schema. Try VERGER_MODEL_MODE=tools.")
        if message.stop_reason == "refusal":
            raise model_failed("The model declined to answer.")
        blocks = msgspec.convert(message.content, list[_Block])
        return Turn(
            text="".join(block.text for block in blocks),
            steps=[
                parse_step(use.id, use.name, use.input) for use in blocks if use.type == "tool_use"
            ],
            raw={_RAW_KEY: message.content},
        )

    async def close(self) -> None:
        await self._client.close()


def _messages(question: Question) -> Iterator[dict[str, Any]]:
    yield {"role": "user", "content": question.user}
    for turn in question.turns:
        results = [
            {
                "type": "tool_result",
                "tool_use_id": call.id,
                "content": call.result,
                "is_error": call.reply is None,
            }
            for call in turn.steps
        ]
        yield {"role": "assistant", "content": list(_blocks(turn))}
        yield {"role": "user", "content": results}


def _blocks(turn: Turn) -> Iterator[dict[str, Any]]:
    """A turn's blocks in the order that they came, less what the server would refuse."""
    rebuilt = [*turn.thinking, {"type": "text", "text": turn.text}]
    steps = iter(turn.steps)
    for block in turn.raw.get(_RAW_KEY) or rebuilt + [{"type": "tool_use"} for _ in turn.steps]:
        if block["type"] == "tool_use":
            call = next(steps)
            yield block | {"id": call.id, "name": tool.NAME, "input": call.fields}
        elif block["type"] != "text" or block.get("text", "").strip():
            yield block
