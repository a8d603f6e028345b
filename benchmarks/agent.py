"""The operations that Verger and its peer both offer an agent, timed the same way for both."""

from collections.abc import Callable
from dataclasses import dataclass
from uuid import uuid4

from benchmarks.clients import answers
from benchmarks.timing import Table, each, until
from benchmarks.workload import Workload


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
    usable = [path for path in work.sample if answers(lambda: agent.read(path))]  # noqa: B023
    table.median(f"Search, {interface}", each(agent.search, work.queries))
    table.median(f"Read, {interface}", each(agent.read, usable))
    table.median(f"Backlinks, {interface}", each(agent.backlinks, usable))
    appends = each(lambda path: agent.append(path, marker()), usable[:60])
    table.median(f"Append, {interface}", appends)

    def append_and_find(path: str) -> None:
        agent.append(path, word := marker())
        until(lambda: agent.finds(word))

    agent.settle()
    table.median(f"Append, then find it, {interface}", each(append_and_find, usable[60:100]))


def time_outside_edit(table: Table, agent: Agent, work: Workload) -> None:
    def edit_and_find(path: str) -> None:
        work.edit(path, word := marker())
        until(lambda: agent.finds(word))

    agent.settle()
    table.median("Outside edit until searchable", each(edit_and_find, work.paths[-20:]))
