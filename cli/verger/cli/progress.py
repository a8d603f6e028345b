"""A progress bar for the wait while a vault is indexed."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from verger.cli.client import ask
from verger.shared.errors import VergerError
from verger.shared.messages.vaults import ListVaults

POLL_SECONDS = 0.25


@contextmanager
def indexing_progress(vault: str) -> Iterator[None]:
    """Show the bar on a terminal, while the body waits for the server."""
    finished = threading.Event()
    painter = threading.Thread(target=_paint, args=(vault, finished))
    painter.start()
    try:
        yield
    finally:
        finished.set()
        painter.join()


def _paint(vault: str, finished: threading.Event) -> None:
    if not sys.stderr.isatty() or finished.wait(POLL_SECONDS):
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = (f"Indexing {vault}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(vault, total=None)
        while not finished.wait(POLL_SECONDS):
            # The request that is waited for reports any trouble.
            with suppress(VergerError):
                for each in ask("GET /api/vaults", ListVaults()):
                    if each.id == vault and each.indexing:
                        bar.update(task, completed=each.indexing.done, total=each.indexing.total)
