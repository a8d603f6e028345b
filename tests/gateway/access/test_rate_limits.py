import pytest

from tests.gateway.callers import bare
from tests.support.client import Client
from tests.support.server import in_process, make_settings
from verger.gateway.access import rate_limits
from verger.shared.errors import VergerError


def test_a_bucket_refills_at_its_rate_and_no_further_than_its_burst(monkeypatch):
    limit, now = rate_limits.RateLimit(burst=3, per_second=0.5), 0
    monkeypatch.setattr(rate_limits.time, "monotonic", lambda: now)
    assert [limit.use("a") for _ in range(5)] == [0, 0, 0, 2, 2]
    assert limit.use("b") == 0
    now = 2
    assert [limit.use("a"), limit.use("a")] == [0, 2]
    now = 1000
    assert [limit.use("a") for _ in range(4)] == [0, 0, 0, 2]


async def test_only_the_writes_of_the_agent_that_is_too_fast_are_refused(settings, monkeypatch):
    monkeypatch.setattr(rate_limits, "AGENT_WRITE_BURST", 2)
    monkeypatch.setattr(rate_limits, "AGENT_WRITES_PER_SECOND", 0.001)
    async with in_process(settings) as server:
        vault = await server.create_vault("notes", git=False)
        path, fast = await vault.file("ada"), await vault.as_role("agent", "fast")
        replies = [await fast.tool("append_log", note="ada", entry=f"call {n}") for n in range(3)]
        assert [reply.status for reply in replies] == [200, 200, 429]
        assert "'fast'" in replies[2].refused(429, "limit_reached")
        assert 0 < int(replies[2].headers["Retry-After"]) <= 1000
        arguments = {"command": "append_log", "note": "ada", "entry": "call 3"}
        params = {"name": "vault", "arguments": arguments}
        over_mcp = await fast.post("/mcp", jsonrpc="2.0", id=1, method="tools/call", params=params)
        assert "Try again in" in over_mcp["result"]["content"][0]["text"]
        assert vault.read(path).count("call ") == 2
        assert (await fast.tool("read", note="ada")).status == 200
        for other in (await vault.as_role("agent", "slow"), vault, vault, vault):
            assert (await other.tool("append_log", note="ada", entry="fine")).status == 200


@pytest.mark.parametrize("door", ["token", "code", "bearer"])
async def test_wrong_sign_ins_are_limited_and_a_valid_token_is_never_locked_out(gateway, door):
    async def attempt():
        if door == "bearer":
            return await Client(gateway.http, gateway.url, "wrong").get("/api/tokens")
        return await bare(gateway, "POST", "/api/session", {door: "wrong"})

    (await attempt()).refused(401, "unauthorized")
    for _ in range(500):
        if (last := await attempt()).status != 401:
            break
    last.refused(429, "limit_reached")
    assert int(last.headers["Retry-After"]) > 0
    assert (await gateway.get("/api/tokens")).status == 200
    assert (await bare(gateway, "POST", "/api/session", {"token": gateway.token})).status == 200
    (await bare(gateway, "GET", "/api/tokens")).refused(401, "unauthorized")


@pytest.mark.parametrize(
    "weak", ["1234", "password1234", "a" * 40, "1234" * 8, "   changeme      "]
)
async def test_a_weak_owner_token_is_refused_at_start(tmp_path, weak):
    with pytest.raises(VergerError, match="VERGER_TOKEN is too easy to guess"):
        async with in_process(make_settings(tmp_path, token=weak), ["gateway"]):
            pass
