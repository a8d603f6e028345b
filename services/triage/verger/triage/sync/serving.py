"""The vault as a remote to fetch from. Only its own branch is on offer."""

import asyncio
import os
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from uuid import uuid4

from dulwich.protocol import ZERO_SHA, pkt_line

from verger.shared import limits
from verger.shared.errors import Code, VergerError
from verger.shared.messages.base import Call
from verger.shared.messages.sync import (
    RECEIVE_PACK,
    UPLOAD_PACK,
    ContinueFetch,
    GitBytes,
    ListRefs,
    StartFetch,
)
from verger.triage.git.program import running
from verger.triage.git.repository import Repository
from verger.triage.sync.incoming import in_turn, repository_of
from verger.triage.writing.commits import commit_pending
from verger.triage.writing.state import Triage
from verger.triage.writing.vault import WritableVault

FLUSH = pkt_line(None)

_UPLOAD = ("upload-pack", "--stateless-rpc")
_PUSH_ABILITIES = b"report-status side-band-64k ofs-delta"
_PART_BYTES = 256 * limits.KB
_ABANDONED_SECONDS = 60


async def list_refs(triage: Triage, request: ListRefs, call: Call) -> GitBytes:
    vault = triage.resolve(request.vault, call)
    if request.commit_first:
        # If git is blocked, the last commit is still worth fetching.
        await in_turn(triage, vault, call, commit_pending)
    return GitBytes(await asyncio.to_thread(_advertise, vault, request.pushing))


class Fetches:
    """Packs on their way out. Each part is made when it is asked for, so any size fits."""

    def __init__(self) -> None:
        self._parts: dict[str, asyncio.Queue[bytes]] = {}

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
        triage.tasks.spawn(self._send(fetch, _upload(vault, env, request.body)))
        first = await self._next(fetch)
        # Git probes with a lone flush before it sends a large request.
        if not first.data and request.body != FLUSH:
            raise VergerError(Code.INVALID, "That is not a fetch of this vault. Use `git fetch`.")
        return first

    async def go_on(self, triage: Triage, request: ContinueFetch, call: Call) -> GitBytes:
        if request.fetch not in self._parts:
            raise VergerError(Code.NOT_FOUND, "That fetch was given up. Fetch again.")
        return await self._next(request.fetch)

    async def _next(self, fetch: str) -> GitBytes:
        queue = self._parts[fetch]
        data = await queue.get()
        queue.task_done()
        return GitBytes(data, fetch if data else None)

    async def _send(self, fetch: str, parts: AsyncGenerator[bytes, None]) -> None:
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


async def _upload(
    vault: WritableVault, env: dict[str, str], body: bytes
) -> AsyncGenerator[bytes, None]:
    """Git's reply in parts, of which the last is empty."""
    async with running((*_UPLOAD, str(vault.root)), env, body) as git:
        while git.stdout and (part := await git.stdout.read(_PART_BYTES)):
            yield part
    yield b""


def _advertise(vault: WritableVault, pushing: bool) -> bytes:
    with repository_of(vault) as repository:
        if pushing:
            head = repository.head
            name = repository.branch if head else b"capabilities^{}"
            refs = pkt_line(b"%b %b\0%b\n" % (head or ZERO_SHA, name, _PUSH_ABILITIES)) + FLUSH
        else:
            upload = (*_UPLOAD, "--advertise-refs", str(vault.root))
            refs = repository.git(*upload, config=_offer(repository))
    service = RECEIVE_PACK if pushing else UPLOAD_PACK
    return pkt_line(f"# service={service}\n".encode()) + FLUSH + refs


def _upload_environment(vault: WritableVault) -> dict[str, str]:
    with repository_of(vault) as repository:
        return repository.git.environment(_offer(repository))


def _offer(repository: Repository) -> dict[str, str]:
    """Stashes and other branches are the owner's own. Of the two rules, the later one wins."""
    return {
        "transfer.hideRefs": "refs",
        "uploadpack.hideRefs": f"!{os.fsdecode(repository.branch)}",
        "uploadpack.allowAnySHA1InWant": "false",
        # The vault may belong to another user, and Verger was told to serve it.
        "safe.directory": "*",
    }
