"""Time moving a whole vault by git, sync and merge: `python -m benchmarks.transfers VAULT`."""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from benchmarks.agent import marker
from benchmarks.clients import Http, answers
from benchmarks.deployment import Deployment
from benchmarks.timing import duration, elapsed, until
from benchmarks.workload import Workload, copy_notes

_PUSHED_FILES = 5000


def main(source: Path, scratch: Path) -> None:
    def mount(name: str, *, edited: bool = False) -> str:
        work = Workload.of(copy_notes(source, scratch / "near" / name), 1)
        for path in work.paths if edited else ():
            work.edit(path, marker())
        return str(http.post("/api/vaults", name=name, path=str(work.root))["name"])

    with _serving(scratch / "near") as near, _serving(scratch / "far") as far:
        http = near.http()
        address = f"127.0.0.1:{near.port}/api/vaults/{mount('notes')}"
        _time_git(f"http://owner:{near.token}@{address}/git", scratch / "clone")
        _time_sync(http, far.http(), {"url": f"http://{address}/git", "token": near.token})
        targets = {
            "an identical copy": mount("copy"),
            "an empty vault": http.post("/api/vaults", name="empty")["name"],
            "a copy in which every note differs": mount("edited", edited=True),
        }
        for what, target in targets.items():
            body = {"sources": [mount(f"for-{target}")], "target": target, "copyRecords": True}
            _report(f"Merge into {what}", partial(http.post, "/api/vaults/merge", **body))


def _time_git(url: str, clone: Path) -> None:
    def git(*arguments: str) -> None:
        identity = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@localhost")
        subprocess.run(["git", *identity, *arguments], cwd=clone, capture_output=True, check=True)

    clone.mkdir()
    _report("`git clone`", lambda: git("clone", url, "."))
    work = Workload.of(clone, 1)
    for paths in (work.paths[:1], work.paths[:_PUSHED_FILES]):
        for path in paths:
            work.edit(path, marker())
        git("commit", "--all", "--message", "Edit")
        _report(f"`git push`, notes changed: {len(paths):,}", lambda: git("push"))


def _time_sync(near: Http, far: Http, channel: dict[str, str]) -> None:
    far.post("/api/vaults", name="notes")
    far.post("/api/vaults/update", id="notes", hybrid=channel)
    sync = partial(far.post, "/api/vaults/sync", id="notes", direction="both")
    _report("First sync of an empty vault", sync)
    for side in (near, far):
        side.post("/api/vaults/notes/notes", name=marker(), type="person")
    _report("Sync, with a new note on each side", sync)
    _report("Sync, with nothing new", sync)


@contextmanager
def _serving(folder: Path) -> Iterator[Deployment]:
    folder.mkdir()
    server = Deployment(folder, None)
    with server.running():
        until(lambda: answers(lambda: server.http().get("/readyz")))
        yield server


def _report(what: str, work: Callable[[], object]) -> None:
    print(f"| {what} | {duration(elapsed(work))} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="verger-benchmark-") as folder:
        main(Path(sys.argv[1]), Path(folder))
