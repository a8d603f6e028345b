"""The `key:value` words of a query."""

import operator
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from verger.indexer.catalog.catalog import Catalog
from verger.indexer.catalog.facets import BUILT_IN, fold_value
from verger.shared.notes.name_index import Allowed, anything

_FILTER = re.compile(
    r'(?<!\S)(?:"([^"]+)"|([^\s:"]+)):(?!//)([<>]=?)?(?:["“]([^"“”]*)(?:["”]|$)|(\S+))'
)
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}")
_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")
_COMPARE: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class Filtered(NamedTuple):
    paths: set[str] | None
    """The notes that pass every filter, allowed or not; None if the query has no filter."""
    words: str
    """The rest of the query."""


def apply_filters(catalog: Catalog, query: str, allowed: Allowed = anything) -> Filtered:
    """A `key:value` is a filter only if it is built in, or some allowed note has that key."""
    passed: list[set[str]] = []

    def take(found: re.Match[str]) -> str:
        name = (found[1] or found[2]).lower()
        table = catalog.facets.table(name)
        if name not in BUILT_IN and not any(any(map(allowed, each)) for each in table.values()):
            return found[0]
        wanted = fold_value(found[4] or found[5] or "")
        if name in ("tag", "tags", "folder"):
            wanted = wanted.removeprefix("#").removeprefix("./").strip("/")
        passed.append(set().union(*(table[value] for value in _matching(table, found[3], wanted))))
        return " "

    words = _FILTER.sub(take, query).strip()
    return Filtered(set.intersection(*passed) if passed else None, words)


def _matching(table: Mapping[str, list[str]], sign: str | None, wanted: str) -> Iterable[str]:
    if _DATE.match(wanted):
        # A day stands for all its hours, and a month for all its days.
        compare = _COMPARE[sign] if sign else operator.eq
        return (
            each for each in table if _DATE.match(each) and compare(each[: len(wanted)], wanted)
        )
    if sign is None:
        return [wanted] if wanted in table else []
    compare = _COMPARE[sign]
    if _NUMBER.fullmatch(wanted):
        numbers = ((each, _NUMBER.match(each)) for each in table)
        return (
            each for each, number in numbers if number and compare(float(number[0]), float(wanted))
        )
    return (each for each in table if each and compare(each, wanted))
