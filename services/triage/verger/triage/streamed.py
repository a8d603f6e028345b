"""The content of a file that may be too large for memory: known by its hash, copied in pieces."""

import hashlib
import os
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from io import FileIO
from pathlib import Path
from typing import IO, Self

Opener = Callable[[], AbstractContextManager[IO[bytes]]]

_PIECE_BYTES = 256 * 1024


class SourceChangedError(Exception):
    """The source of a `Streamed` no longer has its content."""


@dataclass(frozen=True, eq=False)
class Streamed:
    """Stands in for `bytes` that may be too large for memory, and compares equal to them."""

    hash: bytes
    """SHA-256."""
    size: int
    open: Opener
    git_blob: str | None = None
    """The content's id in the vault's repository, which spares the ledger a copy."""

    @classmethod
    def of_stream(cls, open: Opener, git_blob: str | None = None) -> Self:
        with open() as stream:
            return cls(*_hash_and_copy(stream, None), open, git_blob)

    @classmethod
    def of_file(cls, file: str | Path) -> Self:
        return cls.of_stream(opener_of(file))

    def __eq__(self, other: object) -> bool:
        if isinstance(other, bytes):
            return self.size == len(other) and self.hash == hashlib.sha256(other).digest()
        return isinstance(other, Streamed) and self.hash == other.hash

    def __hash__(self) -> int:
        return hash(self.hash)

    def read(self) -> bytes:
        with self.open() as stream:
            return stream.read()

    def copy_to(self, target: IO[bytes]) -> None:
        try:
            with self.open() as stream:
                hash, _ = _hash_and_copy(stream, target)
        except FileNotFoundError:
            raise SourceChangedError from None
        if hash != self.hash:
            raise SourceChangedError


Content = bytes | Streamed


def opener_of(file: str | Path) -> Opener:
    # Without O_NONBLOCK, a named pipe would hold the vault's queue for ever.
    return lambda: FileIO(file, opener=lambda path, flags: os.open(path, flags | os.O_NONBLOCK))


def hash_of(content: Content) -> bytes:
    return content.hash if isinstance(content, Streamed) else hashlib.sha256(content).digest()


def _hash_and_copy(source: IO[bytes], target: IO[bytes] | None) -> tuple[bytes, int]:
    hash, size = hashlib.sha256(), 0
    while piece := source.read(_PIECE_BYTES):
        hash.update(piece)
        size += len(piece)
        if target:
            target.write(piece)
    return hash.digest(), size
