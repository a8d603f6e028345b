import re
import sys

import aiohttp
import pytest
from msgspec.structs import replace

from tests.gateway.callers import bare, following, holder, sign_in
from tests.support.server import in_process, make_settings
from verger.gateway.access import sessions


async def who(server, headers):
    return await bare(server, "GET", "/api/session", headers=headers)


@pytest.mark.parametrize(
    ("headers", "secure"), [({}, False), ({"X-Forwarded-Proto": "https"}, True)]
)
async def test_the_cookie_is_out_of_reach_of_scripts_and_other_sites(gateway, headers, secure):
    reply = await bare(gateway, "POST", "/api/session", {"token": f" {gateway.token}\n"}, headers)
    assert reply.json == {"name": "owner", "role": "owner", "vault": None}
    cookie = reply.headers["Set-Cookie"]
    assert {"HttpOnly", "SameSite=Strict"} <= set(cookie.split("; "))
    assert ("Secure" in cookie.split("; ")) is secure
    assert gateway.token not in cookie


async def test_a_session_outlives_a_restart_but_not_a_change_of_token(tmp_path):
    settings = make_settings(tmp_path)
    async with in_process(settings, ["gateway"]) as server:
        browser = await sign_in(server, token=server.token)
    async with in_process(settings, ["gateway"]) as server:
        assert (await who(server, browser))["role"] == "owner"
    async with in_process(
        replace(settings, token="another-token-of-the-owner"), ["gateway"]
    ) as server:
        assert (await who(server, browser))["role"] is None


async def test_two_servers_on_one_host_keep_their_sessions_apart(gateway, tmp_path):
    async with (
        in_process(make_settings(tmp_path / "other"), ["gateway"]) as other,
        aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True)) as browser,
    ):

        async def role(server, method="GET", body=None):
            async with browser.request(method, f"{server.url}/api/session", json=body) as reply:
                return (await reply.json()).get("role")

        for server in (gateway, other):
            await role(server, "POST", {"token": server.token})
        assert [await role(gateway), await role(other)] == ["owner", "owner"]
        await role(other, "DELETE")
        assert [await role(gateway), await role(other)] == ["owner", None]


async def test_signing_out_ends_that_session_and_its_stream_alone(gateway):
    leaving, staying = [await sign_in(gateway, token=gateway.token) for _ in range(2)]
    async with following(gateway, headers=leaving) as stream:
        assert (await bare(gateway, "DELETE", "/api/session", headers=leaving))["ok"]
        assert await stream.next() is None
    assert (await who(gateway, leaving))["role"] is None
    assert (await who(gateway, staying))["role"] == "owner"


async def test_a_session_has_its_token_s_role_and_ends_with_it(gateway):
    reader = await holder(gateway, "reader")
    browser = await sign_in(gateway, token=reader.token)
    (await bare(gateway, "GET", "/api/tokens", headers=browser)).refused(403, "forbidden")
    await gateway.send("DELETE", f"/api/tokens/{reader.token_id}")
    assert (await who(gateway, browser))["role"] is None


async def test_an_agent_cannot_sign_in(server, vault):
    agent = await holder(server, "agent", vault.id)
    (await bare(server, "POST", "/api/session", {"token": agent.token})).refused(403, "forbidden")
    (await agent.get("/api/session")).refused(403, "forbidden")


async def test_a_code_works_once(gateway):
    code = (await gateway.post("/api/session/link"))["code"]
    assert (await who(gateway, await sign_in(gateway, code=code)))["role"] == "owner"
    again = await bare(gateway, "POST", "/api/session", {"code": code})
    assert "verger open" in again.refused(401, "unauthorized")


async def test_codes_and_sessions_expire(gateway, monkeypatch):
    monkeypatch.setattr(sessions, "CODE_SECONDS", -1)
    monkeypatch.setattr(sessions, "SESSION_SECONDS", -1)
    code = (await gateway.post("/api/session/link"))["code"]
    (await bare(gateway, "POST", "/api/session", {"code": code})).refused(401, "unauthorized")
    assert (await who(gateway, await sign_in(gateway, token=gateway.token)))["role"] is None


async def test_too_many_sessions_end_the_oldest_of_that_token_only(gateway, monkeypatch):
    monkeypatch.setattr(sessions, "SESSIONS_PER_TOKEN", 2)
    reader = await holder(gateway, "reader")
    tokens = (gateway.token, reader.token, reader.token, reader.token)
    browsers = [await sign_in(gateway, token=token) for token in tokens]
    roles = [(await who(gateway, browser))["role"] for browser in browsers]
    assert roles == ["owner", None, "reader", "reader"]


@pytest.mark.parametrize(
    "elsewhere",
    [
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
async def test_a_page_on_another_site_cannot_use_start_or_end_a_session(gateway, elsewhere):
    browser = await sign_in(gateway, token=gateway.token)
    token = {"name": "new", "role": "owner"}
    (await bare(gateway, "POST", "/api/tokens", token, browser | elsewhere)).refused(
        403, "forbidden"
    )
    (await bare(gateway, "POST", "/api/session", {"token": gateway.token}, elsewhere)).refused(
        403, "forbidden"
    )
    (await bare(gateway, "DELETE", "/api/session", None, browser | elsewhere)).refused(
        403, "forbidden"
    )
    own = await bare(gateway, "POST", "/api/tokens", token, browser | {"Origin": gateway.url})
    assert own.status == 201


async def test_a_sign_in_link_is_printed_only_to_a_terminal(tmp_path, capsys, monkeypatch):
    async with in_process(make_settings(tmp_path), ["gateway"]):
        assert "#code=" not in "".join(capsys.readouterr())
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    async with in_process(make_settings(tmp_path), ["gateway"]) as server:
        code = re.search(rf"{server.url}/#code=(\S+)", capsys.readouterr().err)[1]
        assert (await who(server, await sign_in(server, code=code)))["role"] == "owner"
