"""The configured model. Whatever goes wrong with it is a `model_failed` that says what."""

import asyncio
from urllib.parse import urlsplit

import msgspec

from verger.capture.model.api import Api, Question, model_failed
from verger.capture.record import Turn
from verger.capture.report import redacted_excerpt
from verger.shared import limits
from verger.shared.settings import Settings


class Model:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._api: Api | None = None
        self._loading = asyncio.Lock()

    @property
    def is_local(self) -> bool:
        """Hosted services all use HTTPS; a server on the owner's own network seldom does."""
        return (self.settings.model_url or "").lower().startswith("http://")

    @property
    def starts_with_tool(self) -> bool:
        """Whether the model gets the tool at once, rather than be asked for one JSON reply."""
        if self.settings.model_mode == "auto":
            return self.settings.model_api == "anthropic" or not self.is_local
        return self.settings.model_mode == "tools"

    async def ask(self, question: Question) -> Turn:
        async with self._loading:
            # Importing an SDK takes a second, and memory that a server with no model can keep.
            api = self._api = self._api or await asyncio.to_thread(self._load)
        api, reply = await self._post(api, question)
        try:
            turn = api.turn(reply, question)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            said = _quoted(reply.decode(errors="replace"))
            raise model_failed(f"The model server sent no usable reply, but: {said}.") from error
        if len(turn.steps) > limits.CALLS_PER_TURN:
            raise model_failed(f"The model made over {limits.CALLS_PER_TURN} calls in one turn.")
        return turn

    async def close(self) -> None:
        if self._api:
            await self._api.close()

    async def _post(self, api: Api, question: Question) -> tuple[Api, bytes]:
        try:
            async with asyncio.timeout(self.settings.model_timeout):
                return await self._post_adapting(api, question)
        except TimeoutError as error:
            raise model_failed(
                f"The model did not answer within {self.settings.model_timeout:g} seconds. "
                "If it is only slow, raise VERGER_MODEL_TIMEOUT."
            ) from error
        except ConnectionError as error:
            raise model_failed(
                f"The model server failed ({_quoted(str(error))}). Check that it is running, and "
                "check VERGER_MODEL, VERGER_MODEL_URL and VERGER_MODEL_KEY."
            ) from error

    async def _post_adapting(self, api: Api, question: Question) -> tuple[Api, bytes]:
        """Ask again in the way that a server's refusal calls for, and keep to it if it works."""
        try:
            reply = await api.post(api.body(question))
        except ConnectionError as error:
            if adapted := api.adapted(str(error)):
                return await self._post_adapting(adapted, question)
            raise
        self._api = api
        return api, reply

    def name_and_url(self) -> tuple[str, str]:
        """The model's name and its server, or else an error that tells how to set them."""
        model, url = self.settings.model, self.settings.model_url
        if not model or not url:
            raise model_failed(
                f"No model{' server' if model else ''} is set. "
                "Set VERGER_MODEL to the model's name and VERGER_MODEL_URL to its server, "
                "such as http://127.0.0.1:11434/v1 for Ollama, and restart Verger. Under compose, "
                "they go in .env, the host is host.docker.internal, and `docker compose up -d` "
                "applies them."
            )
        if not _is_url(url):
            raise model_failed("VERGER_MODEL_URL must look like http://127.0.0.1:11434/v1.")
        return model, url

    def _load(self) -> Api:
        model, url = self.name_and_url()
        key = self.settings.model_key
        if self.settings.model_api == "openai":
            from verger.capture.model.chat_completions import ChatCompletions

            return ChatCompletions.at(model, url, key, local=self.is_local)
        try:
            from verger.capture.model.anthropic_messages import Messages
        except ModuleNotFoundError as error:
            raise model_failed("Anthropic's API needs the extra `verger[anthropic]`.") from error
        return Messages(model, url, key, local=self.is_local)


def _is_url(text: str) -> bool:
    try:
        parts = urlsplit(text)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def _quoted(text: str) -> str:
    return redacted_excerpt(text).rstrip(".")
