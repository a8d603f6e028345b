"""Reads files into the entries that the catalog keeps."""

import codecs
import os
import posixpath
import re
import stat
import sys
from collections.abc import Container, Iterable, Iterator, Mapping
from functools import cache
from itertools import islice
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import force_setattr, replace

from verger.indexer.disk.log_lines import attachments_only_in_log, newest_line
from verger.indexer.disk.walk import UNSURE, settled_stamp
from verger.shared import limits
from verger.shared.errors import Code, VergerError
from verger.shared.etags import etag
from verger.shared.notes.links import is_attachment
from verger.shared.notes.markdown import decode_note
from verger.shared.notes.parse import Parsed, parse_note, parse_properties
from verger.shared.obsidian import NO_OBSIDIAN, ObsidianSettings
from verger.shared.paths import is_markdown, real_path
from verger.shared.rules import Rules

_PLACEHOLDER = re.compile(r"\{\{|<%")


class Entry(Struct, frozen=True, gc=False, array_like=True):
    """A note, a skipped file or, with neither `note` nor `skipped`, an attachment."""

    path: str
    stamp: int
    etag: str = ""
    real: str | None = None
    """Where it leads, if it is a symlink that stays inside the vault."""
    skipped: str | None = None
    note: Parsed | None = None
    size: int = 0
    modified: float = 0
    """The file's modification time, in seconds since 1970."""
    last_log: str = ""
    """The newest line of the note's Log."""
    log_attachments: tuple[str, ...] = ()
    """The attachments that only its Log links to. An agent may have written those links."""
    extract: Parsed | None = None
    """The title and summary of a PDF or a canvas whose text has been read."""
    extract_problem: str | None = None
    """Why it has no text, or not all of it."""
    partial: Parsed | None = None
    """What privacy needs of a skipped note or a canvas: its properties, and its attachments."""


class ReadSettings(Struct, frozen=True):
    """The settings that decide how a file is read. When they change, all files are read again."""

    log_section: str = "Log"
    templates: ObsidianSettings = NO_OBSIDIAN

    @classmethod
    def of(cls, rules: Rules) -> "ReadSettings":
        folders, files = rules.obsidian.template_folders, rules.obsidian.template_files
        templates = ObsidianSettings(template_folders=folders, template_files=files)
        return cls(rules.schema.append_section, templates)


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

    def __init__(self, code: Code, reason: str, stamp: int, data: bytes = b"") -> None:
        super().__init__(code, reason)
        self.stamp, self.data = stamp, data


def read_entries(
    root: Path,
    paths: Iterable[str],
    known: Container[str],
    room: int,
    settings: ReadSettings,
    parsed: Mapping[str, Entry] = MappingProxyType({}),
) -> Iterator[Reading]:
    """Read and parse each path. At most `room` notes are added to the `known` ones.

    A note whose text is what its entry in `parsed` was made from is not parsed again.
    """
    top = os.path.realpath(root)

    @cache
    def is_real(folder: str) -> bool:
        return not folder or os.path.realpath(f"{top}/{folder}") == f"{top}/{folder}"

    for path in paths:
        is_new = path not in known
        reading = Reading(path, None)
        if is_real(posixpath.dirname(path)):
            reading = _read_entry(
                top, path, settings, parsed.get(path), is_full=is_new and room <= 0
            )
        if is_new and reading.entry and reading.entry.note:
            room -= 1
        yield reading


def read_properties(root: Path, paths: Iterable[str]) -> Iterator[tuple[str, Parsed]]:
    """Read only the properties of the notes among these paths. Symlinks are left out."""
    for path in islice(filter(is_markdown, paths), limits.NOTES_PER_VAULT):
        try:
            text, _, _ = _read_text(f"{root}/{path}")
        except (OSError, _UnreadableNoteError):
            continue
        yield path, parse_properties(path, text)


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


def _read_entry(
    top: str, path: str, settings: ReadSettings, old: Entry | None, *, is_full: bool
) -> Reading:
    real = None
    try:
        status = os.lstat(f"{top}/{path}")
        if stat.S_ISDIR(status.st_mode):
            return Reading(path, None)
        if stat.S_ISLNK(status.st_mode):
            real = real_path(Path(top), path)
            _refuse_folder(f"{top}/{real}")
        if not is_markdown(path):
            stamp = UNSURE if real else settled_stamp(status)
            return Reading(path, Entry(path, stamp, real=real, modified=status.st_mtime))
        if is_full:
            raise VergerError(
                Code.LIMIT_REACHED, f"The vault has {limits.NOTES_PER_VAULT:,} notes: split it."
            )
        text, data, status = _read_text(f"{top}/{real or path}")
    except _UnreadableNoteError as error:
        stamp, partial = UNSURE if real else error.stamp, _parse_partly(path, error.data)
        return Reading(path, Entry(path, stamp, real=real, skipped=error.message, partial=partial))
    except VergerError as error:
        return Reading(path, Entry(path, UNSURE, real=real, skipped=error.message))
    except OSError as error:
        if real is None and isinstance(error, FileNotFoundError | NotADirectoryError):
            return Reading(path, None)
        reason = f"It cannot be read: {error.strerror}."
        return Reading(path, Entry(path, UNSURE, real=real, skipped=reason))
    stamp, tag = UNSURE if real else settled_stamp(status), etag(data)
    if old and old.note and old.etag == tag:
        return Reading(path, replace(old, stamp=stamp, real=real, modified=status.st_mtime), text)
    note = _parse(path, text, settings)
    entry = Entry(
        path,
        stamp,
        real=real,
        note=note,
        etag=tag,
        size=len(data),
        modified=status.st_mtime,
        last_log=newest_line(text, settings.log_section),
        log_attachments=attachments_only_in_log(text, note, settings.log_section),
    )
    return Reading(path, entry, text)


def _refuse_folder(target: str) -> None:
    if os.path.isdir(target):
        raise VergerError(
            Code.INVALID, "It is a symlink to a folder, which Verger does not follow."
        )


def _parse(path: str, text: str, settings: ReadSettings) -> Parsed:
    note = parse_note(path, text)
    if settings.templates.is_template(path):
        # What a template says is true of the notes that are made from it, and not of itself.
        links = tuple(target for target in note.links if not _PLACEHOLDER.search(target))
        note = replace(
            note, title=note.name, type=None, status=None, updated=None, aliases=(), links=links
        )
    # Most targets, types, dates and tags stand in many notes, and one copy of each will do.
    force_setattr(note, "links", tuple(map(sys.intern, note.links)))
    force_setattr(note, "tags", tuple(map(sys.intern, note.tags)))
    force_setattr(note, "type", note.type and sys.intern(note.type))
    force_setattr(note, "updated", note.updated and sys.intern(note.updated))
    properties = {
        sys.intern(key): sys.intern(value) if type(value) is str else value
        for key, value in note.frontmatter.items()
    }
    force_setattr(note, "frontmatter", properties)
    return note


def _parse_partly(path: str, data: bytes) -> Parsed:
    """Read what can be read of a note that is too large, or in another encoding."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = data.decode("utf-16", "replace")
    else:
        text = data.decode(errors="replace")
    # With no BOM, UTF-16 is ASCII with a NUL beside each character.
    note = parse_note(path, text.replace("\0", ""))
    return replace(note, links=tuple(filter(is_attachment, note.links)))


def _read_text(file: str) -> tuple[str, bytes, os.stat_result]:
    # A named pipe would block for ever, and a symlink may have been swapped in since the check.
    descriptor = os.open(file, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW)
    try:
        status = os.fstat(descriptor)
        stamp = settled_stamp(status)
        if not stat.S_ISREG(status.st_mode):
            raise _UnreadableNoteError(Code.INVALID, "It is not a regular file.", stamp)
        data, size = b"", min(status.st_size, limits.NOTE_BYTES) + 1
        while len(data) <= limits.NOTE_BYTES and (more := os.read(descriptor, size)):
            data += more
            if len(data) == status.st_size:
                break
    finally:
        os.close(descriptor)
    if len(data) > limits.NOTE_BYTES:
        reason = f"It is too large, over {limits.NOTE_BYTES // limits.KB} KB: split it."
        raise _UnreadableNoteError(Code.TOO_LARGE, reason, stamp, data)
    if (text := decode_note(data)) is None:
        reason = "It is not UTF-8 text: save it as UTF-8."
        raise _UnreadableNoteError(Code.INVALID, reason, stamp, data)
    return text, data, status
