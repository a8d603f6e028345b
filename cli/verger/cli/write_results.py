"""Printing the result of a write."""

from verger.cli.output import one_line, show, warn
from verger.shared.messages.history import Undone
from verger.shared.messages.writes import WriteResult


def show_write_result(done: WriteResult | Undone, vault: str, *lines: str) -> None:
    """Print the lines, the command that undoes the write if there is one, and any warnings."""
    undo_hint = [] if done.id is None else [f"To take it back: verger undo {done.id} -v {vault}"]
    show(done, "\n".join([*map(one_line, lines), *undo_hint]))
    for warning in done.warnings if isinstance(done, WriteResult) else ():
        warn(warning)
    if done.id is not None and not done.committed:
        warn(f"Done, but not committed: {done.reason}")
