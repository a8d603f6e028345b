"""The OpenAI-compatible API. Replies are decoded here, since servers stray from the SDK's types."""

from collections.abc import Iterator
from typing import Annotated, Any

import msgspec
import openai
from msgspec import Meta, Struct

from verger.capture.model.api import NO_KEY, REPLY_TOKENS, Question, cut_off, model_failed, step
from verger.capture.record import Turn
from verger.shared import tool

_TOOL = {"name": tool.NAME, "description": tool.DESCRIPTION, "parameters": tool.INPUT_SCHEMA}


class _Function(Struct):
    name: str | None = None
    arguments: Any = None


class _ToolCall(Struct):
    function: _Function
    id: str | None = None


class _Message(Struct):
    content: str | None = None
    tool_calls: list[_ToolCall] | None = None


class _Choice(Struct):
    message: _Message
    finish_reason: str | None = None


class _Completion(Struct):
    choices: Annotated[list[_Choice], Meta(min_length=1)]


class ChatCompletions:
    def __init__(self, model: str, url: str, key: str | None, *, local: bool) -> None:
        self._model = model
        # Hosted reasoning models refuse both; local ones ramble without them.
        self._sampling = {"temperature": 0, "max_tokens": REPLY_TOKENS} if local else {}
        self._client = openai.AsyncOpenAI(
            base_url=url,
            api_key=key or NO_KEY,
            default_headers={"Authorization": f"Bearer {key or NO_KEY}"},
            http_client=openai.DefaultAsyncHttpxClient(trust_env=not local),
        )
        self._client.organization = self._client.project = None

    def body(self, question: Question) -> dict[str, Any]:
        body = {"model": self._model, "messages": list(_messages(question)), **self._sampling}
        if question.schema is None:
            return body | {"tools": [{"type": "function", "function": _TOOL}]}
        form = {"name": "filing", "strict": True, "schema": question.schema}
        return body | {"response_format": {"type": "json_schema", "json_schema": form}}

    async def post(self, body: dict[str, Any]) -> bytes:
        try:
            return await self._client.post("/chat/completions", body=body, cast_to=bytes)
        except openai.OpenAIError as error:
            raise ConnectionError(str(error)) from error

    def turn(self, reply: bytes) -> Turn:
        choice = msgspec.json.decode(reply, type=_Completion).choices[0]
        calls = choice.message.tool_calls or []
        if choice.finish_reason == "length" and not calls:
            raise cut_off()
        if choice.finish_reason in ("error", "content_filter"):
            raise model_failed(f"The model server ended its reply with {choice.finish_reason!r}.")
        steps = [step(call.id, call.function.name, call.function.arguments) for call in calls]
        return Turn(choice.message.content or "", steps)

    async def close(self) -> None:
        await self._client.close()


def _messages(question: Question) -> Iterator[dict[str, Any]]:
    yield {"role": "system", "content": question.system}
    yield {"role": "user", "content": question.user}
    for turn in question.turns:
        # Broken arguments go back as an empty object: servers answer 500 to the original.
        calls = [
            {
                "id": call.id,
                "type": "function",
                "function": {
                    "name": tool.NAME,
                    "arguments": msgspec.json.encode(call.fields).decode(),
                },
            }
            for call in turn.steps
        ]
        yield {"role": "assistant", "content": turn.text, "tool_calls": calls}
        for call in turn.steps:
            yield {"role": "tool", "tool_call_id": call.id, "content": call.result}
