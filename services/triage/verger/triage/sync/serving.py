"""The vault as a remote to fetch from. Only its own branch is offered."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from uuid import uuid4

from verger.shared import limits
from verger.shared.bus import Handler
from verger.shared.errors import Code, VergerError
from verger.shared.messages.base import Call
from verger.shared.messages.sync import ContinueFetch, GitBytes, ListRefs, StartFetch
from verger.triage.git.protocol import FLUSH, advertise, upload_environment, upload_pack
from verger.triage.writing.commits import commit_pending
from verger.triage.writing.state import Triage
from verger.triage.writing.vault import WritableVault
from verger.triage.writing.writer import run_locked

_ABANDONED_SECONDS = 60


async def list_refs(triage: Triage, request: ListRefs, call: Call) -> GitBytes:
    vault = triage.resolve(request.vault, call)
    # A commit made for a pusher would only put the vault ahead of them, and refuse their push.
    if not request.pushing:
        # If git is blocked, the last commit is still worth fetching.
        await run_locked(vault, call, lambda _: commit_pending(vault))
    return GitBytes(await asyncio.to_thread(_advertise, vault, request.pushing))


class Fetches:
    """The fetches under way. Each part is made when it is asked for, so any size fits."""

    def __init__(self) -> None:
        self._parts: dict[str, asyncio.Queue[bytes]] = {}
        self.handlers: list[Handler[Triage]] = [self.start, self.resume]

    async def start(self, triage: Triage, request: StartFetch, call: Call) -> GitBytes:
        vault = triage.resolve(request.vault, call)
        env = await asyncio.to_thread(_upload_environment, vault)
        if len(self._parts) >= limits.FETCHES_AT_ONCE:
            raise VergerError(
                Code.LIMIT_REACHED,
                f"{limits.FETCHES_AT_ONCE} fetches are under way. Try again soon.",
            )
        fetch = uuid4().hex
        self._parts[fetch] = asyncio.Queue(1)
        triage.tasks.spawn(self._send(fetch, upload_pack(vault.root, env, request.body)))
        first = await self._next(fetch)
        # Git probes with a lone flush before it sends a large request.
        if not first.data and request.body != FLUSH:
            raise VergerError(Code.INVALID, "That is not a fetch of this vault. Use `git fetch`.")
        return first

    async def resume(self, triage: Triage, request: ContinueFetch, call: Call) -> GitBytes:
        if request.fetch not in self._parts:
            raise VergerError(Code.NOT_FOUND, "That fetch timed out. Fetch again.")
        return await self._next(request.fetch)

    async def _next(self, fetch: str) -> GitBytes:
        queue = self._parts[fetch]
        data = await queue.get()
        queue.task_done()
        return GitBytes(data, fetch if data else None)

    async def _send(self, fetch: str, parts: AsyncGenerator[bytes, None]) -> None:
        """Hand over each part once the last is taken, and stop git if the client goes away."""
        queue = self._parts[fetch]
        try:
            with suppress(TimeoutError):
                async with aclosing(parts):
                    async for part in parts:
                        queue.put_nowait(part)
                        await asyncio.wait_for(queue.join(), _ABANDONED_SECONDS)
        finally:
            del self._parts[fetch]
            if queue.empty():
                queue.put_nowait(b"")


def _advertise(vault: WritableVault, pushing: bool) -> bytes:
    with vault.repository() as repository:
        return advertise(repository, pushing=pushing)


def _upload_environment(vault: WritableVault) -> dict[str, str]:
    with vault.repository() as repository:
        return upload_environment(repository)
