"""Handing out the files of a vault that are not notes."""

import asyncio
import os
import stat
from pathlib import Path

from verger.indexer.indexer import Indexer
from verger.shared import limits
from verger.shared.errors import Code, VergerError
from verger.shared.messages.base import Call
from verger.shared.messages.views import Attachment, ReadAttachment
from verger.shared.paths import clean_path, is_markdown, path_on_disk


async def read_attachment(indexer: Indexer, request: ReadAttachment, call: Call) -> Attachment:
    root = indexer.vault(request.vault, call).root
    path = clean_path(request.path)
    if is_markdown(path):
        raise VergerError(Code.INVALID, f"'{path}' is a note: read it as one.")
    try:
        return Attachment(path, await asyncio.to_thread(_read, root, path))
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        raise VergerError(Code.NOT_FOUND, f"There is no file at '{path}'.") from None
    except OSError as error:
        message = f"'{path}' cannot be read: {error.strerror}."
        raise VergerError(Code.STORAGE_FAILED, message, path=path) from None


def _read(root: Path, path: str) -> bytes:
    with open(path_on_disk(root, path), "rb", opener=_open_plainly) as file:
        status = os.fstat(file.fileno())
        if not stat.S_ISREG(status.st_mode):
            raise VergerError(Code.INVALID, f"'{path}' is not a regular file.")
        if status.st_size > limits.ATTACHMENT_BYTES:
            raise VergerError(
                Code.TOO_LARGE,
                f"'{path}' is over {limits.ATTACHMENT_BYTES // limits.MB} MB: "
                "open it from the vault's folder or from a clone.",
            )
        return file.read(status.st_size)


def _open_plainly(file: str, flags: int) -> int:
    # A named pipe would block for ever, and a symlink may have been swapped in since the fence.
    return os.open(file, flags | os.O_NONBLOCK | os.O_NOFOLLOW)
