"""Printing the result of a write."""

from typing import Protocol

from verger.cli.output import one_line, show, warn
from verger.shared.messages.writes import WriteResult


class Recorded(Protocol):
    """The reply to a write that may have made a ledger entry and a commit."""

    committed: bool
    reason: str | None

    @property
    def id(self) -> int | None: ...


def show_write_result(done: Recorded, vault: str, *lines: str) -> None:
    """Print the lines, the command that undoes the write if there is one, and any warnings."""
    show(done, "\n".join([*map(one_line, lines), *undo_hint(done.id, vault)]))
    for warning in done.warnings if isinstance(done, WriteResult) else ():
        warn(warning)
    warn_if_uncommitted(done)


def undo_hint(entry: int | None, vault: str) -> list[str]:
    return [] if entry is None else [f"To take it back: verger undo {entry} -v {vault}"]


def warn_if_uncommitted(done: Recorded) -> None:
    if done.id is not None and not done.committed:
        warn(f"Done, but not committed: {done.reason}")
