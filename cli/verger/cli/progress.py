"""A progress bar for the wait while a vault is indexed."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain

import click

from verger.cli.client import ask
from verger.shared.errors import VergerError
from verger.shared.messages.vaults import ListVaults, Progress

POLL_SECONDS = 0.25


@contextmanager
def indexing_progress(vault: str) -> Iterator[None]:
    """Show the bar on a terminal, while the body waits for the server."""
    finished = threading.Event()
    thread = threading.Thread(target=_draw_bar, args=(vault, finished))
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()


def _draw_bar(vault: str, finished: threading.Event) -> None:
    readings = _poll_progress(vault, finished)
    if first := sys.stderr.isatty() and next(readings, None):
        label = f"Indexing {vault}"
        with click.progressbar(
            length=first.total, label=label, show_pos=True, file=sys.stderr
        ) as bar:
            for progress in chain([first], readings):
                bar.update(progress.done - bar.pos)
            bar.update(first.total - bar.pos)


def _poll_progress(vault: str, finished: threading.Event) -> Iterator[Progress]:
    while not finished.wait(POLL_SECONDS):
        # The request that is waited for reports any trouble.
        with suppress(VergerError):
            for each in ask("GET /api/vaults", ListVaults()):
                if each.id == vault and each.indexing and each.indexing.total:
                    yield each.indexing
