import re

import pytest

from tests.gateway.callers import bare
from tests.support.server import in_process, make_settings

PROXY = {"X-Forwarded-Proto": "https", "X-Forwarded-Host": "tunnel.example"}


@pytest.mark.parametrize(
    ("public_url", "headers", "server"),
    [
        ("", PROXY, "https://tunnel.example"),
        ("http://127.0.0.1:7777", PROXY, "https://tunnel.example"),
        ("https://Notes.example:443/", PROXY, "https://notes.example"),
        ("", {"X-Forwarded-Host": 'x", scope="all'}, None),
        ("", {}, None),
    ],
)
async def test_a_401_leads_to_the_documents_for_the_address_as_typed(
    tmp_path, public_url, headers, server
):
    async with in_process(make_settings(tmp_path, public_url=public_url), ["gateway"]) as gateway:
        server = server or gateway.url
        for method, typed in (
            ("POST", "mcp"),
            ("POST", "mcp/"),
            ("POST", "mcp?a=1"),
            ("GET", "mcp"),
        ):
            path = f"/api/vaults/notes/{typed}"
            refusal = await bare(gateway, method, path, None, headers)
            refusal.refused(401, "unauthorized")
            link = re.search('resource_metadata="(.*?)"', refusal.headers["WWW-Authenticate"])[1]
            resource = await bare(gateway, "GET", link.removeprefix(server), None, headers)
            assert (resource["resource"], resource["authorization_servers"]) == (
                server + path,
                [server],
            )
        found = await bare(gateway, "GET", "/.well-known/oauth-authorization-server", None, headers)
        assert (found["issuer"], found["token_endpoint"]) == (server, f"{server}/oauth/token")
