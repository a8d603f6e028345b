"""Progress bars for the wait while the server works."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from itertools import groupby
from typing import NamedTuple

import click

from verger.cli.client import ask
from verger.shared.errors import VergerError
from verger.shared.messages.vaults import ListVaults

POLL_SECONDS = 0.25


class Reading(NamedTuple):
    label: str
    done: int
    total: int


def indexing_progress(vault: str) -> AbstractContextManager[None]:
    def read() -> Reading | None:
        for each in ask("GET /api/vaults", ListVaults()):
            if each.id == vault and each.indexing and each.indexing.total:
                return Reading(f"Indexing {vault}", each.indexing.done, each.indexing.total)
        return None

    return showing_progress(read)


@contextmanager
def showing_progress(read: Callable[[], Reading | None]) -> Iterator[None]:
    """On a terminal, draw a bar for each label that `read` gives while the body runs."""
    finished = threading.Event()
    thread = threading.Thread(target=_draw_bars, args=(read, finished))
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()


def _draw_bars(read: Callable[[], Reading | None], finished: threading.Event) -> None:
    readings = _poll(read, finished) if sys.stderr.isatty() else ()
    for label, stage in groupby(readings, key=lambda reading: reading.label):
        with click.progressbar(length=100, label=label, file=sys.stderr) as bar:
            for reading in stage:
                bar.update(100 * reading.done // (reading.total or 1) - bar.pos)
            bar.update(100 - bar.pos)


def _poll(read: Callable[[], Reading | None], finished: threading.Event) -> Iterator[Reading]:
    while not finished.wait(POLL_SECONDS):
        # The request that is waited for reports any trouble.
        with suppress(VergerError):
            if reading := read():
                yield reading
