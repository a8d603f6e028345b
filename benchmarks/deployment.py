"""A Verger to measure: one process on the in-memory bus, or four on NATS."""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from benchmarks.agent import marker
from benchmarks.clients import Http
from benchmarks.processes import Process, free_port, started

VERGER = str(Path(sys.executable).with_name("verger"))
VAULT = "/api/vaults/bench"


class Deployment:
    def __init__(self, scratch: Path, nats_url: str | None) -> None:
        self.port, self.token, self.log = free_port(), marker() + marker(), scratch / "log"
        self.env = {
            "VERGER_HOME": str(scratch / "state"),
            "VERGER_VAULTS": str(scratch / "managed"),
            "VERGER_ROOTS": str(scratch),
            "VERGER_TOKEN": self.token,
            "VERGER_EMBEDDING_MODEL": "off",
            "VERGER_PORT": str(self.port),
            "VERGER_URL": f"http://127.0.0.1:{self.port}",
            "VERGER_NATS_URL": nats_url or "",
        }
        services = ("indexer", "triage", "capture", "gateway")
        self._commands = [["run", name] for name in services] if nats_url else [["serve"]]

    def http(self) -> Http:
        return Http(self.port, self.token)

    def cli(self, *arguments: str) -> None:
        subprocess.run([VERGER, *arguments], env=self.env, capture_output=True, check=True)

    @contextmanager
    def running(self) -> Iterator[list[Process]]:
        with ExitStack() as stack:
            yield [
                stack.enter_context(started([VERGER, *command], self.env, self.log))
                for command in self._commands
            ]


@contextmanager
def deployed(transport: str, scratch: Path) -> Iterator[Deployment]:
    if transport == "memory":
        yield Deployment(scratch, None)
        return
    port, program = free_port(), shutil.which("nats-server") or "/usr/sbin/nats-server"
    command = [program, "-a", "127.0.0.1", "-p", str(port), "-js", "-sd", str(scratch / "nats")]
    with started(command, {}, scratch / "log"):
        yield Deployment(scratch, f"nats://127.0.0.1:{port}")
