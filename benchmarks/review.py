"""Time listing a full inbox, and renaming a much-linked note: `python -m benchmarks.review`."""

import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from benchmarks.clients import Http, answers
from benchmarks.deployment import Deployment
from benchmarks.processes import Process, cpu_seconds, settle
from benchmarks.timing import duration, elapsed, until

_PAGE = 50


def main(scratch: Path) -> None:
    server = Deployment(scratch, None)
    with server.running() as processes:
        http = server.http()
        until(lambda: answers(lambda: http.get("/readyz")))
        for count in (100, 1000):
            _time_inbox(http, processes, scratch / f"inbox-{count}", count)
        for count in (1000, 10_000):
            _time_refile(http, processes, scratch / f"linked-{count}", count)


def _time_inbox(http: Http, processes: Sequence[Process], root: Path, count: int) -> None:
    vault = _mount(http, root, {})
    for number in range(count):
        content = f"Order {number} for the north pier, agreed with [[harbour-office]]."
        http.post(
            f"{vault}/tool",
            command="propose",
            name=f"order-{number}",
            type="project",
            content=content,
        )
    settle(processes)
    _report(
        f"List the first {_PAGE} of {count:,} proposals",
        processes,
        partial(http.get, f"{vault}/inbox", limit=_PAGE),
    )
    _report(f"List all {count:,} proposals", processes, partial(http.get, f"{vault}/inbox"))


def _time_refile(http: Http, processes: Sequence[Process], root: Path, count: int) -> None:
    text = "---\ntype: project\n---\n# Order {}\n\nAgreed with [[harbour]] at the north pier.\n"
    notes = {f"projects/{n % 20}/order-{n}.md": text.format(n) for n in range(count)}
    vault = _mount(http, root, notes | {"orgs/harbour.md": "---\ntype: org\n---\n"})
    settle(processes)
    rename = partial(
        http.post, f"{vault}/refile", path="orgs/harbour.md", name="port", rewriteLinks=True
    )
    _report(f"Rename a note with {count:,} backlinks", processes, rename)


def _mount(http: Http, root: Path, files: dict[str, str]) -> str:
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)
    http.post("/api/vaults", name=root.name, path=str(root), schema="standard")
    return f"/api/vaults/{root.name}"


def _report(what: str, processes: Sequence[Process], work: Callable[[], object]) -> None:
    before, wall = cpu_seconds(processes), elapsed(work)
    cpu = cpu_seconds(processes) - before
    print(f"| {what} | {duration(wall)} | {duration(cpu)} of CPU |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="verger-benchmark-") as folder:
        main(Path(folder))
