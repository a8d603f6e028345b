"""The web app in a browser page, and the vault that its tests start from."""

import re
from urllib.parse import urlencode

import pytest

NETWORK_CHANGED = "net::ERR_NETWORK_CHANGED"
"""Chromium drops its requests when any network interface changes, as when a container starts.

No flag turns that off, so a test runs again for this reason, and for no other.
"""
IN_BROWSER = [
    pytest.mark.browser,
    pytest.mark.asyncio(loop_scope="session"),
    pytest.mark.flaky(reruns=3, only_rerun=NETWORK_CHANGED),
]
NO_EVENTS = "EventSource = class { addEventListener() {} close() {} }"
DESKTOP = {"width": 1280, "height": 800}
PHONE = {"width": 390, "height": 780}


def note(type, body, more=""):
    return f"---\ntype: {type}\nupdated: 2020-01-01\nsource: test\n{more}---\n\n{body}\n"


JANE, TIDAL, FERRY = "people/jane-smith.md", "orgs/tidal-works.md", "projects/night-ferry.md"
NOTES = {
    JANE: note("person", "# Jane Smith\n\nRuns [[tidal-works]].\n\n## Log", "aliases: [JS]\n"),
    TIDAL: note("org", "# Tidal Works\n\nA boatyard near [[Old Pier]].\n\n## Log"),
    FERRY: note("project", "# Night Ferry\n\nLed by [[jane-smith]].", "status: paused\n"),
}


def _refusal_in(logged):
    """The status, or `net::`, of a failed request that Chromium has logged; else None."""
    # The service worker is fetched a while after the page loads, when a server may be stopping.
    if not re.search("Failed to load resource|when fetching the script", logged):
        return None
    status = re.search(r"\b[45]\d\d\b", logged)
    return status[0] if status else "net::"


class App:
    def __init__(self, page):
        self.page = page
        self.problems = []
        self.interrupted = False
        self._expected = set()
        self.dialog = page.get_by_role("dialog")
        self.toast = page.locator(".toast")
        page.on("console", self._on_console)
        page.on("pageerror", lambda error: self.problems.append(error.stack))
        page.on("dialog", self._on_native_dialog)
        page.context.on("requestfailed", self._on_failed_request)

    async def _on_failed_request(self, request):
        if request.failure == NETWORK_CHANGED:
            self.interrupted = True
            await self.page.close()

    def _on_console(self, message):
        refusal, url = _refusal_in(message.text), message.location.get("url", "")
        # A proposal may be decided while its preview is still being fetched.
        is_decided = refusal == "404" and re.search(r"/(note|render)\?path=inbox%2F", url)
        if message.type == "error" and not is_decided and refusal not in self._expected:
            self.problems.append(f"{message.text} at {url}")

    async def _on_native_dialog(self, dialog):
        self.problems.append(f"a native {dialog.type}: {dialog.message}")
        await dialog.dismiss()

    def expect_refusal(self, status):
        """Chromium itself logs each refused request, so a test that causes one says so."""
        self._expected.add(str(status))

    async def sign_in(self, token):
        assert (await self.page.request.post("/api/session", data={"token": token})).ok

    async def open(self, **route):
        await self.page.goto(f"/?{urlencode(route)}")

    def button(self, name, inside=None):
        return (inside or self.page).get_by_role("button", name=name, exact=True)

    def link(self, name, inside=None):
        return (inside or self.page).get_by_role("link", name=name)

    def heading(self, name):
        return self.page.get_by_role("heading", name=name, exact=True)

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    async def choose(self, menu, item):
        await self.page.get_by_role("button", name=menu).first.click()
        await self.page.get_by_role("menuitem", name=item).click()

    async def confirm(self, action):
        """Send the open modal's form, and wait until it is accepted."""
        form = await self.dialog.element_handle()
        await self.button(action, self.dialog).click()
        await form.wait_for_element_state("hidden")

    async def press(self, key):
        await self.page.keyboard.press(key)
