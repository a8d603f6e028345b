"""Time every operation on copies of vaults, and print a markdown table for each vault."""

import argparse
import tempfile
from pathlib import Path

from benchmarks.deployment import deployed
from benchmarks.generate import generate, generate_multilingual
from benchmarks.operations import time_verger
from benchmarks.peer import time_peer
from benchmarks.timing import Table
from benchmarks.workload import Workload, copy_notes


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "vaults",
        nargs="*",
        default=["500", "10000", "100000"],
        help="a folder of notes, which is not changed, or the number of notes to generate",
    )
    parser.add_argument(
        "--multilingual", action="store_true", help="generate longer notes, in nine scripts"
    )
    parser.add_argument("--transport", choices=["memory", "nats"], action="append")
    parser.add_argument("--peer", help="the markdown-vault-mcp program, to time beside Verger")
    parser.add_argument("--idle", type=float, default=60, help="seconds to watch an idle server")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    for vault in options.vaults:
        with tempfile.TemporaryDirectory(prefix="verger-benchmark-") as scratch:
            table = _measure(vault, Path(scratch), options)
        print(f"\n### {Path(vault).name}\n\n{table.markdown()}", flush=True)


def _measure(vault: str, scratch: Path, options: argparse.Namespace) -> Table:
    source, table = Path(vault), Table()
    if vault.isdigit():
        source = scratch / "generated"
        write = generate_multilingual if options.multilingual else generate
        write(source, int(vault), options.seed)

    def fresh_copy(name: str) -> Workload:
        table.column = name
        return Workload.of(copy_notes(source, scratch / name / "vault"), options.seed)

    for transport in options.transport or ["memory", "nats"]:
        work = fresh_copy(transport)
        with deployed(transport, work.root.parent) as server:
            time_verger(table, server, work, options.idle)
    if options.peer:
        work = fresh_copy("markdown-vault-mcp")
        time_peer(table, options.peer, work, work.root.parent)
    return table


main()
