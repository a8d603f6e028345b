"""Running the program in `pdf.py`, one PDF at a time for all vaults."""

import asyncio
import signal
from contextlib import suppress
from functools import lru_cache
from typing import IO

import msgspec

from verger.indexer.disk.workers import running
from verger.indexer.extraction.extracted import Extracted
from verger.shared import limits

_WALL_SECONDS = 10 * limits.EXTRACTION_SECONDS
"""The program limits its own CPU time. This ends one that hangs, and spares a busy machine."""


async def extract_pdf(file: IO[bytes]) -> Extracted:
    """Raises InterruptedError if the program was told to stop, which is no fault of the file."""
    async with (
        _one_at_a_time(asyncio.get_running_loop()),
        # Ctrl-C in Verger's terminal must not look like a crash.
        running("verger.indexer.extraction.pdf", file, new_session=True) as process,
    ):
        with suppress(TimeoutError, msgspec.DecodeError):
            output, _ = await asyncio.wait_for(process.communicate(), _WALL_SECONDS)
            return msgspec.json.decode(output, type=Extracted)
    if process.returncode == -signal.SIGTERM:
        raise InterruptedError
    return Extracted(
        problem=f"Reading it crashed, or took too much memory or over {limits.EXTRACTION_SECONDS} "
        "seconds. Export it again, or split it."
    )


@lru_cache(maxsize=1)
def _one_at_a_time(loop: asyncio.AbstractEventLoop) -> asyncio.Lock:
    return asyncio.Lock()
