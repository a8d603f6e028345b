"""A mounted vault at work: its queue, its thread, and the lock on its folder."""

import asyncio
import contextvars
import os
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, asynccontextmanager
from itertools import count
from pathlib import Path
from typing import TypeVar

import structlog
from msgspec.structs import replace

from verger.shared import limits
from verger.shared.bus import Bus
from verger.shared.errors import Code, VergerError
from verger.shared.messages.base import Call, R
from verger.shared.messages.peer import PeerRead, Refresh
from verger.shared.registry import Mount
from verger.shared.schema import Rules, Schema, load_rules
from verger.triage.storage import disk

T = TypeVar("T")

log = structlog.get_logger()


class WritableVault:
    def __init__(self, mount: Mount, bus: Bus) -> None:
        self.mount = mount
        self.rules = Rules(Schema(mount.id), mount.guard)
        """As last read; `check` reads them before each write."""
        self.queued = 0
        self.recovered = False
        self.unavailable_reason: str | None = f"Triage is opening vault '{mount.id}'."
        """Why the vault takes no writes."""
        self.uncommitted: str | None = None
        """Why a decision still waits for its commit."""
        self.counts: Counter[str] = Counter()
        self._bus = bus
        self._turn = asyncio.Lock()
        # A thread of its own, so that a slow disk under one vault holds up no other.
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="triage")
        self._folder: int | None = None
        self._closed = False
        self._unindexed: dict[str, int] = {}
        self._writes = count()

    @property
    def id(self) -> str:
        return self.mount.id

    @property
    def uid(self) -> str:
        return self.mount.uid

    @property
    def root(self) -> Path:
        return Path(self.mount.path)

    async def run(self, work: Callable[[], T]) -> T:
        """Do blocking work on the vault's thread."""
        if self._closed:
            raise VergerError(Code.UNAVAILABLE, f"Vault '{self.id}' is closing. Try again soon.")
        variables = contextvars.copy_context()
        return await asyncio.get_running_loop().run_in_executor(self._thread, variables.run, work)

    @asynccontextmanager
    async def turn(self, call: Call) -> AsyncIterator[None]:
        """Wait in the queue, but no longer than the caller does."""
        if self.queued >= limits.QUEUED_WRITES:
            raise VergerError(
                Code.LIMIT_REACHED,
                f"{limits.QUEUED_WRITES} writes are waiting for vault '{self.id}'. Try again soon.",
            )
        self.queued += 1
        try:
            await self._await_turn(call)
            try:
                yield
            finally:
                self._turn.release()
        finally:
            self.queued -= 1

    def check(self) -> None:
        """Read the rules and hold the folder, or raise UNAVAILABLE. Blocks."""
        self.rules = load_rules(self.root, self.id, self.rules.guard)
        self.lock_folder()

    def lock_folder(self) -> None:
        """A folder that was replaced or mounted again is another folder: lock that one."""
        if not self._holds_root():
            self._unlock_folder()
            self._folder = disk.lock(self.root, f"vault '{self.id}'")

    def require_root(self) -> None:
        """If the mount has gone, neither success nor failure tells what became of the files."""
        if not self._holds_root():
            raise VergerError(
                Code.OUTCOME_UNKNOWN,
                f"The folder of vault '{self.id}' went away during a write. "
                "Once it is back, send the write again with the same Idempotency-Key.",
            )

    def wrote(self, paths: Iterable[str]) -> None:
        """Note paths that the indexer must take in before it next answers triage."""
        self._unindexed.update(dict.fromkeys(paths, next(self._writes)))

    async def ask(self, request: PeerRead[R], call: Call) -> R:
        """Ask the indexer, which first takes in all that was written."""
        sent = self._unindexed.copy()
        reply = await self._bus.ask(replace(request, refresh=list(sent)), call)
        for path, write in sent.items():
            if self._unindexed.get(path) == write:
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

    async def _await_turn(self, call: Call) -> None:
        patience = call.deadline - time.time() if call.deadline else None
        try:
            if patience is not None and patience <= 0:
                raise TimeoutError
            async with asyncio.timeout(patience):
                await self._turn.acquire()
        except TimeoutError:
            raise VergerError(
                Code.UNAVAILABLE, f"Vault '{self.id}' was busy, and nothing was written. Try again."
            ) from None

    def _holds_root(self) -> bool:
        try:
            now = self.root.stat()
            return self._folder is not None and os.path.samestat(os.fstat(self._folder), now)
        except OSError:
            return False

    def _unlock_folder(self) -> None:
        if self._folder is not None:
            os.close(self._folder)
        self._folder, self.recovered = None, False


@asynccontextmanager
async def lock_all(vaults: Iterable[WritableVault], call: Call) -> AsyncIterator[None]:
    """Take several vaults' turns, in uid order so that no two holders wait for each other."""
    async with AsyncExitStack() as stack:
        for vault in sorted(set(vaults), key=lambda vault: vault.uid):
            await stack.enter_async_context(vault.turn(call))
        yield
