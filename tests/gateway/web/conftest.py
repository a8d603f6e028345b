"""One Chromium serves every test here, so they and their fixtures share the session's loop."""

import shutil

import pytest
import pytest_asyncio
from playwright.async_api import async_playwright, expect

from tests.gateway.web.app import DESKTOP, NETWORK_CHANGED, NOTES, App
from tests.support.model import scripted_model
from tests.support.server import in_process, make_settings
from tests.support.waiting import PATIENCE

fixture = pytest_asyncio.fixture(loop_scope="session")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    try:
        return (yield)
    finally:
        if item.funcargs["visitor"].interrupted:
            raise ConnectionError(NETWORK_CHANGED)


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("chromium is not installed")
    expect.set_options(timeout=PATIENCE * 1000)
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=program)
        yield browser
        await browser.close()


@fixture
async def model():
    async with scripted_model() as model:
        yield model


@fixture
async def server(browser, tmp_path, model):
    async with in_process(make_settings(tmp_path, **model.settings())) as server:
        yield server


@fixture
async def vault(server):
    return await server.create_vault("harbour", NOTES)


@fixture
async def agent(vault):
    return await vault.as_role("agent", "scout")


@fixture
async def visitor(browser, server):
    """A page that is not signed in. A console error, or a native dialog, fails the test."""
    context = await browser.new_context(
        base_url=server.url, viewport=DESKTOP, reduced_motion="reduce"
    )
    context.set_default_timeout(PATIENCE * 1000)
    app = App(await context.new_page())
    yield app
    problems = list(app.problems)
    await context.close()
    assert app.interrupted or problems == []


@fixture
async def app(visitor, server):
    await visitor.sign_in(server.token)
    return visitor
