"""What appends, undo, attachments and idle vaults cost: `python -m benchmarks.storage [PART...]`.

The four services run on NATS, so that each one's CPU time and memory can be told apart.
"""

import os
import random
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from benchmarks.clients import Http, answers
from benchmarks.deployment import VAULT, Deployment, deployed
from benchmarks.processes import Process, cpu_seconds, cpu_share, settle
from benchmarks.timing import until

_MB = 2**20


class Bench:
    def __init__(self, server: Deployment, processes: Sequence[Process]) -> None:
        self.server, self.processes = server, processes
        self.named = dict(zip(("indexer", "triage", "capture", "gateway"), processes, strict=True))
        self.owner = server.http()
        self.root = Path(self.owner.post("/api/vaults", name="bench")["path"])

    def append(self, http: Http, note: str, numbers: range) -> None:
        for number in numbers:
            entry = f"Called about invoice {number * 7919}"
            http.post(f"{VAULT}/tool", command="append_log", note=note, entry=entry)

    def cpu_ms(self, work: Callable[[], object]) -> dict[str, float]:
        before = {name: _cpu_ms(process) for name, process in self.named.items()}
        work()
        return {name: _cpu_ms(process) - before[name] for name, process in self.named.items()}

    @contextmanager
    def memory_growth(self, what: str) -> Iterator[None]:
        for process in self.processes:
            Path(f"/proc/{process.pid}/clear_refs").write_text("5")
        before, started = sum(map(_peak_mb, self.processes)), time.monotonic()
        yield
        growth = sum(map(_peak_mb, self.processes)) - before
        print(f"{what}: {growth:.0f} MB more memory, {time.monotonic() - started:.1f} s")


def appends(bench: Bench, count: int = 200) -> None:
    chance = random.Random(1)
    words = ["".join(chance.choices("etaoinshrdlu", k=chance.randint(2, 9))) for _ in range(9000)]
    shapes = {
        "short": "A short note.",
        "prose": "\n\n".join(" ".join(chance.choices(words, k=70)) for _ in range(990)),
        "log": "## Log\n\n"
        + "".join(f"- 2031-01-02 — {' '.join(chance.choices(words, k=12))}\n" for _ in range(4700)),
    }
    for name, content in shapes.items():
        path = bench.owner.post(f"{VAULT}/notes", name=name, type="person", content=content)["path"]
        bench.append(bench.owner, name, range(-20, 0))
        settle(bench.processes)
        cpu = bench.cpu_ms(partial(bench.append, bench.owner, name, range(count)))
        parts = ", ".join(f"{service} {ms / count:.1f}" for service, ms in cpu.items())
        size = (bench.root / path).stat().st_size // 1000
        print(f"Append to {size} KB ({name}): {sum(cpu.values()) / count:.1f} ms of CPU ({parts})")


def undo(bench: Bench) -> None:
    for count in (375, 1500):
        name = f"scout{count}"
        token = bench.owner.post("/api/tokens", name=name, role="agent", vault="bench")["token"]
        path = bench.owner.post(f"{VAULT}/notes", name=name, type="person")["path"]
        bench.append(Http(bench.server.port, token), name, range(count))
        bench.append(bench.owner, name, range(-1, 0))
        body = {"actor": name, "since": "2000-01-01"}
        cpu = bench.cpu_ms(partial(bench.owner.post, f"{VAULT}/undo", **body))
        assert (bench.root / path).read_text().count("invoice") == 1
        print(f"Undo {count} appends after another's: {sum(cpu.values()):.0f} ms of CPU")


def attachments(bench: Bench) -> None:
    def send(path: str, megabytes: int | None = None) -> None:
        body = megabytes and (os.urandom(_MB) for _ in range(megabytes))
        url = f"http://127.0.0.1:{bench.server.port}{VAULT}/attachment?path={path}"
        method = "PUT" if body else "GET"
        request = urllib.request.Request(url, body or None, bench.owner.headers, method=method)
        with urllib.request.urlopen(request) as response:
            while response.read(_MB):
                pass

    send("small.bin", 1)
    send("small.bin")
    for megabytes in (30, 300):
        path = f"{megabytes}.bin"
        with bench.memory_growth(f"Upload {megabytes} MB"):
            send(path, megabytes)
        with bench.memory_growth(f"Six downloads of {megabytes} MB"), ThreadPoolExecutor(6) as pool:
            list(pool.map(send, [path] * 6))


def vaults(bench: Bench, count: int = 300) -> None:
    for number in range(count):
        bench.owner.post("/api/vaults", name=f"v{number}")
    time.sleep(5)
    triage = bench.named["triage"]
    files, idle = len(os.listdir(f"/proc/{triage.pid}/fd")), cpu_share([triage], 20)
    print(f"Triage with {count} vaults: {files} open files, {idle:.1%} of a core when idle")


def _cpu_ms(process: Process) -> float:
    return 1000 * cpu_seconds([process], children=True)


def _peak_mb(process: Process) -> float:
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


if __name__ == "__main__":
    parts: list[Callable[[Bench], None]] = [appends, undo, attachments, vaults]
    with (
        tempfile.TemporaryDirectory(prefix="verger-benchmark-") as folder,
        deployed("nats", Path(folder)) as server,
    ):
        server.env["VERGER_EMBEDDING_MODEL"] = "off"
        with server.running() as processes:
            until(lambda: answers(lambda: server.http().get("/readyz")))
            bench = Bench(server, processes)
            for part in parts:
                if part.__name__ in sys.argv or len(sys.argv) == 1:
                    part(bench)
