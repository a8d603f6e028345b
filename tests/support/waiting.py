"""Waiting for a condition, so that no test depends on how fast the machine is."""

import asyncio
import inspect
import os
import random
import socket
import time
from contextlib import suppress

PATIENCE = 60

# Below the ports that the system hands out, and apart from those of the other pytest workers.
_WORKER = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
_PORTS = range(10_000 + _WORKER, 32_000, int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", "1")))


async def eventually(check):
    """The first true result of `check`, which may be async."""
    deadline = time.monotonic() + PATIENCE
    while True:
        result = check()
        if inspect.isawaitable(result):
            result = await result
        if result:
            return result
        assert time.monotonic() < deadline, "the condition never came true"
        await asyncio.sleep(0.02)


def wait_until(check):
    deadline = time.monotonic() + PATIENCE
    while not (result := check()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return result


def free_port():
    while True:
        with suppress(OSError), socket.socket() as probe:
            probe.bind(("127.0.0.1", port := random.SystemRandom().choice(_PORTS)))
            return port
