"""Telling a person what became of a decision."""

from verger.cli.output import one_line, show, warn
from verger.shared.messages.writes import Gesture


def show_gesture(gesture: Gesture, vault: str, *lines: str) -> None:
    way_back = (
        [] if gesture.id is None else [f"To take it back: verger undo {gesture.id} -v {vault}"]
    )
    show(gesture, "\n".join([*map(one_line, lines), *way_back]))
    if not gesture.committed:
        warn(f"Done, but not committed: {gesture.reason}")
