"""Time the web app on a vault of the running server: `python -m benchmarks.browser VAULT`.

The server is at VERGER_URL, and VERGER_TOKEN signs in.
"""

import argparse
import os
import shutil
import statistics

from playwright.sync_api import Browser, Page, sync_playwright

_VISITS = 7

_NOTE_WHEN_READY = """new MutationObserver((_, observer) => {
  if (!document.querySelector(".row") || document.querySelector("main [aria-busy]")) return;
  observer.disconnect();
  requestAnimationFrame(() => setTimeout(() => (window.painted = performance.now())));
}).observe(document, { attributes: true, childList: true, subtree: true })"""

_FRAME_RATE = """async (canvas, gesture) => {
  const times = [];
  for (let frame = 0; frame < 150; frame++) {
    times.push(await new Promise(requestAnimationFrame));
    canvas.dispatchEvent(gesture === "zoom"
      ? new WheelEvent("wheel", { deltaY: frame % 60 < 30 ? -20 : 20, clientX: 700, clientY: 400 })
      : new KeyboardEvent("keydown", { key: frame % 10 < 5 ? "ArrowLeft" : "ArrowRight" }));
  }
  return (1000 * (times.length - 1)) / (times.at(-1) - times[0]);
}"""


def _signed_in(browser: Browser) -> Page:
    """A page with an empty cache."""
    url = os.environ.get("VERGER_URL", "http://127.0.0.1:7777")
    page = browser.new_page(base_url=url, viewport={"width": 1280, "height": 800})
    reply = page.request.post("/api/session", data={"token": os.environ.get("VERGER_TOKEN", "")})
    if not reply.ok:
        raise SystemExit("Set VERGER_TOKEN to a token of the server.")
    # A new profile starts its processes in the background, which is no cost of the app.
    page.wait_for_timeout(1000)
    return page


def _first_view(browser: Browser, vault: str, tab: str) -> list[float]:
    """Milliseconds until the whole view is painted, with an empty cache and then a full one."""
    with _signed_in(browser) as page:
        page.add_init_script(_NOTE_WHEN_READY)
        times = []
        for _ in range(2):
            page.goto(f"/?vault={vault}&tab={tab}")
            times.append(float(page.wait_for_function("() => window.painted").json_value()))
        return times


def _graph(browser: Browser, vault: str, scope: str) -> str:
    with _signed_in(browser) as page:
        page.goto(f"/?vault={vault}&tab=graph&scope={scope}")
        canvas = page.locator("canvas[aria-busy=false]")
        settled = canvas.evaluate("() => performance.now() / 1000")
        pan, zoom = (canvas.evaluate(_FRAME_RATE, gesture) for gesture in ("pan", "zoom"))
        label = canvas.get_attribute("aria-label")
    return f"{label}: settled at {settled:.1f} s; pan {pan:.0f} fps, zoom {zoom:.0f} fps"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vault")
    vault = parser.parse_args().vault
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for tab in ("home", "notes"):
            visits = [_first_view(browser, vault, tab) for _ in range(_VISITS)]
            for cache, times in zip(("empty", "full"), zip(*visits, strict=True), strict=True):
                median = statistics.median(times)
                print(f"{tab}, {cache} cache: median {median:.0f} ms, worst {max(times):.0f} ms")
        for scope in ("", "all"):
            print(_graph(browser, vault, scope))


if __name__ == "__main__":
    main()
