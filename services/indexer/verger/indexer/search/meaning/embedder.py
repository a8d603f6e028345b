"""The indexer's one embedding model: loading it, and carrying on by words while it fails."""

import asyncio
import importlib
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import structlog

from verger.indexer.search.meaning import download
from verger.indexer.search.variants import is_foreign
from verger.shared.heap import release_memory
from verger.shared.settings import DEFAULT_EMBEDDING_MODEL, Settings

if TYPE_CHECKING:
    from verger.indexer.search.meaning.models import Model, Vectors

_FIRST_RETRY_SECONDS = 2
_LAST_RETRY_SECONDS = 300

log = structlog.get_logger()


class Embedder:
    """Any exception counts as a failure, as the libraries' errors have no common base."""

    def __init__(self, settings: Settings) -> None:
        self.model: Model | None = None
        self.problem: str | None = None
        """Why the model cannot be used. Nothing waits for it until it works again."""
        self._settings = settings
        self._works = asyncio.Event()
        self._failed = asyncio.Event()

    async def run(self) -> None:
        """Load the model, and after each failure try it ever less often, until cancelled."""
        pause = _FIRST_RETRY_SECONDS
        try:
            while True:
                try:
                    if self.model:
                        await self.model.embed_passages(["Is the model back?"])
                    self.model = self.model or await self._load()
                except Exception as error:  # noqa: BLE001
                    self.record_failure(error)
                else:
                    self.problem, pause = None, _FIRST_RETRY_SECONDS
                    self._failed.clear()
                    self._works.set()
                    await asyncio.to_thread(release_memory)
                    await self._failed.wait()
                await asyncio.sleep(pause)
                pause = min(pause * 2, _LAST_RETRY_SECONDS)
        finally:
            if self.model:
                await self.model.close()

    async def until_usable(self) -> "Model":
        await self._works.wait()
        assert self.model
        return self.model

    async def embed_query(self, text: str) -> "Vectors | None":
        """Give None at once if the model is loading, has failed, or cannot read the text."""
        model = self.model
        if not model or self.problem or (model.is_english_only and is_foreign(text)):
            return None
        try:
            return await model.embed_query(text)
        except Exception as error:  # noqa: BLE001
            self.record_failure(error)
            return None

    async def embed_passages(self, texts: list[str]) -> "list[Vectors] | None":
        """Give None if the model fails."""
        assert self.model
        try:
            return await self.model.embed_passages(texts)
        except Exception as error:  # noqa: BLE001
            self.record_failure(error)
            return None

    async def _load(self) -> "Model":
        name, url = self._settings.embedding_model, self._settings.embedding_url
        folder = await asyncio.to_thread(Path(name).expanduser)
        if url and name == DEFAULT_EMBEDDING_MODEL:
            raise ValueError("VERGER_EMBEDDING_URL is set, but no model of that server is named")
        if not (url or name.startswith(("/", ".", "~")) or await asyncio.to_thread(folder.is_dir)):
            folder = await _download(name)
        await asyncio.to_thread(importlib.import_module, f"{__package__}.matrix")
        from verger.indexer.search.meaning.models import LocalModel, ServerModel

        if url:
            return ServerModel(name, url, self._settings.embedding_key)
        return await asyncio.to_thread(LocalModel, folder)

    def record_failure(self, error: Exception) -> None:
        cause = str(error).rstrip(".") or "it did not answer in time"
        if not self.problem:
            log.warning("the embedding model failed, so search goes by words", reason=cause)
        self.problem = (
            f"The embedding model {self._settings.embedding_model} cannot be used: {cause}."
        )
        self._works.clear()
        self._failed.set()


async def _download(name: str) -> Path:
    quiet = {"HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_PROGRESS_BARS": "1"}
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(
        sys.executable,
        "-P",
        download.__file__,
        name,
        stdout=pipe,
        stderr=pipe,
        env=os.environ | quiet,
    )
    try:
        folder, errors = await process.communicate()
    except asyncio.CancelledError:
        process.kill()
        await process.communicate()
        raise
    if process.returncode:
        reason = errors.decode(errors="replace").strip().rpartition("\n")[2]
        raise OSError(f"it could not be downloaded ({reason[:300]})")
    return Path(os.fsdecode(folder))
