"""The operations that Verger and its peer both offer an agent, timed the same way for both."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from uuid import uuid4

from benchmarks.clients import answers
from benchmarks.timing import Table, each, elapsed, until
from benchmarks.workload import Workload

_WARM_UP = 10
_APPENDS = 50


@dataclass(frozen=True)
class Agent:
    search: Callable[[str], str]
    read: Callable[[str], object]
    backlinks: Callable[[str], object]
    append: Callable[[str, str], object]
    settle: Callable[[], None]
    """Waits out the server's background work, so that none of it counts against the next figure."""

    def finds(self, word: str) -> bool:
        """Whether a search for a marker has a hit."""
        return ".md" in str(answers(lambda: self.search(word)))


def marker() -> str:
    """A word that no note holds."""
    return "zq" + uuid4().hex.translate(str.maketrans("0123456789", "ghijklmnop"))[:14]


def scatter(work: Workload) -> list[str]:
    """Mark notes all over a vault, since one could be found while an index is half built."""
    words = [marker() for _ in range(30)]
    for path, word in zip(work.paths[-len(words) :], words, strict=True):
        work.edit(path, word)
    return words


def time_agent(table: Table, interface: str, agent: Agent, work: Workload) -> None:
    """Every server gets the same inputs, the same warm-up and the same number of samples."""

    def timed(name: str, call: Callable[[str], object], inputs: list[str]) -> None:
        times = [elapsed(partial(call, each_input)) for each_input in inputs]
        table.median(f"{name}, {interface}", times[_WARM_UP:])

    usable = [path for path in work.sample if answers(partial(agent.read, path))]
    timed("Search", agent.search, work.queries)
    timed("Read", agent.read, usable)
    timed("Backlinks", agent.backlinks, usable)
    timed("Append", lambda path: agent.append(path, marker()), usable[: _WARM_UP + _APPENDS])


def time_outside_edit(table: Table, agent: Agent, work: Workload) -> None:
    def edit_and_find(path: str) -> None:
        work.edit(path, word := marker())
        until(lambda: agent.finds(word))

    agent.settle()
    table.median("Outside edit until searchable", each(edit_and_find, work.paths[-20:]))
