"""A real NATS server for one test."""

import shutil
import signal
import socket
import subprocess
from contextlib import contextmanager

import pytest

from tests.support.waiting import free_port, wait_until


class NatsServer:
    """It keeps its port and its store from one start to the next."""

    def __init__(self, folder, *arguments):
        program = shutil.which("nats-server") or shutil.which("nats-server", path="/usr/sbin")
        if program is None:
            pytest.skip("nats-server is not installed")
        self.port = free_port()
        self.url = f"nats://127.0.0.1:{self.port}"
        self._command = [program, "-a", "127.0.0.1", "-p", str(self.port), "-sd", folder]
        self._command += arguments or ["-js"]
        self._process = None

    def start(self):
        self._process = subprocess.Popen(self._command, stderr=subprocess.DEVNULL)
        wait_until(self._listens)

    def kill(self):
        if self._process:
            self._process.kill()
            self._process.wait()

    def pause(self):
        self._process.send_signal(signal.SIGSTOP)

    def resume(self):
        self._process.send_signal(signal.SIGCONT)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    def _listens(self):
        assert self._process.poll() is None, "nats-server stopped"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


@contextmanager
def nats_server(folder):
    with NatsServer(folder) as server:
        yield server.url


async def settle(client):
    """Wait until the server has dealt with all that a plain client sent. One flush can overtake."""
    await client.flush()
    await client.flush()
