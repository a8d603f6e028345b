"""Telling a person what became of a decision."""

from verger.cli.output import one_line, show, warn
from verger.shared.messages.history import Undone
from verger.shared.messages.writes import WriteResult


def show_write_result(done: WriteResult | Undone, vault: str, *lines: str) -> None:
    """A dry run, or a gesture that changed nothing, has no entry to undo and needs no commit."""
    way_back = [] if done.id is None else [f"To take it back: verger undo {done.id} -v {vault}"]
    show(done, "\n".join([*map(one_line, lines), *way_back]))
    for warning in done.warnings if isinstance(done, WriteResult) else ():
        warn(warning)
    if done.id is not None and not done.committed:
        warn(f"Done, but not committed: {done.reason}")
