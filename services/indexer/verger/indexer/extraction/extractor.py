"""Giving a vault's PDFs and canvases their text: a canvas at once, a PDF in the background."""

import asyncio
import hashlib
import os
import stat
from collections.abc import Awaitable, Callable, Iterable, Mapping
from contextlib import suppress
from io import FileIO
from pathlib import Path

from msgspec.structs import replace

from verger.indexer.disk.entries import Content, Entry, Reading, no_such_note
from verger.indexer.disk.walk import UNSURE, stamp_of
from verger.indexer.extraction import canvas
from verger.indexer.extraction.cache import ExtractCache
from verger.indexer.extraction.extracted import Extracted
from verger.indexer.extraction.process import extract_pdf
from verger.shared import limits
from verger.shared.errors import Code, VergerError
from verger.shared.notes.parse import Parsed, parse_note

_PDF, _CANVAS = ".pdf", ".canvas"
_SUMMARY_SOURCE_CHARS = 2000


class _NotExtractedError(Exception):
    """The file cannot be given to an extraction. The message says why."""


def is_document(path: str) -> bool:
    return path.lower().endswith((_PDF, _CANVAS))


class Extractor:
    def __init__(self, root: Path, entries: Mapping[str, Entry]) -> None:
        self.cache = ExtractCache(None)
        self._root, self._entries = root, entries
        self._hashes: dict[str, tuple[int, str]] = {}
        """The stamp and the hash of each PDF that has been extracted."""
        self._waiting: dict[str, None] = {}
        self._has_changed = False
        self._wanted = asyncio.Event()

    def complete(self, reading: Reading) -> Reading:
        """Add a document's text to its reading, or queue it for extraction. Blocks."""
        path, entry, _ = reading
        if not is_document(path):
            return reading
        self._has_changed = True
        if entry is None or entry.skipped or entry.real:
            self._hashes.pop(path, None)
            return reading
        hash, extracted = self._find(path)
        if extracted is None:
            self._waiting[path] = None
            # With this stamp, the rescan after a restart queues it again.
            return Reading(path, replace(entry, stamp=UNSURE, extract=_describe(path, "")))
        text, problem = extracted.text, extracted.problem
        entry = replace(entry, etag=hash, extract=_describe(path, text), extract_problem=problem)
        if extracted.files:
            entry = replace(entry, partial=replace(parse_note(path, ""), links=extracted.files))
        return Reading(path, entry, text)

    def read(self, path: str) -> Content:
        """A document's text, or an error that says why it has none. Blocks."""
        entry = self._entries.get(path)
        if not (entry and entry.extract):
            raise no_such_note(path)
        hash, extracted = self._find(path)
        if extracted is None:
            self._waiting[path] = None
            raise VergerError(Code.UNAVAILABLE, f"'{path}' is still being read. Try again soon.")
        if extracted.problem and not extracted.text:
            raise VergerError(
                Code.INVALID, f"'{path}' gives no text. {extracted.problem}", path=path
            )
        remark = f"\n{extracted.problem}\n" if extracted.problem else ""
        return Content(path, extracted.text + remark, hash)

    def wake(self) -> None:
        """Start on what `complete` and `read` have queued."""
        if self._has_changed or self._waiting:
            self._wanted.set()

    async def run(self, reindex: Callable[[Iterable[str]], Awaitable[None]]) -> None:
        """Extract each waiting PDF and have it reindexed. Then drop the text of deleted files."""
        while await self._wanted.wait():
            self._wanted.clear()
            self._has_changed = False
            for path in list(self._waiting):
                del self._waiting[path]
                # Reindexing reports why a file cannot be opened, and rescans follow an outage.
                with suppress(OSError, _NotExtractedError):
                    await self._extract(path)
                with suppress(VergerError):
                    await reindex([path])
            if not (self._waiting or self._has_changed):
                await asyncio.to_thread(self._forget_unused)

    async def _extract(self, path: str) -> None:
        file = await asyncio.to_thread(self._open, path)
        try:
            stamp, hash = await asyncio.to_thread(_identify, file)
            if await asyncio.to_thread(self.cache.get, hash) is None:
                extracted = await extract_pdf(file)
                if await asyncio.to_thread(_stamp, file) != stamp:
                    return  # It was still being written, so the text is not that of the hash.
                await asyncio.to_thread(self.cache.put, hash, extracted)
            self._hashes[path] = stamp, hash
        finally:
            file.close()

    def _find(self, path: str) -> tuple[str, Extracted | None]:
        """The hash and the text of the file as it is now. None if it awaits extraction."""
        try:
            with self._open(path) as file:
                if path.lower().endswith(_CANVAS):
                    data = file.read()
                    return hashlib.sha256(data).hexdigest(), canvas.extract(data)
                stamp = _stamp(file)
        except OSError as error:
            return "", Extracted(problem=f"It cannot be read: {error.strerror}.")
        except _NotExtractedError as error:
            return "", Extracted(problem=str(error))
        entry = self._entries.get(path)
        for known_stamp, hash in (self._hashes.get(path, (None, "")), _identity(entry)):
            if hash and known_stamp == stamp:
                return hash, self.cache.get(hash)
        return "", None

    def _open(self, path: str) -> FileIO:
        limit = limits.DOCUMENT_BYTES if path.lower().endswith(_PDF) else limits.EXTRACTED_BYTES
        status = os.lstat(self._root / path)
        if not stat.S_ISREG(status.st_mode):
            raise _NotExtractedError("It is not a regular file.")
        if status.st_size > limit:
            raise _NotExtractedError(f"It is too large, over {limit // limits.MB} MB. Split it.")
        # A named pipe or a symlink may have been swapped in since the check.
        flags = os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW
        return FileIO(os.open(self._root / path, flags))

    def _forget_unused(self) -> None:
        # Copied first and in one step, as the loop may change the entries meanwhile.
        self.cache.keep_only({each.etag for each in list(self._entries.values()) if each.extract})


def _identity(entry: Entry | None) -> tuple[int | None, str]:
    return (entry.stamp, entry.etag) if entry else (None, "")


def _stamp(file: FileIO) -> int:
    return stamp_of(os.fstat(file.fileno()))


def _identify(file: FileIO) -> tuple[int, str]:
    stamp = _stamp(file)
    hash = hashlib.file_digest(file, "sha256").hexdigest()
    file.seek(0)
    return stamp, hash


def _describe(path: str, text: str) -> Parsed:
    """A document has a name and a summary. Nothing in its text counts as a property or a link."""
    summary = parse_note(path, text[:_SUMMARY_SOURCE_CHARS]).summary
    return replace(parse_note(path, ""), summary=summary)
