import os
import random

import aiohttp
import pytest

from tests.gateway.callers import bare
from verger.shared import limits
from verger.shared.messages.uploads import PART_BYTES


async def test_the_page_allows_only_its_own_files(gateway):
    page = await bare(gateway, "GET", "/?tab=vaults")
    assert (page.status, page.headers["Content-Type"]) == (200, "text/html; charset=utf-8")
    rules = [rule.split() for rule in page.headers["Content-Security-Policy"].split(";")]
    assert ["default-src", "'none'"] in rules
    assert {source for rule in rules for source in rule[1:]} == {"'self'", "'none'"}


async def test_a_browser_asks_again_for_each_file_and_gets_it_only_if_changed(gateway):
    first = await bare(gateway, "GET", "/app/index.html")
    assert "no-cache" in first.headers["Cache-Control"]
    for tag, status in ((first.headers["ETag"], 304), ('"older"', 200)):
        reply = await bare(gateway, "GET", "/app/index.html", headers={"If-None-Match": tag})
        assert reply.status == status


async def test_only_the_web_folder_is_served(gateway):
    for path in ("/app/..%2Fservice.py", "/app/missing.js", "/app/%00"):
        (await bare(gateway, "GET", path)).refused(404, "not_found")


async def test_an_attachment_comes_byte_for_byte_and_cannot_run(server):
    files = {
        "dock ö.PNG": ("image/png", "inline", bytes(range(256))),
        "map.svg": ("image/svg+xml", "inline", b"<svg><script>alert(1)</script></svg>"),
        "page.html": ("application/octet-stream", "attachment", b"<script>alert(1)</script>"),
        'a";b.js': ("application/octet-stream", "attachment", b"alert(1)"),
    }
    vault = await server.create_vault("media", {path: file[2] for path, file in files.items()})
    for path, (media, disposition, data) in files.items():
        reply = await vault.get("/attachment", path=path)
        assert (reply.body, reply.headers["Content-Type"]) == (data, media)
        assert reply.headers["Content-Disposition"].split("; ")[0] == disposition
        assert reply.headers["Content-Disposition"].count(";") == 1
        assert reply.headers["Content-Security-Policy"].endswith("; sandbox")
        assert reply.headers["X-Content-Type-Options"] == "nosniff"


async def test_a_download_honours_range_and_its_conditions(vault):
    data = random.Random(1).randbytes(3 * PART_BYTES + 5)
    vault.write("film.mp4", data)
    size, tag = len(data), (await vault.get("/attachment", path="film.mp4")).headers["ETag"]

    async def get(**headers):
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        return await vault.get("/attachment", named, path="film.mp4")

    ranges = {"0-0": (0, 0), "7-": (7, size - 1), "-3": (size - 3, size - 1)}
    ranges |= {f"5-{size * 2}": (5, size - 1), f"1-{PART_BYTES + 1}": (1, PART_BYTES + 1)}
    for asked, (first, last) in ranges.items():
        reply = await get(Range=f"bytes={asked}", If_Range=tag)
        assert (reply.status, reply.body) == (206, data[first : last + 1])
        assert reply.headers["Content-Range"] == f"bytes {first}-{last}/{size}"
    beyond = await get(Range=f"bytes={size}-")
    assert (beyond.status, beyond.headers["Content-Range"]) == (416, f"bytes */{size}")
    for ignored in ({"Range": "pages=1"}, {"Range": "bytes=0-1", "If_Range": '"older"'}):
        assert ((reply := await get(**ignored)).status, reply.body) == (200, data)

    assert (await get(If_None_Match=tag)).status == 304
    vault.write("film.mp4", b"")
    assert ((reply := await get(If_None_Match=tag)).status, reply.body) == (200, b"")


async def test_a_download_breaks_off_rather_than_mix_two_versions(vault):
    vault.write("film.mp4", b"")
    os.truncate(vault.root / "film.mp4", 200 * limits.MB)
    headers = {"Authorization": f"Bearer {vault.token}"}
    async with vault.http.get(f"{vault.url}/attachment?path=film.mp4", headers=headers) as reply:
        assert reply.content_length == 200 * limits.MB
        os.truncate(vault.root / "film.mp4", 201 * limits.MB)
        with pytest.raises(aiohttp.ClientPayloadError):
            await reply.read()
