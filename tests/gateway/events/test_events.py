from contextlib import AsyncExitStack

import aiohttp

from tests.gateway.callers import following, holder
from tests.support.client import Client
from tests.support.nats import NatsServer
from tests.support.server import in_process, make_settings
from tests.support.waiting import eventually
from verger.gateway.events import feed, sse
from verger.shared import limits
from verger.shared.messages.events import FileWritten, VaultMounted


async def publish(server, path="a.md", vault="notes"):
    event = FileWritten(vault=vault, path=path, operation="save", actor="owner")
    await server.bus.publish(event)
    return event


async def are_open(server, streams):
    return b"verger_event_streams %d" % streams in (await server.get("/metrics")).body


async def test_events_come_in_order_and_once_each(gateway):
    async with following(gateway) as stream:
        first = await publish(gateway, "line\n\nevent: forged.md")
        await gateway.bus.publish(first)
        second = await publish(gateway)
        assert (await stream.next())["path"] == first.path
        assert (await stream.next())["id"] == second.id == stream.last_id


async def test_a_client_that_had_heard_nothing_still_catches_up(gateway):
    await publish(gateway, "before.md")
    async with following(gateway) as stream:
        await stream.frame()
    missed = [await publish(gateway) for _ in range(3)]
    async with following(gateway, after=stream.last_id) as stream:
        assert [(await stream.next())["id"] for _ in missed] == [event.id for event in missed]


async def test_a_gap_past_the_buffer_is_a_resync_from_which_a_client_can_resume(gateway):
    first = await publish(gateway)
    for _ in range(3):
        await publish(gateway, "x" * (feed.BUFFER_BYTES // 2))
    async with following(gateway, after=first.id) as stream:
        assert (await stream.next())["type"] == "resync"
    later = await publish(gateway)
    async with following(gateway, after=stream.last_id) as stream:
        assert (await stream.next())["id"] == later.id


async def test_a_shutdown_ends_streams_and_a_restart_is_a_resync(tmp_path):
    settings = make_settings(tmp_path)
    async with aiohttp.ClientSession() as http, AsyncExitStack() as stack:
        client = Client(http, settings.url, settings.token)
        async with in_process(settings, ["gateway"]):
            stream = await stack.enter_async_context(following(client))
        # A stream that had to be cut off would raise here, for want of its last chunk.
        assert await stream.next() is None
        async with in_process(settings, ["gateway"]), following(client, stream.last_id) as stream:
            assert (await stream.next())["type"] == "resync"


async def test_a_bus_that_comes_back_is_a_resync(tmp_path):
    with NatsServer(tmp_path / "nats") as nats:
        settings = make_settings(tmp_path, nats_url=nats.url)
        async with in_process(settings, ["gateway"]) as server, following(server) as stream:
            nats.kill()
            nats.start()
            assert (await stream.next())["type"] == "resync"


async def test_a_client_that_falls_behind_skips_ahead_with_a_resync(gateway):
    async with following(gateway) as stream:
        for _ in range(2 * feed.BUFFER_BYTES // (10 * limits.KB)):
            await publish(gateway, "x" * 10 * limits.KB)
        assert (await stream.next())["type"] == "resync"
        later = await publish(gateway)
        assert (await stream.next())["id"] == later.id


async def test_a_client_that_stops_reading_is_dropped(gateway, monkeypatch):
    async def dropped():
        await publish(gateway, "x" * limits.MB)
        return await are_open(gateway, 0)

    monkeypatch.setattr(sse, "STALLED_SECONDS", 0.05)
    async with following(gateway):
        assert not await dropped()
        await eventually(dropped)


async def test_a_quiet_stream_is_kept_alive(gateway, monkeypatch):
    monkeypatch.setattr(sse, "KEEP_ALIVE_SECONDS", 0.01)
    async with following(gateway) as stream:
        await stream.frame()
        assert list(await stream.frame()) == [""]
        event = await publish(gateway)
        assert (await stream.next())["id"] == event.id


async def test_streams_are_limited_and_a_closed_one_frees_its_place(gateway, monkeypatch):
    monkeypatch.setattr(limits, "EVENT_STREAMS", 2)
    async with following(gateway):
        async with following(gateway):
            (await gateway.get("/api/events")).refused(429, "limit_reached")
        await eventually(lambda: are_open(gateway, 1))
        async with following(gateway) as stream:
            assert "retry" in await stream.frame()


async def test_revoking_a_token_ends_its_streams_and_no_others(gateway):
    reader = await holder(gateway, "reader")
    async with following(reader) as revoked, following(gateway) as kept:
        await gateway.send("DELETE", f"/api/tokens/{reader.token_id}")
        assert await revoked.next() is None
        event = await publish(gateway)
        assert (await kept.next())["id"] == event.id


async def test_a_stream_holds_only_the_vault_asked_for_or_bound_to(server, vault):
    other = await server.create_vault("other")
    reader = await holder(server, "reader", vault.id)
    (await server.get("/api/events", vault="nowhere")).refused(404, "not_found")
    async with following(server, vault=vault.id) as asked, following(reader) as bound:
        await other.file("hidden")
        path = await vault.file("ada")
        for stream in (asked, bound):
            while (event := await stream.next())["type"] != "file.written":
                assert event["vault"] == vault.id
            assert (event["vault"], event["path"]) == (vault.id, path)


async def test_a_bound_reader_is_not_replayed_an_earlier_vault_of_the_same_id(server):
    start = await publish(server, vault="other")
    await publish(server, "secret.md", vault="notes")
    await server.create_vault("notes")
    await eventually(lambda: any(isinstance(event, VaultMounted) for event in server.events))
    async with following(await holder(server, "reader", "notes"), after=start.id) as stream:
        assert (await stream.next())["type"] == "resync"


async def test_a_stream_follows_its_vault_through_a_rename(server, vault):
    reader = await holder(server, "reader", vault.id)
    async with following(server, vault=vault.id) as asked, following(reader) as bound:
        assert (await server.post("/api/vaults/rename", **{"from": "notes", "to": "work"}))["ok"]
        for stream in (asked, bound):
            while (await stream.next("resync"))["vault"] != "work":
                pass
        path = await vault.file("ada")
        for stream in (asked, bound):
            event = await stream.next("file.written")
            assert (event["vault"], event["path"]) == ("work", path)


async def test_a_bound_stream_ends_with_its_vault_and_never_hears_its_successor(server, vault):
    async with following(await holder(server, "reader", vault.id)) as stream:
        assert (await server.post("/api/vaults/delete", id="notes", confirm=True))["ok"]
        await (await server.create_vault("notes")).file("secret")
        assert await stream.next("file.written") is None
