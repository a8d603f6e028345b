import time

from tests.gateway.callers import bare
from tests.gateway.oauth.flow import Flow, oauth_error, register
from verger.gateway.oauth import clients


async def test_a_client_registers_as_public_with_safe_redirects_only(gateway):
    for uri in ("cursor://anysphere.cursor-mcp/oauth", "com.example:/back", "http://localhost:1/"):
        reply = await register(
            gateway, redirect_uris=[uri], token_endpoint_auth_method="client_secret_post"
        )
        assert (reply.status, reply["token_endpoint_auth_method"]) == (201, "none")
    for uri in (
        "javascript://%0aalert(1)",
        " JavaScript:/x/",
        "data:/text/html,x",
        "http://chat.example/back",
        "http://localhost.example/back",
        "https://chat.example/back#part",
        "https://chat.example@elsewhere.example/",
        "https://elsewhere.example\\.chat.example/",
        "https:/back",
        "https://[/",
        "/back",
    ):
        assert (
            oauth_error(await register(gateway, redirect_uris=[uri])) == "invalid_redirect_uri"
        ), uri
    for metadata in ({"redirect_uris": []}, {"client_name": "x" * 201}, {"redirect_uris": "a"}):
        assert oauth_error(await register(gateway, **metadata)) == "invalid_client_metadata"


async def test_registrations_are_bounded_and_expire_unless_they_are_in_use(flow, monkeypatch):
    async def known(*flows):
        pages = [await bare(flow.server, "GET", f"/oauth/authorize?{f.query()}") for f in flows]
        return [page.status == 200 for page in pages]

    monkeypatch.setattr(clients, "MOST_REGISTRATIONS", 3)
    await flow.tokens()
    unused, now = [await Flow.start(flow.vault) for _ in range(3)], time.time
    assert await known(flow, *unused) == [True, False, True, True]
    monkeypatch.setattr(time, "time", lambda: now() + clients.UNUSED_SECONDS + 1)
    assert await known(flow, *unused) == [True, False, False, False]
