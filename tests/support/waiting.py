"""Waiting for a condition, so that no test depends on how fast the machine is."""

import asyncio
import inspect
import socket
import time

PATIENCE = 60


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
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
