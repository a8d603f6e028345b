"""The OpenAI-compatible chat API, which Gemini, DeepSeek, Mistral and local servers all speak."""

from collections.abc import Iterator
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from verger.capture.model.api import (
    REPLY_TOKENS,
    Api,
    Question,
    context_exceeded,
    cut_off,
    model_failed,
    parse_step,
)
from verger.capture.model.openai_client import (
    FUNCTION,
    OpenAiClient,
    json_format,
    repaired_function,
)
from verger.capture.model.responses import Responses
from verger.capture.record import Turn

_RAW_KEY = "chat"
_LOCAL_OPTIONS = {"temperature": 0.3, "max_tokens": REPLY_TOKENS, "reasoning_effort": "none"}
"""Small models think until their context is full, and repeat themselves at temperature 0."""
_SMALLEST_CONTEXT = 2000
_MOST_CHARS_A_TOKEN = 6


class _Function(Struct):
    name: str | None = None
    arguments: Any = None


class _ToolCall(Struct):
    function: _Function
    id: str | None = None


class _Part(Struct):
    text: str = ""


class _Message(Struct):
    content: str | list[_Part] | None = None
    tool_calls: list[_ToolCall] | None = None


class _Choice(Struct):
    message: dict[str, Any]
    finish_reason: str | None = None


class _Usage(Struct):
    prompt_tokens: int | None = None


class _Completion(Struct):
    choices: Annotated[list[_Choice], Meta(min_length=1)]
    usage: _Usage | None = None


class ChatCompletions:
    def __init__(self, model: str, client: OpenAiClient, options: dict[str, Any]) -> None:
        self._model, self._client, self._options = model, client, options

    @classmethod
    def at(cls, model: str, url: str, key: str | None, *, local: bool) -> "ChatCompletions":
        return cls(model, OpenAiClient(url, key, local=local), _LOCAL_OPTIONS if local else {})

    def body(self, question: Question) -> dict[str, Any]:
        body = {"model": self._model, "messages": list(_messages(question)), **self._options}
        if question.schema is None:
            return body | {"tools": [{"type": "function", "function": FUNCTION}]}
        form = {"type": "json_schema", "json_schema": json_format(question.schema)}
        return body | {"response_format": form}

    async def post(self, body: dict[str, Any]) -> bytes:
        return await self._client.post("/chat/completions", body)

    def adapted(self, error: str) -> Api | None:
        if "v1/responses" in error:
            return Responses(self._model, self._client)
        # Ollama's errors call the reasoning effort "think".
        error = error.replace("think", "reasoning_effort")
        kept = {name: value for name, value in self._options.items() if name not in error}
        return ChatCompletions(self._model, self._client, kept) if kept != self._options else None

    def turn(self, reply: bytes, question: Question) -> Turn:
        completion = msgspec.json.decode(reply, type=_Completion)
        choice = completion.choices[0]
        message = msgspec.convert(choice.message, _Message)
        calls, content = message.tool_calls or [], message.content or ""
        if choice.finish_reason == "model_length" or _was_truncated(question, completion.usage):
            raise context_exceeded()
        if choice.finish_reason == "length" and not calls:
            raise cut_off()
        if choice.finish_reason in ("error", "content_filter"):
            raise model_failed(f"The model server ended its reply with {choice.finish_reason!r}.")
        text = content if isinstance(content, str) else "".join(part.text for part in content)
        steps = [parse_step(call.id, call.function.name, call.function.arguments) for call in calls]
        return Turn(text.rpartition("</think>")[2], steps, raw={_RAW_KEY: choice.message})

    async def close(self) -> None:
        await self._client.close()


def _was_truncated(question: Question, usage: _Usage | None) -> bool:
    """Whether the server counted too few tokens for the prompt. Ollama cuts one silently."""
    tokens = (usage and usage.prompt_tokens) or 0
    chars = len(" ".join(f"{question.system} {question.user}".split()))
    return _SMALLEST_CONTEXT <= tokens < chars / _MOST_CHARS_A_TOKEN


def _messages(question: Question) -> Iterator[dict[str, Any]]:
    yield {"role": "system", "content": question.system}
    yield {"role": "user", "content": question.user}
    for turn in question.turns:
        message = turn.raw.get(_RAW_KEY) or {"content": turn.text}
        sent = message.get("tool_calls") or [{"function": {}} for _ in turn.steps]
        calls = [
            each
            | {
                "id": call.id,
                "type": "function",
                "function": repaired_function(each["function"], call),
            }
            for each, call in zip(sent, turn.steps, strict=True)
        ]
        yield message | {"role": "assistant", "tool_calls": calls}
        for call in turn.steps:
            yield {"role": "tool", "tool_call_id": call.id, "content": call.result}
