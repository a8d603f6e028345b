"""The files of a vault that are not notes."""

import os

from verger.shared.etags import etag
from verger.shared.messages.base import Message, Read, Text
from verger.shared.messages.uploads import Upload


def file_etag(status: os.stat_result) -> str:
    """An attachment's ETag, which both the indexer and triage can tell without reading it."""
    return etag(f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}".encode())


class Stored(Message):
    path: str
    size: int
    etag: str | None = None
    id: int | None = None
    """The ledger entry, for undo. There is none if the file already had this content."""


class PutAttachment(Upload[Stored]):
    """Store the raw body as a file that is not a note. To replace one, send If-Match."""

    path: Text
    if_match: str | None = None


class ReadAttachment(Read[bytes]):
    """Download a file of the vault that is not a note, or the part of it that Range names."""

    path: Text


class AttachmentPart(Message):
    path: str
    size: int
    """Of the whole file."""
    etag: str
    data: bytes


class ReadAttachmentPart(Read[AttachmentPart]):
    """Read some bytes of an attachment. With a `length` of 0, the file is not opened."""

    timeout = 30

    path: Text
    offset: int = 0
    length: int = 0
