"""Stopwatches, and the table of what they measured."""

import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TypeVar

T = TypeVar("T")

_PATIENCE = 1200
_SECONDS_AN_OPERATION = 5


def elapsed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def each(work: Callable[[T], object], inputs: Iterable[T]) -> list[float]:
    """The time for each input; a slow operation is cut short after three."""
    times: list[float] = []
    for item in inputs:
        start = time.perf_counter()
        work(item)
        times.append(time.perf_counter() - start)
        if len(times) >= 3 and sum(times) > _SECONDS_AN_OPERATION:
            break
    return times


def until(check: Callable[[], object], timeout: float = _PATIENCE) -> None:
    """Poll ever less often, so that waiting adds about 2% and takes little from the server."""
    start = time.perf_counter()
    while not check():
        waited = time.perf_counter() - start
        if waited > timeout:
            raise TimeoutError
        time.sleep(max(0.002, waited / 25))


def p99(times: list[float]) -> float:
    return sorted(times)[int(len(times) * 0.99)]


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


class Table:
    """A row for each operation, and a column for each server."""

    def __init__(self) -> None:
        self.column = ""
        self._rows: defaultdict[str, dict[str, str]] = defaultdict(dict)

    def put(self, operation: str, figure: str) -> None:
        self._rows[operation][self.column] = figure
        print(f"{self.column}: {operation}: {figure}", file=sys.stderr)

    def median(self, operation: str, times: list[float]) -> None:
        self.put(operation, duration(statistics.median(times)))

    def markdown(self) -> str:
        columns = list(dict.fromkeys(name for row in self._rows.values() for name in row))
        lines = [["", *columns], ["---"] * (len(columns) + 1)]
        lines += [[name, *(row.get(c, "") for c in columns)] for name, row in self._rows.items()]
        return "\n".join(f"| {' | '.join(line)} |" for line in lines)
