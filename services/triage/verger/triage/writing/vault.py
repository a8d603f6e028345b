"""A mounted vault: its queue of writes, its thread, and the lock on its folder."""

import asyncio
import contextvars
import os
import threading
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from functools import cache
from itertools import count
from pathlib import Path
from typing import IO, TypeVar

import structlog
from msgspec.structs import replace

from verger.shared.bus import Bus
from verger.shared.errors import Code, VergerError
from verger.shared.messages.base import Call, R
from verger.shared.messages.peer import PeerRead, Refresh
from verger.shared.registry import Mount
from verger.shared.rules import Rules, load_rules
from verger.shared.schema import Schema
from verger.triage.git.blobs import open_blob
from verger.triage.git.program import GitError
from verger.triage.git.repository import Repository, open_repository
from verger.triage.ledger.ledger import Ledger
from verger.triage.ledger.view import LedgerView
from verger.triage.plans import Operation
from verger.triage.storage import disk
from verger.triage.writing.queue import WriteQueue

T = TypeVar("T")

log = structlog.get_logger()
_parsed_path = cache(Path)
"""A write asks for its vault's root about ten times."""


class WritableVault:
    def __init__(
        self,
        mount: Mount,
        bus: Bus,
        ledger: Ledger,
        after_writing: Callable[["WritableVault", Call], Awaitable[None]] | None = None,
    ) -> None:
        self.mount, self.ledger = mount, ledger
        self.rules = Rules(Schema(mount.id), mount.guard)
        """As last read; `check` reads them before each write."""
        self.unavailable_reason: str | None = f"Triage is opening vault '{mount.id}'."
        """Why the vault takes no writes."""
        self.uncommitted: str | None = None
        """Why a decision still waits for its commit."""
        self.counts: Counter[str] = Counter()
        self.operations: set[Operation | None] = set()
        """What has been written under the present hold of the write lock."""
        self._bus, self._after_writing = bus, after_writing
        self._queue = WriteQueue()
        # A thread of its own, so that a slow disk under one vault holds up no other.
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="triage")
        self._folder: int | None = None
        self._folder_recovered = False
        self._closed = False
        self._unindexed: dict[str, int] = {}
        """The paths that the indexer has yet to take in, each with the number of its last write."""
        self._unindexed_lock = threading.Lock()
        self._writes = count()

    @property
    def id(self) -> str:
        return self.mount.id

    @property
    def uid(self) -> str:
        return self.mount.uid

    @property
    def root(self) -> Path:
        return _parsed_path(self.mount.path)

    @property
    def history(self) -> LedgerView:
        return self.ledger.of(self.uid, self._open_blob)

    @property
    def recovered(self) -> bool:
        """Whether recovery has run since the folder was locked, and no write has failed midway."""
        return self._folder_recovered and not self.ledger.has_unfinished(self.uid)

    @property
    def queued(self) -> int:
        return len(self._queue)

    def mark_recovered(self) -> None:
        self._folder_recovered = True

    async def run(self, work: Callable[[], T]) -> T:
        """Do blocking work on the vault's thread."""
        if self._closed:
            raise VergerError(Code.UNAVAILABLE, f"Vault '{self.id}' is closing. Try again soon.")
        variables = contextvars.copy_context()
        return await asyncio.get_running_loop().run_in_executor(self._thread, variables.run, work)

    @asynccontextmanager
    async def writing(self, call: Call) -> AsyncIterator[None]:
        """Be the vault's only writer. On leaving, readers can see what was written."""
        try:
            async with self._queue.turn(self.id, call):
                self.operations.clear()
                try:
                    yield
                finally:
                    if self._after_writing:
                        await self._after_writing(self, call)
        finally:
            await self.refresh(call)

    def check(self) -> None:
        """Read the rules and lock the folder, or raise UNAVAILABLE. Blocks."""
        self.rules = load_rules(self.root, self.id, self.rules.guard)
        self.lock_folder()

    def lock_folder(self) -> None:
        """Lock the folder against other Vergers, again if it was replaced or mounted anew."""
        if not self._holds_root():
            self._unlock_folder()
            self._folder = disk.lock(self.root, f"vault '{self.id}'")

    def require_root(self) -> None:
        """Raise OUTCOME_UNKNOWN if the folder has gone, since a write may then be half done."""
        if not self._holds_root():
            raise VergerError(
                Code.OUTCOME_UNKNOWN,
                f"The folder of vault '{self.id}' went away during a write. "
                "Once it is back, send the write again with the same Idempotency-Key.",
            )

    @contextmanager
    def repository(self) -> Iterator[Repository]:
        """Open the vault's repository. Whatever stops git there is a 409 with its reason."""
        try:
            with open_repository(self.root) as repository:
                yield repository
        except GitError as error:
            raise VergerError(Code.CONFLICT, str(error)) from error

    def mark_written(self, paths: Iterable[str]) -> None:
        """Note paths that the indexer must take in before it next answers. Any thread may."""
        with self._unindexed_lock:
            self._unindexed |= dict.fromkeys(paths, next(self._writes))

    async def ask(self, request: PeerRead[R], call: Call) -> R:
        """Ask the indexer, which first takes in all that was written."""
        with self._unindexed_lock:
            sent = self._unindexed.copy()
        reply = await self._bus.ask(replace(request, refresh=list(sent)), call)
        with self._unindexed_lock:
            for path, _ in self._unindexed.items() & sent.items():
                del self._unindexed[path]
        return reply

    async def refresh(self, call: Call) -> None:
        """Have readers see what was written. If that fails, the writes stand."""
        if self._unindexed:
            try:
                await self.ask(Refresh(self.id), call)
            except VergerError as error:
                log.info("the index lags behind a write", vault=self.id, reason=error.message)

    async def close(self) -> None:
        """Let the work in hand finish, and refuse any more."""
        if not self._closed:
            self._closed = True
            await asyncio.wrap_future(self._thread.submit(self._unlock_folder))
            self._thread.shutdown(wait=False)

    @contextmanager
    def _open_blob(self, id: str) -> Iterator[IO[bytes]]:
        try:
            with open_blob(self.root, id) as stream:
                yield stream
        except GitError as error:
            raise VergerError(
                Code.CONFLICT,
                f"That version of the file was kept in git, which cannot give it back. {error}",
            ) from error

    def _holds_root(self) -> bool:
        try:
            now = self.root.stat()
            return self._folder is not None and os.path.samestat(os.fstat(self._folder), now)
        except OSError:
            return False

    def _unlock_folder(self) -> None:
        if self._folder is not None:
            os.close(self._folder)
        self._folder, self._folder_recovered = None, False


@asynccontextmanager
async def writing_all(vaults: Iterable[WritableVault], call: Call) -> AsyncIterator[None]:
    """Be the only writer of several vaults. Locking in uid order rules out a deadlock."""
    async with AsyncExitStack() as stack:
        for vault in sorted(set(vaults), key=lambda vault: vault.uid):
            await stack.enter_async_context(vault.writing(call))
        yield
