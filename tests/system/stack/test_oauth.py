"""The official SDK's OAuth client, a person in Chromium, and Caddy in front of a real server."""

import asyncio
import ssl

import httpx2
import pytest
from mcp import Client
from mcp.client.oauth import BrowserAuth
from mcp.client.streamable_http import streamable_http_client
from playwright.async_api import async_playwright, expect

from tests.support.server import make_env, served
from tests.support.stack import COMPOSE, composed
from tests.support.waiting import PATIENCE
from tests.system.stack.test_examples import behind_caddy, program

pytestmark = pytest.mark.browser

NOTES = {"people/ada.md": "Ada runs the night ferry.\n", "Journal/monday.md": "Slept badly.\n"}


@pytest.fixture(params=["serve", pytest.param("compose", marks=COMPOSE)])
async def server(request, tmp_path):
    start = composed(tmp_path) if request.param == "compose" else served(make_env(tmp_path))
    async with start as server:
        yield server


@pytest.fixture
async def page():
    expect.set_options(timeout=PATIENCE * 1000)
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=program("chromium"))
        # The certificate is from Caddy's own authority.
        yield await browser.new_page(ignore_https_errors=True)
        await browser.close()


async def test_a_client_connects_recalls_proposes_refreshes_and_is_revoked(server, page, tmp_path):
    async def consent(url):
        await page.goto(url)
        # The second time, the browser is still signed in.
        first = len(visits) == 1
        for token in (reader.token, editor.token) if first else ():
            await page.get_by_label("Token").fill(token)
            await page.get_by_role("button", name="Sign in").click()
            await expect(
                page.get_by_text("cannot give access" if token == reader.token else "Returns to")
            ).to_be_visible()
        await expect(page.get_by_role("heading")).to_have_text("Connect Harbour <b>Chat</b>?")
        for shown in ("notes", "http://127.0.0.1:", "Hidden from agents: Journal"):
            await expect(page.locator("form")).to_contain_text(shown)
        await page.get_by_label("Read and propose" if first else "Read only").check()
        await page.get_by_role("button", name="Allow").click()
        await page.wait_for_url("http://127.0.0.1:*/**")

    async def open_url(url):
        visits.append(asyncio.create_task(consent(url)))

    def http_client(**options):
        trust = ssl.create_default_context(cafile=proxied.authority)
        return httpx2.AsyncClient(verify=trust, trust_env=False, **options)

    async def grants():
        return [each for each in (await server.get("/api/tokens")).json if "client" in each]

    vault, visits = await server.create_vault("notes", NOTES), []
    reader, editor = await vault.as_role("reader"), await vault.as_role("editor", "alice")
    proposal = {"command": "propose", "name": "bo", "type": "person", "content": "Mends the ramp."}
    async with behind_caddy(server, tmp_path) as proxied:
        url = f"{proxied.url}/api/vaults/notes/mcp"
        auth = BrowserAuth(
            "Harbour <b>Chat</b>", http_client_factory=http_client, open_url=open_url
        )
        async with (
            http_client(auth=auth) as http,
            Client(streamable_http_client(url, http_client=http)) as client,
        ):
            recalled = await client.call_tool("recall", {"query": "who runs the night ferry"})
            assert "Ada runs the night ferry." in recalled.content[0].text
            assert not (await client.call_tool("vault", proposal)).is_error
            (grant,) = await grants()
            assert (await vault.get("/activity"))["entries"][0]["actor"] == grant["name"]
            assert grant["grantedBy"] == "alice"

            before = await auth.for_server(url).get_tokens()
            after = await auth.for_server(url).refresh()
            assert after.refresh_token != before.refresh_token
            found = await client.call_tool("search", {"query": "ada"})
            assert len(visits) == 1

            # Revoked, the client has to ask again, and this time is given less.
            assert (await server.send("DELETE", f"/api/tokens/{grant['id']}"))["ok"]
            refused = await client.call_tool("vault", proposal | {"name": "cy"})
            assert "read-only" in refused.content[0].text
            assert [each["scope"] for each in await grants()] == ["read"]
        await asyncio.gather(*visits)
        await page.goto(found.structured_content["results"][0]["url"])
        await expect(page.get_by_text("Ada runs the night ferry.").last).to_be_visible()
