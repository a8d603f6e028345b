"""Measure what must not grow: restart, memory, many vaults, stalls, and long notes.

The embedding model is off. CPU times are the server's own, so a busy machine changes them little.
"""

import argparse
import os
import random
import resource
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from benchmarks.clients import Http, answers
from benchmarks.deployment import VAULT, Deployment
from benchmarks.generate import generate
from benchmarks.processes import Process, cpu_seconds, cpu_share, resident_memory, settle
from benchmarks.timing import Table, duration, elapsed, until

_VAULTS = 300
_OPEN_FILES = 1024
_APPENDS = 30
_ALPHABETS = {
    "Latin": "abcdefghijklmnopqrstuvwxyz",
    "Cyrillic": "".join(map(chr, range(0x430, 0x450))),
    "Devanagari": "".join(map(chr, [*range(0x915, 0x939), *range(0x93E, 0x943)])),
    "Chinese": "".join(map(chr, range(0x4E00, 0x5600))),
}


def large_vault(table: Table, server: Deployment, scratch: Path, notes: int) -> None:
    generate(scratch / "large", notes, seed=1)
    http = server.http()
    with _ready(server) as processes:
        http.post("/api/vaults", name="other", git=False)
        with _longest_stall(table, server, "a mount"):
            http.post("/api/vaults", name="bench", path=str(scratch / "large"), git=False)
            settle(processes)
        table.put("Memory after a mount", resident_memory(processes))
        for route in ("prompt", "notes", "overview", "graph", "doctor", "index"):
            with _longest_stall(table, server, f"the first GET {route}"):
                http.get(f"{VAULT}/{route}")
    start = time.perf_counter()
    with server.running() as processes:
        until(lambda: answers(lambda: http.get(f"{VAULT}/search", q="budget")))
        took, cpu = time.perf_counter() - start, cpu_seconds(processes)
        table.put("Restart until a search answers", f"{duration(took)}; CPU {duration(cpu)}")
        with _longest_stall(table, server, "the work after a restart"):
            settle(processes)
        table.put("Memory after a restart", resident_memory(processes))


def many_vaults(table: Table, server: Deployment, scratch: Path, notes: int) -> None:
    limit = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (_OPEN_FILES, limit[1]))
    http = server.http()
    with _ready(server) as processes:
        resource.setrlimit(resource.RLIMIT_NOFILE, limit)
        for number in range(_VAULTS):
            http.post("/api/vaults", name=f"v{number}")
            http.post(f"/api/vaults/v{number}/notes", name="pier", type="org", content="Gulls.")
            http.get(f"/api/vaults/v{number}/search", q="gulls")
        time.sleep(5)
        table.put(f"{_VAULTS} vaults: idle, of one core", f"{cpu_share(processes, 60):.1%}")
        files = [os.readlink(each) for each in Path(f"/proc/{processes[0].pid}/fd").iterdir()]
        watches = sum("inotify" in each for each in files)
        table.put(f"{_VAULTS} vaults: open files; inotify instances", f"{len(files)}; {watches}")
        table.put(f"{_VAULTS} vaults: memory", resident_memory(processes))


def long_notes(table: Table, server: Deployment, scratch: Path, notes: int) -> None:
    http = server.http()
    with _ready(server) as processes:
        for script in _ALPHABETS:
            (folder := scratch / script).mkdir()
            for number, text in enumerate(_texts(script, 200, 25_000)):
                (folder / f"{text[2:9]}-{number}.md").write_text(text)
            mount = partial(http.post, "/api/vaults", name=script.lower(), git=False)
            cpu = _cpu_of(processes, partial(mount, path=str(folder)))
            table.put(f"CPU to mount 5 MB of long notes in {script}", duration(cpu))
        http.post("/api/vaults", name="bench")
        for size in (1000, 450_000):
            content = next(_texts("Latin", 1, size))
            http.post(f"{VAULT}/notes", name=f"n{size}", type="org", content=content)
            settle(processes)
            cpu = _cpu_of(processes, partial(_append_often, http, f"n{size}"))
            table.put(f"CPU of an append to {size:,} bytes", duration(cpu / _APPENDS))


def _append_often(http: Http, note: str) -> None:
    for number in range(_APPENDS):
        http.post(f"{VAULT}/tool", command="append_log", note=note, entry=f"Visit {number}.")


def _texts(script: str, count: int, size: int) -> Iterator[str]:
    """Notes of about `size` bytes, with headings, lists, code and links."""
    rng, gap = random.Random(1), "" if script == "Chinese" else " "
    words = ["".join(rng.choices(_ALPHABETS[script], k=rng.randint(2, 8))) for _ in range(5000)]

    def phrase(length: int) -> str:
        return gap.join(rng.choices(words, k=length))

    for _ in range(count):
        parts, written = [f"# {phrase(4)}"], 0
        while written < size:
            parts.append(f"## {phrase(2)}\n\n{phrase(60)}. [[{phrase(1)}]] `{phrase(1)}()`")
            parts[-1] += f"\n\n- {phrase(9)}\n    - {phrase(9)}"
            written += len(parts[-1].encode())
        yield "\n\n".join(parts)


@contextmanager
def _ready(server: Deployment) -> Iterator[list[Process]]:
    with server.running() as processes:
        until(lambda: answers(lambda: server.http().get("/readyz")))
        yield processes


@contextmanager
def _longest_stall(table: Table, server: Deployment, work: str) -> Iterator[None]:
    """Search another vault every 20 ms meanwhile, and record the slowest answer."""
    search = partial(server.http().get, "/api/vaults/other/search", q="pier")
    times, is_done = [0.0], False

    def probe() -> None:
        until(lambda: answers(search))
        while not is_done:
            times.append(elapsed(search))
            time.sleep(0.02)

    with ThreadPoolExecutor(1) as pool:
        probing = pool.submit(probe)
        try:
            yield
        finally:
            is_done = True
        probing.result()
    table.put(f"Another vault's longest wait during {work}", duration(max(times)))


def _cpu_of(processes: list[Process], work: Callable[[], object]) -> float:
    """The server's CPU time for some work, including what it puts off."""
    before = cpu_seconds(processes)
    work()
    settle(processes)
    return cpu_seconds(processes) - before


def main() -> None:
    parts = {part.__name__: part for part in (large_vault, many_vaults, long_notes)}
    parser = argparse.ArgumentParser(prog="python -m benchmarks.scale", description=__doc__)
    parser.add_argument("--only", choices=parts, action="append")
    parser.add_argument("--notes", type=int, default=100_000, help="the size of the large vault")
    options, table = parser.parse_args(), Table()
    table.column = "Verger"
    for name in options.only or parts:
        with tempfile.TemporaryDirectory(prefix="verger-benchmark-") as scratch:
            server = Deployment(Path(scratch), None)
            server.env["VERGER_EMBEDDING_MODEL"] = "off"
            parts[name](table, server, Path(scratch), options.notes)
    print(table.markdown())


if __name__ == "__main__":
    main()
