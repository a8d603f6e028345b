"""OpenAI's Responses API, the only one in which its reasoning models call tools."""

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Struct

from verger.capture.model.api import Api, Question, cut_off, model_failed, parse_step
from verger.capture.model.openai_client import (
    FUNCTION,
    OpenAiClient,
    json_format,
    repaired_function,
)
from verger.capture.record import Turn

_RAW_KEY, _CALL = "responses", "function_call"


class _Part(Struct):
    type: str
    text: str = ""


class _Item(Struct):
    type: str
    content: list[_Part] | None = None
    call_id: str | None = None
    name: str | None = None
    arguments: Any = None


class _Incomplete(Struct):
    reason: str | None = None


class _Response(Struct):
    output: list[dict[str, Any]]
    error: None = None
    """A reply that has an error does not decode, and so is shown as it is."""
    incomplete_details: _Incomplete | None = None


class Responses:
    def __init__(self, model: str, client: OpenAiClient) -> None:
        self._model, self._client = model, client

    def body(self, question: Question) -> dict[str, Any]:
        body = {
            "model": self._model,
            "instructions": question.system,
            "input": list(_items(question)),
            # OpenAI would otherwise keep the notes. The reasoning then has to travel with us.
            "store": False,
            "include": ["reasoning.encrypted_content"],
        }
        if question.schema is None:
            # A strict tool would have to require every command's arguments.
            return body | {"tools": [{"type": "function", "strict": False, **FUNCTION}]}
        return body | {"text": {"format": {"type": "json_schema", **json_format(question.schema)}}}

    async def post(self, body: dict[str, Any]) -> bytes:
        return await self._client.post("/responses", body)

    def adapted(self, error: str) -> Api | None:
        return None

    def turn(self, reply: bytes, question: Question) -> Turn:
        response = msgspec.json.decode(reply, type=_Response)
        if incomplete := response.incomplete_details:
            if incomplete.reason == "max_output_tokens":
                raise cut_off()
            raise model_failed(f"The model server ended its reply with {incomplete.reason!r}.")
        items = msgspec.convert(response.output, list[_Item])
        parts = [part for item in items if item.type == "message" for part in item.content or ()]
        if any(part.type == "refusal" for part in parts):
            raise model_failed("The model declined to answer.")
        steps = [
            parse_step(each.call_id, each.name, each.arguments)
            for each in items
            if each.type == _CALL
        ]
        return Turn("".join(part.text for part in parts), steps, raw={_RAW_KEY: response.output})

    async def close(self) -> None:
        await self._client.close()


def _items(question: Question) -> Iterator[dict[str, Any]]:
    yield {"role": "user", "content": question.user}
    for turn in question.turns:
        steps = iter(turn.steps)
        for item in turn.raw.get(_RAW_KEY) or [{"type": _CALL} for _ in turn.steps]:
            call = next(steps) if item["type"] == _CALL else None
            yield repaired_function(item, call) | {"call_id": call.id} if call else item
        for call in turn.steps:
            yield {"type": "function_call_output", "call_id": call.id, "output": call.result}
