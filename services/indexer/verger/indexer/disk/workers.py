"""Child processes, since Python parses on only one core at a time."""

import asyncio
import os
import pickle
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections import deque
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from itertools import cycle
from threading import Lock
from typing import IO, TypeVar

import structlog

from verger.indexer.disk import worker

T = TypeVar("T")

_MOST_WORKERS = 4
"""More would only wait for the one thread that takes their results."""
_BUFFERED_BYTES = 4_000_000
_in_use = Lock()

log = structlog.get_logger()


@asynccontextmanager
async def running(
    module: str, stdin: int | IO[bytes], *, new_session: bool = False
) -> AsyncIterator[Process]:
    """Run one of Verger's modules as a program, and end it on leaving."""
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", module),
        stdin=stdin,
        stdout=PIPE,
        stderr=DEVNULL,
        limit=_BUFFERED_BYTES,
        start_new_session=new_session,
        # Verger's settings hold secrets.
        env={name: value for name, value in os.environ.items() if name.startswith("PYTHON")},
    )
    try:
        yield process
    finally:
        if process.returncode is None:
            with suppress(ProcessLookupError):
                process.kill()
            # Waiting alone would never end while output is left unread.
            await process.communicate()


async def call_in_workers(calls: Iterable[Callable[[], T]]) -> AsyncGenerator[T]:
    """Make picklable calls in worker processes, a few ahead, and yield their results in order.

    It stops short on a single core, while another job has the workers, and if one of them fails.
    The caller then does the rest itself.
    """
    count = min(_cores(), _MOST_WORKERS)
    if count < 2 or not _in_use.acquire(blocking=False):
        return
    try:
        async with AsyncExitStack() as stack:
            processes = [
                await stack.enter_async_context(running(worker.__name__, PIPE))
                for _ in range(count)
            ]
            busy: deque[Process] = deque()
            for call, process in zip(calls, cycle(processes), strict=False):
                _send(process, call)
                busy.append(process)
                if len(busy) > 2 * count:
                    yield pickle.loads(await _receive(busy.popleft()))
            for process in busy:
                yield pickle.loads(await _receive(process))
    except (OSError, EOFError) as error:
        log.warning("a worker process failed, so indexing goes on without", reason=str(error))
    finally:
        _in_use.release()


def _send(process: Process, call: Callable[[], object]) -> None:
    assert process.stdin
    if process.stdin.is_closing():
        raise BrokenPipeError("it has ended")
    process.stdin.write(pickle.dumps(call, pickle.HIGHEST_PROTOCOL))


async def _receive(process: Process) -> bytes:
    assert process.stdout
    length = int.from_bytes(await process.stdout.readexactly(worker.LENGTH_BYTES))
    return await process.stdout.readexactly(length)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
