"""Each container fails in each way, while writers keep writing."""

import asyncio
import os
import signal
import time
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

import nats
import pytest

from tests.support.stack import SERVICES, composed
from tests.support.waiting import eventually
from tests.system.faults.audit import Heard, is_settled
from tests.system.faults.depth import LONG
from tests.system.faults.workload import FILES, JOURNALS, Workload

pytestmark = [pytest.mark.compose, pytest.mark.timeout(7200 if LONG else 900)]

PARTS = (*SERVICES, "nats")
KILLS = 200 if LONG else len(PARTS)
BACKOFF_RESET_SECONDS = 10
"""Docker doubles its wait before each restart, unless the container had run this long."""


async def kill(stack, part):
    """After `docker kill` a container stays down, as if its owner had stopped it."""
    container = stack.container(part)
    state = container.attrs["State"]
    uptime = datetime.now(UTC) - datetime.fromisoformat(state["StartedAt"])
    if container.attrs["RestartCount"]:
        await asyncio.sleep(BACKOFF_RESET_SECONDS - uptime.total_seconds())
    assert container.id in Path(f"/proc/{state['Pid']}/cgroup").read_text()
    os.kill(state["Pid"], signal.SIGKILL)
    await eventually(lambda: stack.container(part).attrs["State"]["Pid"] not in (0, state["Pid"]))


@asynccontextmanager
async def between(begin, end):
    await asyncio.to_thread(begin)
    try:
        yield
    finally:
        await asyncio.to_thread(end)


def stopped(stack, part):
    return between(stack.container(part).stop, stack.container(part).start)


def paused(stack, part):
    return between(stack.container(part).pause, stack.container(part).unpause)


def disconnected(stack, part):
    container, network = stack.container(part), stack.network
    return between(
        lambda: network.disconnect(container), lambda: network.connect(container, aliases=[part])
    )


OUTAGES = [(outage, part) for outage in (stopped, paused, disconnected) for part in PARTS]
if not LONG:
    # It takes seconds to notice that a part has gone silent.
    OUTAGES = [*OUTAGES[: len(PARTS)], (paused, "indexer"), (disconnected, "nats")]


async def assert_only_its_requests_fail(vault, spare, part):
    server = vault.server
    probes = {
        "indexer": vault.get("/search", q="journal"),
        "triage": vault.get("/history", path=JOURNALS[0]),
        "capture": server.get("/api/runs"),
    }
    replies = dict(zip(probes, await asyncio.gather(*probes.values()), strict=True))
    statuses = {needed: reply.status for needed, reply in replies.items()}
    assert statuses == {needed: 503 if part in (needed, "nats") else 200 for needed in probes}
    assert (await server.get("/healthz")).status == 200
    (await server.get("/readyz")).refused(503, "unavailable")
    saved = await spare.save("spare.md", f"Without {part}, at {time.time()}")
    assert saved.status == (503 if part in ("triage", "nats") else 200)


async def drain(stack, heard, until):
    async with await nats.connect(stack.nats_url()) as client:
        events = await client.jetstream().pull_subscribe(
            "verger.events.notes.file.written", durable="faults", stream="VERGER_EVENTS"
        )

        async def has_all():
            with suppress(TimeoutError):
                while True:
                    for message in await events.fetch(500, timeout=0.5):
                        await heard.hear(message)
                        await message.ack()
            return until()

        await eventually(has_all)


async def test_no_fault_loses_or_doubles_a_write_and_the_stack_heals_by_itself(tmp_path):
    async with composed(tmp_path, VERGER_LOG_LEVEL="warning") as server:
        stack, heard = server.stack, Heard()
        vault = await server.create_vault("notes", FILES)
        spare = await server.create_vault("spare", {"spare.md": ""})
        await drain(stack, heard, until=lambda: True)

        async def heal(fault, part):
            began = time.monotonic()
            await eventually(server.is_ready)
            print(f"{part} {fault}: ready after {time.monotonic() - began:.1f} s", flush=True)
            so_far = work.acknowledged()
            await eventually(lambda: work.acknowledged() > so_far + 3)

        async with Workload(vault) as work:
            await eventually(work.acknowledged)
            for outage, part in OUTAGES:
                unanswered = work.resent["no reply"]
                async with outage(stack, part):
                    if part == "gateway":
                        await eventually(lambda n=unanswered: work.resent["no reply"] > n)
                    else:
                        await assert_only_its_requests_fail(vault, spare, part)
                await heal(outage.__name__, part)
            for number in range(KILLS):
                await kill(stack, part := PARTS[number % len(PARTS)])
                await heal(f"killed ({number + 1})", part)

        await eventually(lambda: is_settled(vault))
        await work.audit()
        await drain(stack, heard, until=lambda: heard.written() >= work.written)
        assert heard.written() == work.written
        logged = stack.run("logs").stdout.decode().splitlines()
        assert not (faults := [line for line in logged if "Traceback" in line]), "\n".join(faults)
        print(f"{KILLS} kills, {work.acknowledged()} writes, sent again: {dict(work.resent)}")
