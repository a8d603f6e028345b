"""Reading an attachment for a download, one part to a request."""

import asyncio
import os
import stat
from pathlib import Path

from verger.indexer.indexer import Indexer
from verger.shared.errors import Code, VergerError
from verger.shared.messages.attachments import AttachmentPart, ReadAttachmentPart, file_etag
from verger.shared.messages.base import Call
from verger.shared.paths import clean_path, is_markdown, path_on_disk


async def read_attachment(
    indexer: Indexer, request: ReadAttachmentPart, call: Call
) -> AttachmentPart:
    root = indexer.vault(request.vault, call).root
    path = clean_path(request.path)
    if is_markdown(path):
        raise VergerError(Code.INVALID, f"'{path}' is a note: read it as one.")
    try:
        return await asyncio.to_thread(_read, root, path, request.offset, request.length)
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        raise VergerError(Code.NOT_FOUND, f"There is no file at '{path}'.") from None
    except OSError as error:
        message = f"'{path}' cannot be read: {error.strerror}."
        raise VergerError(Code.STORAGE_FAILED, message, path=path) from None


def _read(root: Path, path: str, offset: int, length: int) -> AttachmentPart:
    file, data = path_on_disk(root, path), b""
    if length:
        # A named pipe would block for ever, and a symlink may have been swapped in since the check.
        descriptor = os.open(file, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW)
        try:
            data = os.pread(descriptor, length, offset)
        finally:
            os.close(descriptor)
    # Taken after the reading, so that the ETag shows a change that was made during it.
    status = file.lstat()
    if stat.S_ISDIR(status.st_mode):
        raise IsADirectoryError
    if not stat.S_ISREG(status.st_mode):
        raise VergerError(Code.INVALID, f"'{path}' is not a regular file.")
    return AttachmentPart(path, status.st_size, file_etag(status), data)
