"""Time importing a ChatGPT export, and searching another vault meanwhile."""

import argparse
import json
import os
import random
import re
import statistics
import string
import tempfile
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate
from pathlib import Path
from time import sleep
from zipfile import ZIP_DEFLATED, ZipFile

from benchmarks.clients import Json, answers
from benchmarks.deployment import deployed
from benchmarks.processes import Process
from benchmarks.timing import duration, elapsed, p99, until

_TURNS, _WORDS_A_TURN, _VOCABULARY = 12, 160, 30_000


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.imports", description=__doc__)
    parser.add_argument("--conversations", type=int, default=5000)
    parser.add_argument("--transport", choices=["memory", "nats"], default="nats")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="verger-benchmark-") as scratch:
        export = Path(scratch, "export.zip")
        size = _write_export(export, options.conversations)
        print(f"{options.conversations:,} conversations, {size / 1e6:.0f} MB of JSON")
        _measure(export, options.transport, Path(scratch))


def _measure(export: Path, transport: str, scratch: Path) -> None:
    with deployed(transport, scratch) as server, server.running() as processes:
        http = server.http()
        until(lambda: answers(lambda: http.get("/readyz")))
        for name in ("bench", "other"):
            http.post("/api/vaults", name=name)
        http.post("/api/vaults/other/notes", name="ferry", type="system")
        for what in ("Import", "Import again"):
            before, searches = list(map(_usage, processes)), []
            with ThreadPoolExecutor() as pool:
                took = pool.submit(
                    elapsed, lambda: server.cli("import", str(export), "-v", "bench")
                )
                while not took.done():
                    searches.append(
                        elapsed(lambda: http.get("/api/vaults/other/search", q="ferry"))
                    )
                    sleep(0.02)
            print(f"| {what} | {duration(took.result())} |")
            median, worst = duration(statistics.median(searches)), duration(p99(searches))
            print(f"| A search in another vault meanwhile: median, p99 | {median}, {worst} |")
            for process, (cpu, peak) in zip(processes, before, strict=True):
                name, (cpu_now, peak_now) = str(process.args).split("'")[-2], _usage(process)
                memory = f"{peak:.0f} MB to {peak_now:.0f} MB"
                print(f"| {name}: CPU, peak memory | {cpu_now - cpu:.1f} s, {memory} |")


def _usage(process: Process) -> tuple[float, float]:
    """A process's CPU seconds, and its peak memory in MB."""
    ticks = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    peak = re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())[0]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK"), int(peak) / 1000


def _write_export(file: Path, conversations: int) -> int:
    rng = random.Random(1)
    words = [
        "".join(rng.choices(string.ascii_lowercase, k=rng.randint(2, 9)))
        for _ in range(_VOCABULARY)
    ]
    weights = list(accumulate(1 / rank for rank in range(1, _VOCABULARY + 1)))

    def text(length: int) -> str:
        return " ".join(rng.choices(words, cum_weights=weights, k=length))

    def conversation(number: int) -> Json:
        mapping = {
            f"{number}-{turn}": {
                "parent": f"{number}-{turn - 1}",
                "message": {
                    "author": {"role": ("user", "assistant")[turn % 2]},
                    "content": {"content_type": "text", "parts": [f"{text(_WORDS_A_TURN)} — ✓"]},
                },
            }
            for turn in range(_TURNS)
        }
        return {
            "id": str(number),
            "title": text(4),
            "create_time": 1.7e9 + number * 20_000,
            "mapping": mapping,
            "current_node": f"{number}-{_TURNS - 1}",
        }

    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        with archive.open("conversations.json", "w") as stream:
            for number in range(conversations):
                stream.write(
                    (", " if number else "[").encode() + json.dumps(conversation(number)).encode()
                )
            stream.write(b"]")
        return archive.getinfo("conversations.json").file_size


if __name__ == "__main__":
    main()
