"""What OpenAI's two APIs share. Replies stay bytes, since servers stray from the SDK's types."""

from typing import Any

import msgspec
import openai

from verger.capture.model.api import NO_KEY
from verger.capture.record import Step
from verger.shared import tool

FUNCTION = {"name": tool.NAME, "description": tool.DESCRIPTION, "parameters": tool.INPUT_SCHEMA}


class OpenAiClient:
    def __init__(self, url: str, key: str | None, *, local: bool) -> None:
        self._client = openai.AsyncOpenAI(
            base_url=url,
            api_key=key or NO_KEY,
            default_headers={"Authorization": f"Bearer {key or NO_KEY}"},
            http_client=openai.DefaultAsyncHttpxClient(trust_env=not local),
        )
        self._client.organization = self._client.project = None

    async def post(self, route: str, body: dict[str, Any]) -> bytes:
        try:
            return await self._client.post(route, body=body, cast_to=bytes)
        except openai.OpenAIError as error:
            raise ConnectionError(str(error)) from error

    async def close(self) -> None:
        await self._client.close()


def repaired_function(sent: dict[str, Any], step: Step) -> dict[str, Any]:
    """A call as the server sent it, but with a name and arguments that it will take back."""
    arguments = sent.get("arguments")
    if not isinstance(arguments, str) or isinstance(step.arguments, str):
        arguments = msgspec.json.encode(step.fields).decode()
    return sent | {"name": tool.NAME, "arguments": arguments}


def json_format(schema: dict[str, Any]) -> dict[str, Any]:
    return {"name": "filing", "strict": True, "schema": schema}
