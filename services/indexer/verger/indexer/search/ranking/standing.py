"""Reordering results by what a note is: retired, unreviewed, excluded, or newer."""

from collections.abc import Callable
from itertools import combinations
from typing import TypeVar

from verger.indexer.search.question import Question

T = TypeVar("T")


def successors(question: Question, path: str) -> list[str]:
    """List the notes that replace this one, and those that replace them, the latest first."""
    if not question.catalog.successors.targets:
        return []
    found = [path]
    for each in found:
        if retirement := question.catalog.retirement(each, question.allowed):
            found += (other for other in retirement.successors if other not in found)
    return list(filter(question.scope.holds, reversed(found[1:])))


def standing(question: Question, path: str) -> int:
    """Give 0 for a filed note, 1 for an unreviewed one, and 2 for one that Obsidian excludes."""
    catalog = question.catalog
    if catalog.rules.obsidian.excluded and catalog.is_excluded(path):
        return 2
    return int(path in catalog.inbox)


def newer_first(
    results: list[T],
    compared: int,
    date_of: Callable[[T], str | None],
    are_alike: Callable[[T, T], bool],
) -> list[T]:
    """Among the first so many, let a result change places with a newer one that answers alike."""
    results = list(results)
    for first, second in combinations(range(min(compared, len(results))), 2):
        a, b = results[first], results[second]
        if are_alike(a, b) and (date_of(a) or "9") < (date_of(b) or ""):
            results[first], results[second] = b, a
    return results
