from tests.gateway.callers import bare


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
