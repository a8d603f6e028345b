"""Searches from many connections at once, while appends stream in."""

import asyncio
import time
from itertools import cycle

import aiohttp

from benchmarks.agent import marker
from benchmarks.deployment import VAULT, Deployment
from benchmarks.workload import Workload

CONNECTIONS = 32
SECONDS = 5
APPENDS_A_SECOND = 20


async def search_under_load(server: Deployment, work: Workload) -> list[float]:
    """The time of each search that was answered."""
    times: list[float] = []
    queries, notes = cycle(work.queries), cycle(work.sample)
    end = time.perf_counter() + SECONDS

    async def search(http: aiohttp.ClientSession) -> None:
        while (start := time.perf_counter()) < end:
            async with http.get(f"{VAULT}/search", params={"q": next(queries)}) as reply:
                await reply.read()
            times.append(time.perf_counter() - start)

    async def append(http: aiohttp.ClientSession) -> None:
        while time.perf_counter() < end:
            call = {"command": "append_log", "note": next(notes), "entry": marker()}
            pause = asyncio.create_task(asyncio.sleep(1 / APPENDS_A_SECOND))
            async with http.post(f"{VAULT}/tool", json=call):
                await pause

    async with aiohttp.ClientSession(
        server.env["VERGER_URL"], headers=server.http().headers, raise_for_status=True
    ) as http:
        await asyncio.gather(append(http), *(search(http) for _ in range(CONNECTIONS)))
    return times
