"""Starting the servers under test, and reading what they cost from /proc."""

import os
import socket
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from benchmarks.timing import until

Process = subprocess.Popen[bytes]


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


@contextmanager
def started(
    command: Sequence[str], env: Mapping[str, str], log: Path, *, piped: bool = False
) -> Iterator[Process]:
    with (
        log.open("ab") as errors,
        subprocess.Popen(
            command,
            env=os.environ | dict(env),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE if piped else errors,
            stderr=errors,
        ) as process,
    ):
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(60)
            except subprocess.TimeoutExpired:
                process.kill()


def resident_memory(processes: Sequence[Process]) -> str:
    pages = sum(int(Path(f"/proc/{p.pid}/statm").read_text().split()[1]) for p in processes)
    return f"{pages * os.sysconf('SC_PAGE_SIZE') / 1e6:.0f} MB"


def cpu_seconds(processes: Sequence[Process], *, children: bool = False) -> float:
    """The CPU time they have used, and if asked, that of the programs they have run to the end."""
    # Linux numbers a process's CPU clock so. It counts nanoseconds, where /proc counts ticks.
    own = sum(time.clock_gettime((~p.pid << 3) | 2) for p in processes)
    if not children:
        return own
    stats = (Path(f"/proc/{p.pid}/stat").read_text().rpartition(")")[2] for p in processes)
    ticks = sum(int(field) for stat in stats for field in stat.split()[13:15])
    return own + ticks / os.sysconf("SC_CLK_TCK")


def cpu_share(processes: Sequence[Process], seconds: float) -> float:
    """How much of one core they use over so many seconds."""
    before = cpu_seconds(processes)
    time.sleep(seconds)
    return (cpu_seconds(processes) - before) / seconds


def settle(processes: Sequence[Process]) -> None:
    until(lambda: cpu_share(processes, 1) < 0.1)
