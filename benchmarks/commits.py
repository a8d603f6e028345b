"""What git adds to decisions, mounting and pushes: `python -m benchmarks.commits [NOTES]`.

CPU times include the git processes, so a busy machine changes them little.
"""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from benchmarks.clients import answers
from benchmarks.deployment import VAULT, Deployment
from benchmarks.processes import Process, cpu_seconds, settle
from benchmarks.timing import Table, duration, elapsed, until

_DECISIONS = 20
_PHOTOS, _PHOTO_BYTES = 25, 4_000_000


def decisions(table: Table, scratch: Path, notes: int, folders: int) -> None:
    table.column = f"{notes:,} notes, {notes // folders:,} a folder"
    for number in range(notes):
        file = scratch / "vault" / f"folder-{number % folders}" / f"note-number-{number}.md"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"---\ntype: person\n---\n\n# Note {number}\n\nMet {number * 7} times.\n")
    with _serving(scratch) as (server, process):
        http = server.http()
        mount = partial(http.post, "/api/vaults", name="bench", path=str(scratch / "vault"))
        table.put("Mount", duration(elapsed(partial(mount, schema="standard"))))
        names = [f"{random.Random(each).getrandbits(64):x}" for each in range(_DECISIONS)]
        for name in names:
            http.post(f"{VAULT}/tool", command="propose", name=name, type="person", content=name)
        accept = partial(http.post, f"{VAULT}/inbox/accept", folder="folder-0")
        refile = partial(http.post, f"{VAULT}/refile", folder="folder-0")
        gestures: dict[str, Callable[[str], object]] = {
            "Accept": lambda name: accept(file=name),
            "Refile": lambda name: refile(path=f"folder-0/{name}.md", name=f"{name}-2"),
        }
        for what, gesture in gestures.items():
            settle([process])
            start = cpu_seconds([process], children=True)
            median = statistics.median(elapsed(partial(gesture, name)) for name in names)
            cpu = (cpu_seconds([process], children=True) - start) / _DECISIONS
            table.put(what, f"{duration(median)}; CPU {duration(cpu)}")


def photos(scratch: Path) -> None:
    """The peak is the server's own plus that of its largest git process, so it errs high."""
    clone = scratch / "clone"
    clone.mkdir()

    def git(*arguments: str) -> None:
        settings = ("user.name=Benchmark", "user.email=benchmark@localhost", "core.compression=0")
        options = [word for setting in settings for word in ("-c", setting)]
        subprocess.run(["git", *options, *arguments], cwd=clone, capture_output=True, check=True)

    with _serving(scratch) as (server, process):
        server.http().post("/api/vaults", name="bench")
        git("clone", f"http://owner:{server.token}@127.0.0.1:{server.port}{VAULT}/git", ".")
        for number in range(_PHOTOS):
            (clone / f"photo-{number}.jpg").write_bytes(os.urandom(_PHOTO_BYTES))
        git("add", ".")
        git("commit", "--message", "Photos")
        with ThreadPoolExecutor(1) as pool:
            pushing, child = pool.submit(git, "push"), 0.0
            while not pushing.done():
                child = max([child, *map(_peak_mb, _children(process))])
                time.sleep(0.005)
            pushing.result()
        ledger = sum(file.stat().st_size for file in scratch.glob("state/triage/ledger*"))
        print(
            f"\nA push of 100 MB of photos: the server peaks at {_peak_mb(process.pid):.0f} MB and "
            f"git at {child:.0f} MB; the ledger holds {ledger / 1e6:.1f} MB."
        )


@contextmanager
def _serving(scratch: Path) -> Iterator[tuple[Deployment, Process]]:
    server = Deployment(scratch, None)
    with server.running() as (process,):
        until(lambda: answers(lambda: server.http().get("/readyz")))
        yield server, process


def _children(process: Process) -> Iterator[int]:
    for file in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            name, _, fields = file.read_text().rpartition(")")
            if name.endswith("(git") and int(fields.split()[1]) == process.pid:
                yield int(file.parent.name)


def _peak_mb(pid: int) -> float:
    with suppress(OSError, IndexError):
        return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1000
    return 0


def main(notes: int) -> None:
    table = Table()
    for count, folders in ((100, 1), (notes, 100), (notes, 2)) if notes else ():
        with tempfile.TemporaryDirectory(prefix="verger-benchmark-") as scratch:
            decisions(table, Path(scratch), count, folders)
    print(table.markdown())
    with tempfile.TemporaryDirectory(prefix="verger-benchmark-") as scratch:
        photos(Path(scratch))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
