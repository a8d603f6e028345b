"""Fitting texts, numbers and lists into a sentence."""

from collections.abc import Sequence


def excerpt(text: str, chars: int) -> str:
    """The text on one line, cut with an ellipsis if it is longer than so many characters."""
    line = " ".join(text.split())
    return line if len(line) <= chars else f"{line[: chars - 1].rstrip()}…"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def first_few(items: Sequence[str], named: int = 2) -> str:
    more = f" and {len(items) - named:,} more" if len(items) > named else ""
    return ", ".join(items[:named]) + more
