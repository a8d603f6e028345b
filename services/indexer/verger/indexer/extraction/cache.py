"""Extracted text, kept under the hash of the file that it came from. Everything here blocks."""

from collections.abc import Container
from contextlib import suppress
from pathlib import Path

import msgspec
import zstandard

from verger.indexer.extraction.extracted import Extracted

_SUFFIX = ".1"
"""Raise it when extraction gives other text, and every file is extracted again."""


class ExtractCache:
    """With no folder, or a full disk, the text stays in memory."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._in_memory: dict[str, bytes] = {}

    def get(self, hash: str) -> Extracted | None:
        with suppress(OSError, zstandard.ZstdError, msgspec.DecodeError):
            data = self._in_memory.get(hash)
            if data is None and self._folder:
                data = (self._folder / f"{hash}{_SUFFIX}").read_bytes()
            return msgspec.json.decode(zstandard.decompress(data), type=Extracted) if data else None
        return None

    def put(self, hash: str, extracted: Extracted) -> None:
        data = zstandard.ZstdCompressor(write_checksum=True).compress(
            msgspec.json.encode(extracted)
        )
        self._in_memory[hash] = data
        if self._folder:
            with suppress(OSError):
                self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                (self._folder / f"{hash}{_SUFFIX}").write_bytes(data)
                del self._in_memory[hash]

    def keep_only(self, hashes: Container[str]) -> None:
        self._in_memory = {hash: data for hash, data in self._in_memory.items() if hash in hashes}
        for file in self._folder.glob("*") if self._folder else ():
            if file.stem not in hashes or file.suffix != _SUFFIX:
                with suppress(OSError):
                    file.unlink()
