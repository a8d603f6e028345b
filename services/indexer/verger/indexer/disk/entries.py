"""Reads files into the entries that the catalog keeps."""

import os
import posixpath
import stat
import sys
from collections.abc import Container, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import force_setattr

from verger.indexer.disk.walk import PRESENT, UNSURE, settled_stamp
from verger.shared import limits
from verger.shared.errors import Code, VergerError
from verger.shared.etags import etag
from verger.shared.notes.markdown import decode_note
from verger.shared.notes.parse import Parsed, parse_note
from verger.shared.paths import is_markdown, real_path


class Entry(Struct, frozen=True, gc=False, array_like=True):
    """A note, a skipped file or, with neither `note` nor `skipped`, an attachment."""

    path: str
    stamp: int
    real: str | None = None
    """Where it leads, if it is a symlink that stays inside the vault."""
    skipped: str | None = None
    note: Parsed | None = None
    etag: str = ""
    size: int = 0

    def __post_init__(self) -> None:
        # Most targets, types, dates and tags stand in many notes, and one copy of each will do.
        if note := self.note:
            force_setattr(note, "links", tuple(map(sys.intern, note.links)))
            force_setattr(note, "tags", tuple(map(sys.intern, note.tags)))
            force_setattr(note, "type", note.type and sys.intern(note.type))
            force_setattr(note, "updated", note.updated and sys.intern(note.updated))
            for key, value in note.frontmatter.items():
                if type(value) is str:
                    note.frontmatter[key] = sys.intern(value)


class Reading(NamedTuple):
    path: str
    entry: Entry | None
    """None if there is no such file."""
    text: str = ""


class Content(NamedTuple):
    real: str
    text: str
    etag: str


class _UnreadableNoteError(VergerError):
    """A file that cannot be a note, until it changes."""

    def __init__(self, code: Code, reason: str, stamp: int) -> None:
        super().__init__(code, reason)
        self.stamp = stamp


def read_entries(
    root: Path, paths: Iterable[str], known: Container[str], room: int
) -> Iterator[Reading]:
    """Read and parse each path. At most `room` notes are added to the `known` ones."""
    top = os.path.realpath(root)

    @cache
    def is_real(folder: str) -> bool:
        return not folder or os.path.realpath(f"{top}/{folder}") == f"{top}/{folder}"

    for path in paths:
        is_new = path not in known
        reading = Reading(path, None)
        if is_real(posixpath.dirname(path)):
            reading = _read_entry(top, path, is_full=is_new and room <= 0)
        if is_new and reading.entry and reading.entry.note:
            room -= 1
        yield reading


def read_content(root: Path, path: str) -> Content:
    """Read a note's text from the disk, or raise an error that says why it cannot be read."""
    real = real_path(root, path)
    try:
        text, data, _ = _read_text(f"{root}/{real}")
    except (FileNotFoundError, NotADirectoryError):
        raise no_such_note(path) from None
    except _UnreadableNoteError as error:
        message = f"'{path}' is skipped. {error.message}"
        raise VergerError(error.code, message, path=path) from None
    except OSError as error:
        message = f"'{path}' cannot be read: {error.strerror}."
        raise VergerError(Code.STORAGE_FAILED, message, path=path) from None
    return Content(real, text, etag(data))


def no_such_note(path: str) -> VergerError:
    return VergerError(Code.NOT_FOUND, f"There is no note at '{path}'. Search for it by name.")


def _read_entry(top: str, path: str, *, is_full: bool) -> Reading:
    real = None
    try:
        mode = os.lstat(f"{top}/{path}").st_mode
        if stat.S_ISDIR(mode):
            return Reading(path, None)
        if stat.S_ISLNK(mode):
            real = real_path(Path(top), path)
            if os.path.isdir(f"{top}/{real}"):
                raise VergerError(
                    Code.INVALID, "It is a symlink to a folder, which Verger does not follow."
                )
        if not is_markdown(path):
            return Reading(path, Entry(path, UNSURE if real else PRESENT, real))
        if is_full:
            raise VergerError(
                Code.LIMIT_REACHED, f"The vault has {limits.NOTES_PER_VAULT:,} notes: split it."
            )
        text, data, stamp = _read_text(f"{top}/{real or path}")
    except VergerError as error:
        stamp = error.stamp if isinstance(error, _UnreadableNoteError) and not real else UNSURE
        return Reading(path, Entry(path, stamp, real, error.message))
    except OSError as error:
        if real is None and isinstance(error, FileNotFoundError | NotADirectoryError):
            return Reading(path, None)
        return Reading(path, Entry(path, UNSURE, real, f"It cannot be read: {error.strerror}."))
    note = parse_note(path, text)
    entry = Entry(path, UNSURE if real else stamp, real, None, note, etag(data), len(data))
    return Reading(path, entry, text)


def _read_text(file: str) -> tuple[str, bytes, int]:
    # A named pipe would block for ever, and a symlink may have been swapped in since the check.
    descriptor = os.open(file, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW)
    try:
        status = os.fstat(descriptor)
        stamp = settled_stamp(status)
        if not stat.S_ISREG(status.st_mode):
            raise _UnreadableNoteError(Code.INVALID, "It is not a regular file.", stamp)
        data = b""
        while len(data) <= limits.NOTE_BYTES and (more := os.read(descriptor, 64 * limits.KB)):
            data += more
    finally:
        os.close(descriptor)
    if len(data) > limits.NOTE_BYTES:
        reason = f"It is too large, over {limits.NOTE_BYTES // limits.KB} KB: split it."
        raise _UnreadableNoteError(Code.TOO_LARGE, reason, stamp)
    if (text := decode_note(data)) is None:
        raise _UnreadableNoteError(Code.INVALID, "It is not UTF-8 text: save it as UTF-8.", stamp)
    return text, data, stamp
