"""Embedding models: an ONNX file that runs here, or an OpenAI-compatible server."""

import asyncio
import hashlib
import json
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Protocol

import aiohttp
import msgspec
import numpy as np
from numpy.typing import NDArray

from verger.indexer.search.meaning.download import POOLING, TOKENIZER, WEIGHTS

Vectors = NDArray[np.float32]

_TOKENS = 256
_SERVER_CHARS = 1200
_QUERY_SECONDS = 2
_BATCH_SECONDS = 120
_ENGLISH_VOCABULARY = 50_000
"""A model with fewer tokens than this reads only English."""


class Model(Protocol):
    id: bytes
    """Differs between any two models whose vectors differ."""
    is_remote: bool
    is_english_only: bool

    async def embed_query(self, text: str) -> Vectors: ...
    async def embed_passages(self, texts: list[str]) -> list[Vectors]: ...
    async def close(self) -> None: ...


class LocalModel:
    """Embeds one text at a time, since a quantised model's vectors depend on their batch."""

    is_remote = False

    def __init__(self, folder: Path) -> None:
        """Load the model. Blocks."""
        # Only this stops its uploader, and only if it is set before the import.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime  # type: ignore[import-untyped]
        from tokenizers import Tokenizer, Truncation

        weights = next((folder / name for name in WEIGHTS if (folder / name).is_file()), None)
        if not (weights and (folder / TOKENIZER).is_file()):
            raise FileNotFoundError(f"{folder} does not hold {TOKENIZER} and model.onnx")
        with weights.open("rb") as file:
            self.id = hashlib.file_digest(file, "sha256").digest()
        pooling = json.loads((folder / POOLING).read_bytes()) if (folder / POOLING).exists() else {}
        self._pooled_tokens = 1 if pooling.get("pooling_mode_cls_token") else _TOKENS
        self._tokenizer = Tokenizer.from_file(folder / TOKENIZER).compile()
        self._truncation = Truncation(max_length=_TOKENS)
        self.is_english_only = self._tokenizer.get_vocab_size() < _ENGLISH_VOCABULARY
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_cpu_mem_arena = False
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]
        self._background = ThreadPoolExecutor(1, "embedding", _lower_priority)
        self.embed("A broken model fails here, and not in a search.")

    def embed(self, text: str) -> Vectors:
        """Blocks."""
        encoding = self._tokenizer.encode(text, padding=None, truncation=self._truncation)
        ids = np.array([encoding.ids], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids)}
        inputs = {name: given.get(name, np.zeros_like(ids)) for name in self._inputs}
        output = np.atleast_2d(self._session.run(None, inputs)[0][0])
        return unit(output[: self._pooled_tokens].sum(axis=0))

    async def embed_query(self, text: str) -> Vectors:
        return await asyncio.to_thread(self.embed, text)

    async def embed_passages(self, texts: list[str]) -> list[Vectors]:
        loop = asyncio.get_running_loop()
        return await asyncio.gather(
            *(loop.run_in_executor(self._background, self.embed, text) for text in texts)
        )

    async def close(self) -> None:
        self._background.shutdown(wait=False, cancel_futures=True)


class _Embedding(msgspec.Struct):
    embedding: list[float]
    index: int = 0


class _Reply(msgspec.Struct):
    data: list[_Embedding]


class ServerModel:
    is_remote = True
    is_english_only = False

    def __init__(self, name: str, url: str, key: str | None) -> None:
        self.id = f"server {name}".encode()
        self._name = name
        self._url = f"{url.rstrip('/').removesuffix('/embeddings')}/embeddings"
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        self._session = aiohttp.ClientSession(headers=headers, trust_env=True)

    async def embed_query(self, text: str) -> Vectors:
        return (await self._ask([text], _QUERY_SECONDS))[0]

    async def embed_passages(self, texts: list[str]) -> list[Vectors]:
        return await self._ask(texts, _BATCH_SECONDS)

    async def close(self) -> None:
        await self._session.close()

    async def _ask(self, texts: list[str], seconds: float) -> list[Vectors]:
        body = {"model": self._name, "input": [text[:_SERVER_CHARS] for text in texts]}
        timeout = aiohttp.ClientTimeout(seconds)
        async with self._session.post(
            self._url, json=body, timeout=timeout, allow_redirects=False
        ) as response:
            if response.status != 200:
                raise ValueError(f"its server answered {response.status} {response.reason}")
            data = msgspec.json.decode(await response.read(), type=_Reply).data
        if len(data) != len(texts) or len({len(each.embedding) for each in data} - {0}) != 1:
            raise ValueError("its server did not answer with one vector for each text")
        data.sort(key=lambda each: each.index)
        return [unit(np.array(each.embedding, np.float32)) for each in data]


def unit(vector: Vectors) -> Vectors:
    """Scale a vector to length one."""
    return (vector / (np.linalg.norm(vector) or 1)).astype(np.float32)


def _lower_priority() -> None:
    # Elsewhere a priority belongs to the whole process.
    if sys.platform == "linux":
        thread = threading.get_native_id()
        os.setpriority(os.PRIO_PROCESS, thread, os.getpriority(os.PRIO_PROCESS, thread) + 10)
