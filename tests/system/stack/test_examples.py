"""The reverse proxy and the systemd unit in deploy/."""

import os
import shutil
import ssl
import subprocess
import sys
from contextlib import asynccontextmanager
from pathlib import Path
from random import Random

import aiohttp
import pytest

from tests.support.server import Server
from tests.support.stack import CHECKOUT
from tests.support.waiting import eventually, free_port
from tests.triage.sync.clones import Clone


def program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


@asynccontextmanager
async def behind_caddy(server, folder):
    """The same server over HTTPS, with a certificate from Caddy's own authority."""
    address = f"127.0.0.1:{free_port()}"
    options = "admin off\nskip_install_trust\nauto_https disable_redirects\ndefault_bind 127.0.0.1"
    (folder / "Caddyfile").write_text(f"{{\n{options}\n}}\nimport {CHECKOUT}/deploy/Caddyfile\n")
    env = {
        "VERGER_DOMAIN": address,
        "VERGER_PORT": str(server.settings.port),
        "XDG_DATA_HOME": str(folder),
        "XDG_CONFIG_HOME": str(folder),
    }
    authority = folder / "caddy/pki/authorities/local/root.crt"
    with subprocess.Popen([program("caddy"), "run"], cwd=folder, env=os.environ | env) as caddy:
        try:
            await eventually(authority.with_name("intermediate.crt").exists)
            connector = aiohttp.TCPConnector(ssl=ssl.create_default_context(cafile=authority))
            async with aiohttp.ClientSession(connector=connector) as http:
                proxied = Server(http, server.settings)
                proxied.url, proxied.authority = f"https://{address}", authority
                await eventually(proxied.is_ready)
                yield proxied
        finally:
            caddy.kill()


async def test_the_proxy_passes_each_event_at_once_and_the_cookie_is_secure(server, tmp_path):
    async with behind_caddy(server, tmp_path) as proxied:
        signed_in = await proxied.post("/api/session", token=proxied.token)
        assert "Secure" in signed_in.headers["Set-Cookie"]

        headers = {"Authorization": f"Bearer {proxied.token}"}
        async with proxied.http.get(f"{proxied.url}/api/events", headers=headers) as stream:
            await proxied.create_vault("notes")
            assert await stream.content.readuntil(b"event: vault.mounted\n")


async def test_git_clones_and_pushes_through_the_proxy(server, tmp_path, monkeypatch):
    async with behind_caddy(server, tmp_path) as proxied:
        vault = await proxied.create_vault("notes", {"a.md": "One.\n"})
        monkeypatch.setenv("GIT_SSL_CAINFO", str(proxied.authority))
        laptop = await Clone.of(vault, tmp_path / "laptop")
        # Past git's buffer of 1 MB, a push is sent in chunks.
        await laptop.push({"a.md": "Two.\n", "scan.pdf": Random(0).randbytes(3_000_000)})
        assert vault.read("a.md") == "Two.\n"
        assert laptop.snapshot() == vault.snapshot()


def test_systemd_accepts_the_unit(tmp_path):
    unit = (CHECKOUT / "deploy/verger.service").read_text()
    installed = unit.replace("/opt/verger/bin", str(Path(sys.executable).parent))
    (tmp_path / "verger.service").write_text(installed)
    command = [program("systemd-analyze"), "verify", tmp_path / "verger.service"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, "verger" in done.stderr) == (0, False), done.stderr
