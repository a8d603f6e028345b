"""The limits that no one service's tests cover, and the page that states them all."""

import asyncio
import re
import sqlite3
import threading
import time
from contextlib import closing
from pathlib import Path

import pytest
from structlog.testing import capture_logs

from tests.support.server import in_process, make_settings
from tests.support.stack import CHECKOUT
from tests.support.waiting import eventually
from verger.shared import limits
from verger.shared.messages.base import Call
from verger.shared.messages.writes import CreateNote
from verger.triage.storage import disk

UNITS = {"KB": limits.KB, "MB": limits.MB}


def test_the_page_of_guarantees_states_every_limit_as_it_is():
    page = (CHECKOUT / "docs/guarantees.md").read_text()
    rows = re.findall(r"^\| `([A-Z_]+)` \| ([\d,]+) ?(\w*)", page, re.MULTILINE)
    stated = {name: int(n.replace(",", "")) * UNITS.get(unit, 1) for name, n, unit in rows}
    not_limits = {*UNITS, "RECALL_TOKENS", "NOTIFY_BATCH_SECONDS"}
    assert stated == {n: v for n, v in vars(limits).items() if n.isupper() and n not in not_limits}


async def test_a_request_at_each_limit_passes_and_one_past_it_is_refused(vault):
    await vault.file("ada")
    long_path = "/".join(["a" * 99] * 11)
    requests = {
        "QUERY_CHARS": lambda n: vault.get("/search", q="a" * n),
        "SEARCH_HITS": lambda n: vault.get("/search", q="a", limit=n),
        "MOST_RECALL_TOKENS": lambda n: vault.get("/recall", q="a", tokens=n),
        "EDIT_CHARS": lambda n: vault.tool(
            "propose_edit", note="ada", old="", new="a" * n, reason="Longer."
        ),
        "PAGE_ITEMS": lambda n: vault.get("/notes", limit=n),
        "BULK_FILES": lambda n: vault.post("/inbox/reject", files=["gone"] * n),
        "ENTRY_CHARS": lambda n: vault.tool("append_log", note="ada", entry="a" * n),
        "NAME_BYTES": lambda n: vault.post("/notes", name="a" * n, type="person"),
        "PATH_BYTES": lambda n: vault.get("/note", path=f"{long_path[: n - 3]}.md"),
        "NOTE_BYTES": lambda n: vault.save("people/ada.md", "a" * n),
        "KEY_CHARS": lambda n: vault.post("/commit", {"Idempotency-Key": "k" * n}),
        "VAULT_ID_CHARS": lambda n: vault.server.post("/api/vaults", name="v" * n),
    }
    for name, request in requests.items():
        limit = getattr(limits, name)
        assert (await request(limit)).status in (200, 201, 404), name
        assert (await request(limit + 1)).status in (400, 413), name


async def test_a_runaway_agent_on_a_stuck_disk_holds_up_no_other_vault_and_no_reader(
    server, vault, monkeypatch
):
    other, agent = await server.create_vault("other"), await vault.as_role("agent")
    path, sync, unstuck = await vault.file("ada"), disk.fsync_all, threading.Event()

    def stick(paths):
        if any(Path(path).is_relative_to(vault.root) for path in paths):
            unstuck.wait()
        sync(paths)

    monkeypatch.setattr(disk, "fsync_all", stick)
    flood = [
        asyncio.create_task(agent.tool("append_log", note="ada", entry=f"entry-{number}"))
        for number in range(limits.REQUESTS_PER_AGENT + 20)
    ]
    try:
        await eventually(lambda: sum(task.done() for task in flood) == 20)
        assert await other.file("bea") == "people/bea.md"
        assert await vault.search("ada") == [path]
        owners = asyncio.create_task(vault.file("cai"))
    finally:
        unstuck.set()
    statuses = sorted(reply.status for reply in await asyncio.gather(*flood))
    assert statuses == [200] * limits.REQUESTS_PER_AGENT + [429] * 20
    assert vault.read(path).count("entry-") == limits.REQUESTS_PER_AGENT
    assert await owners == "people/cai.md"
    assert (await agent.tool("search", query="ada")).status == 200


async def send_raw(server, data):
    """The first line of the reply, which is empty if the server just hung up."""
    reader, writer = await asyncio.open_connection("127.0.0.1", server.settings.port)
    with closing(writer):
        writer.write(data)
        return await reader.readline()


async def test_a_body_that_stops_arriving_is_given_up_on(server, monkeypatch):
    monkeypatch.setattr(limits, "BODY_SECONDS", 0.05)
    head = b"POST /api/session HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: 9\r\n\r\n{"
    assert b" 408 " in await send_raw(server, head)


async def test_headers_that_never_end_lose_their_connection(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "IDLE_CONNECTION_SECONDS", 0.05)
    async with in_process(make_settings(tmp_path), ["gateway"]) as server:
        assert await send_raw(server, b"GET /healthz HTTP/1.1\r\nHost: 127.0") == b""


@pytest.mark.parametrize(
    "data", [b"GET / HTTP/9\r\n\r\n", b"GET / HTTP/1.1\r\nBad Header: secret\r\n\r\n"]
)
async def test_malformed_http_is_refused_in_one_log_line(server, caplog, data):
    with capture_logs() as logs:
        assert b" 400 " in await send_raw(server, data)
    assert [line["event"] for line in logs] == ["malformed HTTP was refused"]
    assert not caplog.records


async def test_old_idempotency_keys_are_forgotten_but_for_a_capture_runs(tmp_path):
    settings = make_settings(tmp_path)
    async with in_process(settings) as server:
        await server.create_vault("v")
        for key, run in (("old", None), ("new", None), ("old-run", "run")):
            await server.bus.ask(CreateNote("v", key, "person"), Call(key=key, run=run))
    file = settings.state("triage") / "ledger.sqlite"
    with closing(sqlite3.connect(file, isolation_level=None)) as db:
        long_ago = time.time() - (limits.KEY_DAYS + 1) * 24 * 3600
        db.execute("UPDATE replies SET time = ? WHERE key LIKE 'old%'", (long_ago,))
        async with in_process(settings):
            keys = "SELECT key FROM replies ORDER BY key"
            await eventually(lambda: db.execute(keys).fetchall() == [("new",), ("old-run",)])
