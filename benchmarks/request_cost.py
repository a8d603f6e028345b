"""The server's CPU time for one request, from a bare HTTP answer up to a search.

    python -m benchmarks.request_cost VAULT_FOLDER [memory|nats]

The first two rows are the gateway's and the bus's share of the others.
"""

import asyncio
import json
import shutil
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path
from random import Random
from urllib.parse import quote

from benchmarks.clients import answers
from benchmarks.deployment import VAULT, Deployment, deployed
from benchmarks.load import exchange
from benchmarks.processes import cpu_seconds, settle
from benchmarks.timing import until

REQUESTS = 4000


def cases(token: str, paths: list[str]) -> dict[str, list[bytes]]:
    head = f"HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {token}\r\n"

    def get(target: str) -> bytes:
        return f"GET {target} {head}\r\n".encode()

    def tool(**arguments: str) -> bytes:
        params = {"name": "vault", "arguments": arguments}
        body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
        return f"POST {VAULT}/mcp {head}Content-Length: {len(body)}\r\n\r\n{body}".encode()

    names = [Path(path).stem for path in paths]
    return {
        "HTTP alone": [get("/healthz")],
        "HTTP, a token and the bus": [get(f"{VAULT}/schema")],
        "Read, MCP": [tool(command="read", note=path) for path in paths],
        "Backlinks, MCP": [tool(command="links", note=path) for path in paths],
        "Search, REST": [get(f"{VAULT}/search?q={quote(name)}") for name in names],
    }


async def send_all(port: int, requests: list[bytes], connections: int) -> None:
    waiting = islice(cycle(requests), REQUESTS)

    async def send() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for request in waiting:
            await exchange(reader, writer, request)
        writer.close()

    await asyncio.gather(*(send() for _ in range(connections)))


def measure(server: Deployment, folder: Path) -> None:
    paths = sorted(str(file.relative_to(folder)) for file in folder.rglob("*.md"))
    paths = Random(1).sample(paths, min(200, len(paths)))
    with server.running() as processes:
        until(lambda: answers(lambda: server.http().get("/readyz")))
        server.http().post("/api/vaults", name="bench", path=str(folder), git=False)
        settle(processes)
        print("| CPU for one request | 1 connection | 32 connections |\n|---|---|---|")
        for name, requests in cases(server.token, paths).items():
            figures = []
            for connections in (1, 32):
                before = cpu_seconds(processes)
                asyncio.run(send_all(server.port, requests, connections))
                figures.append(f"{(cpu_seconds(processes) - before) / REQUESTS * 1e6:.0f} µs")
            print(f"| {name} | {' | '.join(figures)} |")


def main(source: str, transport: str = "memory") -> None:
    with tempfile.TemporaryDirectory() as scratch, deployed(transport, Path(scratch)) as server:
        measure(server, shutil.copytree(source, Path(scratch) / "vault"))


if __name__ == "__main__":
    main(*sys.argv[1:])
