"""Bodies, queries and headers, good and bad."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from structlog.testing import capture_logs
from yarl import URL

from tests.support.server import in_process, make_settings
from verger.shared import limits
from verger.shared.errors import VergerError

BODY = b'{\r\n  "name": "Zo\xc3\xab",\r\n  "role": "reader"\r\n}\r\n'


@pytest.mark.parametrize("bom", [b"", b"\xef\xbb\xbf"])
async def test_a_body_is_read_as_people_save_and_send_it(gateway, bom):
    for media in ("application/x-www-form-urlencoded", "text/plain; charset=latin-1", ""):
        headers = {"Content-Type": media}
        reply = await gateway.send("POST", "/api/tokens", data=bom + BODY, headers=headers)
        assert (reply.status, reply["name"]) == (201, "Zoë")
        await gateway.send("DELETE", f"/api/tokens/{reply['id']}")
    for empty in (b"", b"\r\n"):
        assert (await gateway.send("POST", "/api/session/link", data=bom + empty))["code"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'{"name": "a",}', "not JSON"),
        (b"[]", "JSON object"),
        (b'{"name": "\\ud800", "role": "reader"}', "not JSON"),
        (BODY.decode().encode("utf-16"), "not UTF-8"),
        (b'{"role": "reader"}', "`name`"),
        (b'{"name": 5, "role": "reader"}', "$.name"),
        (b'{"name": "a", "role": "reader", "valut": "notes"}', "`valut`"),
        (b'{"name": %b}' % (b"[" * 32 + b"]" * 32), "deeper than 32"),
        (b"[" * 200_000, "deeper than 32"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_a_bad_body_is_refused_with_its_cause(gateway, data, cause):
    assert cause in (await gateway.send("POST", "/api/tokens", data=data)).refused(400, "invalid")
    assert (await gateway.get("/api/tokens")).json == []


@given(data=st.binary(max_size=40))
async def test_no_bytes_in_a_body_are_a_fault(gateway, data):
    (await gateway.send("POST", "/api/tokens", data=data)).refused(400, "invalid")


async def test_a_body_past_the_limit_is_refused_however_it_is_sent(gateway):
    async def chunks():
        for _ in range(limits.BODY_BYTES // limits.MB + 1):
            yield b" " * limits.MB

    declared = {"Content-Length": str(limits.BODY_BYTES + limits.MB)}
    for headers in ({}, declared):
        reply = await gateway.send("POST", "/api/tokens", data=chunks(), headers=headers)
        reply.refused(413, "too_large")


async def test_a_note_too_large_is_refused_and_the_old_one_stays(vault):
    path = await vault.file("ada")
    before = vault.snapshot()
    (await vault.save(path, "x" * (limits.NOTE_BYTES + 1))).refused(413, "too_large")
    assert vault.snapshot() == before


async def test_unknown_routes_and_methods_have_the_one_error_shape(gateway):
    (await gateway.get("/api/nothing")).refused(404, "not_found")
    reply = await gateway.send("PUT", "/api/tokens")
    reply.refused(405, "method_not_allowed")
    assert reply.headers["Allow"] == "GET, POST"


@pytest.mark.parametrize(
    ("method", "path", "body", "cause"),
    [
        ("POST", "/api/vaults/a/commit", {"vault": "b"}, "twice"),
        ("PATCH", "/api/vaults/a", {"id": "b"}, "twice"),
        ("PUT", "/api/vaults/a/note?path=x.md", {"path": "y.md", "content": ""}, "twice"),
        ("GET", "/api/vaults/a/search?q=x&q=y", None, "twice"),
        ("GET", "/api/vaults/a/search?q=x&limit=many", None, "limit"),
        ("GET", f"/api/vaults/a/search?q={'港' * (limits.QUERY_CHARS + 1)}", None, "<= 1000"),
        ("POST", "/api/vaults/a/refile?dryRun=true", {"path": "x.md"}, "JSON body"),
    ],
    ids=range(7),
)
async def test_an_unclear_request_never_reaches_a_service(gateway, method, path, body, cause):
    assert cause in (await gateway.send(method, path, body)).refused(400, "invalid")


async def test_a_query_in_another_encoding_is_refused_and_not_misread(gateway):
    url = URL(f"{gateway.url}/api/vaults/a/search?q=caf%E9", encoded=True)
    async with gateway.http.get(url, headers={"Authorization": f"Bearer {gateway.token}"}) as reply:
        assert (reply.status, "not UTF-8" in await reply.text()) == (400, True)


async def test_a_vault_id_cannot_reach_another_bus_subject(gateway):
    for id in ("a%20b", "*", "%3E", "a%0D%0APUB", "x" * 200):
        (await gateway.get(f"/api/vaults/{id}/index")).refused(404, "not_found")


@pytest.mark.parametrize("id", ["merge", "search", "a.b"])
async def test_a_vault_may_be_named_like_a_route(server, id):
    vault = await server.create_vault(id)
    path = await vault.file("ada")
    assert await vault.search("ada") == [path]
    assert (await server.send("PATCH", f"/api/vaults/{id}", {"displayName": "Mine"}))["id"] == id


async def test_etags_spare_a_download_and_stop_a_stale_save(vault):
    path = await vault.file("ada")
    for route, params in (("/index", {}), ("/note", {"path": path})):
        tag = (await vault.get(route, **params)).headers["ETag"]
        unchanged = await vault.get(route, {"If-None-Match": tag}, **params)
        assert (unchanged.status, unchanged.body, unchanged.headers["ETag"]) == (304, b"", tag)
    assert (await vault.save(path, "first", {"If-Match": tag})).status == 200
    (await vault.save(path, "second", {"If-Match": tag})).refused(412, "stale")
    assert (await vault.get("/note", {"If-None-Match": tag}, path=path))["content"] == "first"


async def test_an_idempotency_key_belongs_to_one_token(vault):
    key, note = {"Idempotency-Key": "k1"}, {"name": "ada", "type": "person"}
    first, again = [await vault.post("/notes", key, **note) for _ in range(2)]
    assert (again.status, again.json) == (201, first.json)
    token = (await vault.server.post("/api/tokens", name="second", role="owner"))["token"]
    (await vault.post("/notes", key | {"Authorization": f"Bearer {token}"}, **note)).refused(409)
    (await vault.post("/commit", {"Idempotency-Key": "k" * 256})).refused(400, "invalid")


async def test_a_plain_request_id_is_echoed_and_any_other_replaced(gateway):
    async def answered(id):
        return (await gateway.get("/nothing", {"X-Request-Id": id})).headers["X-Request-Id"]

    assert await answered("trace-1.a") == "trace-1.a"
    assert (await answered(json.dumps({"level": "error"}))).isalnum()


async def test_a_fault_is_a_500_whose_cause_is_only_in_the_log(gateway, monkeypatch):
    monkeypatch.setattr("verger.gateway.access.tokens.Tokens.issued", lambda self: 1 / 0)
    with capture_logs() as logs:
        reply = await gateway.get("/api/tokens")
    assert "division" not in reply.refused(500, "internal")
    assert isinstance(logs[0]["exc_info"], ZeroDivisionError)
    assert logs[0]["request_id"] == reply.headers["X-Request-Id"]


async def test_a_port_in_use_is_named(gateway, tmp_path):
    with pytest.raises(VergerError, match=f"port {gateway.settings.port}"):
        async with in_process(make_settings(tmp_path, port=gateway.settings.port), ["gateway"]):
            pass
