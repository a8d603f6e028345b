"""Searches from many connections at once, while appends stream in."""

import asyncio
import re
import time
from itertools import cycle
from urllib.parse import quote

from benchmarks.agent import marker
from benchmarks.deployment import VAULT, Deployment
from benchmarks.workload import Workload

CONNECTIONS = 32
SECONDS = 5
APPENDS_A_SECOND = 20

_SUCCESS = re.compile(rb"HTTP/1.1 200 .*\nContent-Length: (\d+)", re.DOTALL)


async def exchange(reader: asyncio.StreamReader, writer: asyncio.StreamWriter, data: bytes) -> None:
    """Send a request and read its reply. An HTTP library would take half the server's CPU time."""
    writer.write(data)
    success = _SUCCESS.match(reply := await reader.readuntil(b"\r\n\r\n"))
    assert success, reply
    await reader.readexactly(int(success[1]))


async def search_under_load(server: Deployment, work: Workload) -> list[float]:
    """The time of each search."""
    times: list[float] = []
    head = f"HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {server.token}\r\n\r\n"
    requests = cycle(f"GET {VAULT}/search?q={quote(q)} {head}".encode() for q in work.queries)
    end = time.perf_counter() + SECONDS

    async def search() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", server.port)
        while (start := time.perf_counter()) < end:
            await exchange(reader, writer, next(requests))
            times.append(time.perf_counter() - start)
        writer.close()

    def append() -> None:
        http, notes = server.http(), cycle(work.sample)
        while (start := time.perf_counter()) < end:
            http.post(f"{VAULT}/tool", command="append_log", note=next(notes), entry=marker())
            time.sleep(max(0, start + 1 / APPENDS_A_SECOND - time.perf_counter()))

    await asyncio.gather(asyncio.to_thread(append), *(search() for _ in range(CONNECTIONS)))
    return times
