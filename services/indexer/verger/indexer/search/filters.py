"""The `key:value` words of a query."""

import operator
import re
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from math import inf
from typing import Any

from verger.indexer.catalog.catalog import Catalog
from verger.indexer.catalog.facets import BUILT_IN, fold_value
from verger.indexer.search.dates import local_day
from verger.shared.notes.name_index import Allowed, anything

_FILTER = re.compile(
    r'(?<!\S)(?P<minus>-)?(?:"(?P<quoted_key>[^"]+)"|(?P<key>[^\s:"]+)):(?!//)(?P<sign>[<>]=?)?'
    r'(?:["“](?P<quoted_value>[^"“”]*)(?:["”]|$)|(?P<value>\S+))'
)
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}")
_MOMENT = re.compile(
    r"([0-9]{4})-([0-9]{2})(?:-([0-9]{2})(?:t([0-9]{2})(?::([0-9]{2})(?::([0-9]{2}))?)?)?)?"
)
_START_OF_YEAR = (0, 1, 1, 0, 0, 0, 0, 0, -1)
"""As `time.mktime` takes it. The last field leaves summer time to be worked out."""
_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")
_AGE = re.compile(r"([0-9]{1,6})([hdwmy])")
_HOURS = {"h": 1, "d": 24, "w": 24 * 7, "m": 24 * 31, "y": 24 * 366}
_COMPARE: dict[str | None, Callable[[Any, Any], bool]] = {
    None: operator.eq,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


@dataclass
class Filtered:
    words: str = ""
    """The rest of the query."""
    paths: set[str] | None = None
    """The notes that pass every filter, allowed or not; None if no filter requires anything."""
    left_out: set[str] = field(default_factory=set)
    """The notes that a filter with a minus excludes."""
    has_filters: bool = False
    task: str | None = None
    by_change: bool = False
    notice: str | None = None
    """Why a filter can match nothing."""


def apply_filters(catalog: Catalog, query: str, allowed: Allowed = anything) -> Filtered:
    """A `key:value` is a filter if it is built in, compares, or some allowed note has that key."""
    result = Filtered()

    def apply(found: re.Match[str]) -> str:
        name, sign = (found["quoted_key"] or found["key"]).lower(), found["sign"]
        wanted = fold_value(found["quoted_value"] or found["value"] or "")
        if name == "task" and wanted in ("open", "done"):
            result.task = {"open": "done", "done": "open"}[wanted] if found["minus"] else wanted
            passed = None
        elif name == "changed":
            result.by_change = True
            passed = _changed(catalog, sign, wanted, result)
        else:
            passed = _with_property(catalog, name, sign, wanted, allowed)
            if passed is None and not (sign or _DATE.match(wanted)):
                return found[0]
            if passed is None:
                passed = set()
                result.notice = (
                    f"No note has the property '{name}'. To go by when files changed, "
                    "use changed:7d or changed:>=2026-01-31."
                )
        result.has_filters = True
        if passed is not None and found["minus"]:
            result.left_out |= passed
        elif passed is not None:
            result.paths = passed if result.paths is None else result.paths & passed
        return " "

    result.words = (_FILTER.sub(apply, query) if ":" in query else query).strip()
    return result


def _with_property(
    catalog: Catalog, name: str, sign: str | None, wanted: str, allowed: Allowed
) -> set[str] | None:
    """Find the notes whose property has the value. None if no allowed note has the property."""
    table = catalog.facets.table(name)
    if name not in BUILT_IN and not any(any(map(allowed, each)) for each in table.values()):
        return None
    if name in ("tag", "tags", "folder"):
        wanted = wanted.removeprefix("#").removeprefix("./").strip("/")
    return set().union(*(table[value] for value in _matching(table, sign, wanted)))


def _changed(catalog: Catalog, sign: str | None, wanted: str, result: Filtered) -> set[str]:
    if age := _AGE.fullmatch(wanted):
        since = time.time() - int(age[1]) * _HOURS[age[2]] * 3600
        start, end = (-inf, since) if sign in (">", ">=") else (since, inf)
    elif span := _span_of(local_day(time.time()).isoformat() if wanted == "today" else wanted):
        first, after = span
        start = {">": after, "<": -inf, "<=": -inf}.get(sign or "", first)
        end = {"<": first, ">": inf, ">=": inf}.get(sign or "", after)
    else:
        result.notice = "changed: takes an age such as 7d or 12h, or a date such as >=2026-01-31."
        return set()
    entries = catalog.entries
    paths = {path for path, modified in entries.modified.items() if start <= modified < end}
    paths -= entries.others - entries.extracts
    return paths


def _span_of(written: str) -> tuple[float, float] | None:
    """Give the times at which a local month, day or time of day starts and ends."""
    if not (found := _MOMENT.fullmatch(written)):
        return None
    first = [int(each) for each in found.groups() if each]
    after = [*first[:-1], first[-1] + 1]
    with suppress(OverflowError, ValueError):
        # `mktime` carries a thirteenth month over into the next year, which only `after` may need.
        datetime.fromisoformat(written if len(first) > 2 else f"{written}-01")
        return _seconds_at(first), _seconds_at(after)
    return None


def _seconds_at(fields: list[int]) -> float:
    return time.mktime(time.struct_time((*fields, *_START_OF_YEAR[len(fields) :])))


def _matching(table: Mapping[str, Iterable[str]], sign: str | None, wanted: str) -> Iterable[str]:
    compare = _COMPARE[sign]
    if _DATE.match(wanted):
        # A day stands for all its hours, and a month for all its days.
        return (
            each for each in table if _DATE.match(each) and compare(each[: len(wanted)], wanted)
        )
    if sign is None:
        return [wanted] if wanted in table else []
    if _NUMBER.fullmatch(wanted):
        numbers = ((each, _NUMBER.match(each)) for each in table)
        return (
            each for each, number in numbers if number and compare(float(number[0]), float(wanted))
        )
    return (each for each in table if each and compare(each, wanted))
