"""Reordering results by what a note is: retired, unreviewed, excluded, or newer."""

from collections.abc import Callable
from typing import TypeVar

from verger.indexer.search.question import Question

T = TypeVar("T")

_COMPARED = 5
"""So many of the best results may change places by their dates."""


def successors(question: Question, path: str) -> list[str]:
    """List the notes that replace this one, and those that replace them, the latest first."""
    found = [path]
    for each in found:
        if retirement := question.catalog.retirement(each, question.allowed):
            found += (other for other in retirement.successors if other not in found)
    return list(filter(question.scope.holds, reversed(found[1:])))


def standing(question: Question, path: str) -> int:
    """Give 0 for a filed note, 1 for an unreviewed one, and 2 for one that Obsidian excludes."""
    return 2 if question.catalog.is_excluded(path) else int(path in question.catalog.inbox)


def newer_first(
    results: list[T], date_of: Callable[[T], str | None], are_alike: Callable[[T, T], bool]
) -> list[T]:
    """Let each of the best results change places with any later, newer one that answers alike."""
    results = list(results)
    for first in range(min(len(results), _COMPARED)):
        for second in range(first + 1, min(len(results), _COMPARED)):
            a, b = results[first], results[second]
            if are_alike(a, b) and (date_of(a) or "9") < (date_of(b) or ""):
                results[first], results[second] = b, a
    return results
