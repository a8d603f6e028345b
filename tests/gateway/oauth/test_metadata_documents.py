"""Every address that is dialled here is a server that the test has started, on loopback."""

import asyncio
import ssl
import subprocess
from types import SimpleNamespace

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from tests.gateway.callers import bare
from tests.gateway.oauth.flow import REDIRECT, Flow, oauth_error
from verger.gateway.oauth import metadata_documents
from verger.gateway.oauth.metadata_documents import is_document_url, is_public


def test_only_a_public_ipv4_address_is_public():
    private = "127.0.0.1 10.0.0.1 172.16.0.1 192.168.1.1 169.254.0.1 100.64.0.1 0.0.0.0 224.0.0.1"
    private += " 255.255.255.255 ::1 ::ffff:127.0.0.1 fd00::1 64:ff9b::a00:1 2a00:1:2::3"
    assert [address for address in private.split() if is_public(address)] == []
    assert is_public("93.184.216.34")


def test_a_document_s_url_is_https_with_a_plain_host_and_path():
    assert is_document_url("https://chat.example/oauth/client.json?v=2")
    assert is_document_url("https://chat.example:8443/client")
    wrong = "http://a.example/c https://a.example https://a.example/ https://u@a.example/c"
    wrong += " https://a.example/c#f https://a.example/a/../c https://[::1]/c file:///c"
    assert [url for url in wrong.split() if is_document_url(url)] == []


@pytest.fixture
async def publisher(tmp_path, monkeypatch):
    """An HTTPS server of client documents, whose certificate is trusted."""

    async def document(request):
        asked.append(request.path)
        body = {"client_id": str(request.url), "client_name": "Chat", "redirect_uris": [REDIRECT]}
        if request.path == "/moved":
            raise web.HTTPFound("/client")
        changes = {"/other": {"client_id": "https://a.example/c"}, "/large": {"x": "x" * 20_000}}
        return web.json_response(body | changes.get(request.path, {}))

    key, certificate, asked = tmp_path / "key", tmp_path / "certificate", []
    command = ["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=localhost"]
    command += ["-addext", "subjectAltName=DNS:localhost,IP:127.0.0.1", "-keyout", key]
    subprocess.run([*command, "-out", certificate], check=True, capture_output=True)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(certificate, key)
    app = web.Application()
    app.router.add_get("/{name}", document)
    server = TestServer(app)
    await server.start_server(ssl=tls)
    yield SimpleNamespace(url=f"https://localhost:{server.port}", asked=asked)
    await server.close()


async def test_no_connection_is_made_to_a_private_address_however_it_is_spelled(flow):
    connections = []
    async with await asyncio.start_server(
        lambda *ends: connections.append(ends), "127.0.0.1"
    ) as trap:
        port = trap.sockets[0].getsockname()[1]
        for host in ("127.0.0.1", "localhost", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]"):
            reply = await Flow(flow.vault, f"https://{host}:{port}/client").answer()
            assert oauth_error(reply) == "invalid_client", host
    assert connections == []


async def test_a_public_document_describes_its_client(flow, publisher, monkeypatch):
    monkeypatch.setattr(metadata_documents, "is_public", lambda address: address == "127.0.0.1")
    server, client = flow.server, Flow(flow.vault, f"{publisher.url}/client")
    assert (await bare(server, "GET", f"/oauth/authorize?{client.query()}")).status == 200
    for path in ("/moved", "/other", "/large"):
        reply = await Flow(flow.vault, publisher.url + path).answer()
        assert oauth_error(reply) == "invalid_client", path
    # Neither the stranger's visit nor the redirect was followed to the good document.
    assert publisher.asked == ["/moved", "/other", "/large"]
    asked = await server.get("/api/oauth/consent", query=client.query())
    assert (asked["client"], asked["publisher"]) == ("Chat", "localhost")
    assert oauth_error(await client.answer(redirect_uri="https://a.example/")) == "invalid_request"
    assert await client.works(await client.refresh(await client.tokens()))
    monkeypatch.delenv("SSL_CERT_FILE")
    assert oauth_error(await client.answer()) == "invalid_client"
