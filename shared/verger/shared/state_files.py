"""Verger's own state files: versioned, private, and replaced whole or not at all."""

import os
import tempfile
from pathlib import Path
from typing import TypeVar

import msgspec

from verger.shared.errors import Code, VergerError

T = TypeVar("T")


class _Versioned(msgspec.Struct):
    version: int


def check_version(file: Path, found: int, known: int) -> None:
    if found > known:
        raise VergerError(
            Code.UNAVAILABLE,
            f"{file.name} has format {found}, and this Verger reads up to {known}. Upgrade Verger.",
        )


def load_json(file: Path, type: type[T], version: int) -> T | None:
    """The file's content, or None if it was never written."""
    try:
        data = file.read_bytes()
        check_version(file, msgspec.json.decode(data, type=_Versioned).version, version)
        return msgspec.json.decode(data, type=type)
    except FileNotFoundError:
        return None
    except msgspec.DecodeError as error:
        raise VergerError(
            Code.UNAVAILABLE, f"{file.name} is damaged ({error}). Restore it from a backup."
        ) from error


def save_json(file: Path, content: object) -> None:
    save_bytes(file, msgspec.json.format(msgspec.json.encode(content)) + b"\n")


def save_bytes(file: Path, data: bytes) -> None:
    """Replace the file durably. Only its owner can read it."""
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor, temporary = tempfile.mkstemp(dir=file.parent, prefix=f".{file.name}.")
    try:
        with open(descriptor, "wb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(descriptor)
        os.replace(temporary, file)
    except OSError:
        os.unlink(temporary)
        raise
    fsync_path(file.parent)


def fsync_path(path: str | Path) -> None:
    """Make a file's content, or the renames and deletions in a folder, survive a power cut."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
