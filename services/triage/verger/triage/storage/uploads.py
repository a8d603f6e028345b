"""Request bodies that arrive in parts, each kept in a file until its request is answered."""

import asyncio
import hashlib
import shutil
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from verger.shared import limits
from verger.shared.errors import Code, VergerError
from verger.triage.storage.errors import home_disk_errors
from verger.triage.streamed import Streamed, opener_of

_ABANDONED_SECONDS = 5 * limits.BODY_SECONDS


class Uploaded(NamedTuple):
    path: Path
    size: int
    hash: bytes

    @property
    def content(self) -> Streamed:
        return Streamed(self.hash, self.size, opener_of(self.path))


class _Spool:
    def __init__(self, file: Path) -> None:
        self.file, self.size, self.hash = file, 0, hashlib.sha256()
        self.last_part = time.monotonic()
        self.body: str | None = None
        """Its hash in hex, once the last part has come."""
        self.users = 1
        """Its sender, and each handler that has taken it."""

    def add(self, data: bytes) -> None:
        self.file.parent.mkdir(mode=0o700, exist_ok=True)
        with self.file.open("ab") as stream:
            stream.write(data)
        self.hash.update(data)
        self.size += len(data)

    async def release(self) -> None:
        self.users -= 1
        if not self.users:
            await asyncio.to_thread(self.file.unlink, missing_ok=True)


class Uploads:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._spools: dict[str, _Spool] = {}

    def remove_leftovers(self) -> None:
        """Delete what an earlier process left. Blocks."""
        shutil.rmtree(self._folder, ignore_errors=True)

    async def add(self, id: str, offset: int, data: bytes, *, is_last: bool) -> str | None:
        """Add a part. After the last, returns the name by which `take` finds the body."""
        if offset == 0:
            self._spools.setdefault(id, _Spool(self._folder / uuid4().hex))
        spool = self._spools.get(id)
        if spool is None or spool.size != offset:
            raise _lost()
        with home_disk_errors("The upload cannot be stored"):
            await asyncio.to_thread(spool.add, data)
        spool.last_part = time.monotonic()
        spool.body = spool.hash.hexdigest() if is_last else None
        return spool.body

    @asynccontextmanager
    async def take(self, body: str) -> AsyncIterator[Uploaded]:
        """The file that holds a body. It lasts until the block ends."""
        spool = next((each for each in self._spools.values() if each.body == body), None)
        if spool is None:
            raise _lost()
        spool.users += 1
        try:
            yield Uploaded(spool.file, spool.size, spool.hash.digest())
        finally:
            await spool.release()

    async def discard(self, id: str) -> None:
        if spool := self._spools.pop(id, None):
            await spool.release()

    async def discard_abandoned(self) -> None:
        """Discard the uploads of a gateway that stopped before it could."""
        for id, spool in list(self._spools.items()):
            if time.monotonic() - spool.last_part > _ABANDONED_SECONDS:
                await self.discard(id)


def _lost() -> VergerError:
    return VergerError(
        Code.UNAVAILABLE, "The upload was interrupted, and nothing was written. Send it again."
    )
