"""A walk of the whole route table, for each kind of caller."""

import re

import pytest

from tests.gateway.callers import bare, holder
from tests.support.client import Client
from verger.gateway.route import V
from verger.gateway.routes import ROUTES
from verger.shared.access import Role

PUBLIC = {
    "GET /",
    "GET /app/{file:.+}",
    "GET /healthz",
    "GET /readyz",
    "GET /api/openapi.json",
    "GET /api/session",
    "POST /api/session",
    "DELETE /api/session",
    f"GET /.well-known/oauth-protected-resource{V}/mcp",
    "GET /.well-known/oauth-authorization-server",
    "GET /oauth/authorize",
    "POST /oauth/register",
    "POST /oauth/token",
    "POST /oauth/revoke",
}
AGENT = {f"POST {V}/tool", f"POST {V}/mcp", f"GET {V}/prompt"}
READER = {f"GET /{path}" for path in ("metrics", "api/events", "api/vaults")} | {
    f"GET {route.path}" for route in ROUTES if route.method == "GET" and route.path.startswith(V)
}
READER |= {f"POST {V}/git/git-upload-pack", f"POST {V}/render"}
GUARDED = {f"{route.method} {route.path}": route for route in ROUTES}
GUARDED = {name: route for name, route in GUARDED.items() if name not in PUBLIC}
OWNER_ONLY_IN_A_VAULT = {f"POST {V}/{path}" for path in ("ledger/prune", "privacy", "schema/fit")}
EDITOR = READER | {name for name in GUARDED if V in name} - OWNER_ONLY_IN_A_VAULT
EDITOR |= {
    f"GET /api/{path}" for path in ("runs", "runs/{run}", "runs/{run}/file", "agents", "model")
}
EDITOR |= {"POST /api/runs/{run}/retry", "POST /api/session/link"}
EDITOR |= {"GET /api/oauth/consent", "POST /api/oauth/consent"}
ALLOWED = {Role.AGENT: AGENT, Role.READER: READER, Role.EDITOR: EDITOR, Role.OWNER: set(GUARDED)}

REQUIRED = {"path": "people/ada.md", "id": 1, "upTo": 1, "service": "git-upload-pack"}


def address(route, vault):
    return re.sub(r"{.*?}", vault, route.path)


async def test_every_route_but_the_public_ones_needs_a_token(gateway):
    stranger = Client(gateway.http, gateway.url, "vgr_not-a-token-of-this-server")
    for route in GUARDED.values():
        (await bare(gateway, route.method, address(route, "notes"))).refused(401, "unauthorized")
        (await stranger.send(route.method, address(route, "notes"))).refused(401, "unauthorized")
    for name in PUBLIC:
        method, path = name.replace("{file:.+}", "index.html").replace("{vault}", "a").split()
        assert (await bare(gateway, method, path)).status in (200, 400, 503), name


@pytest.mark.parametrize("role", Role)
async def test_a_role_is_let_in_on_its_own_routes_and_no_other(server, vault, role):
    client = await holder(server, role, None if role == "owner" else vault.id)
    wrong = {}
    for name, route in GUARDED.items():
        # The stray parameter is refused next after the role, so that no request has an effect.
        reply = await client.send(route.method, address(route, vault.id), params={"stray": "1"})
        if reply.status != (400 if name in ALLOWED[role] else 403):
            wrong[name] = reply.status
    assert not wrong


@pytest.mark.parametrize("role", sorted(set(Role) - {Role.OWNER}))
@pytest.mark.parametrize("other", ["other", "no-such-vault"])
async def test_a_bound_token_is_refused_in_any_other_vault(server, vault, role, other):
    await server.create_vault("other")
    client = await holder(server, role, vault.id)
    served = {}
    for route in (GUARDED[name] for name in ALLOWED[role] if V in name):
        fields = route.request.__struct_encode_fields__
        needed = fields[: len(fields) - len(route.request.__struct_defaults__)]
        given = {field: REQUIRED.get(field, "ada") for field in needed if field != "vault"}
        query = {
            key: given.pop(key)
            for key in list(given)
            if route.method == "GET" or key in route.query
        }
        body = {"command": "search", "query": "ada"} if route.own_body else given
        reply = await client.send(route.method, address(route, other), body or None, params=query)
        if reply.status != 403 or b"another vault" not in reply.body:
            served[route.path] = reply.body
    assert not served


async def test_a_bound_reader_sees_only_its_vault(server, vault):
    await server.create_vault("private")
    reader = await holder(server, "reader", vault.id)
    assert [each["id"] for each in (await reader.get("/api/vaults")).json] == ["notes"]
    (await reader.get("/api/events", vault="private")).refused(403, "forbidden")
    assert b'"private"' in (await server.get("/metrics")).body
    metrics = (await reader.get("/metrics")).body.decode()
    samples = [line for line in metrics.splitlines() if not line.startswith("#")]
    assert samples
    assert all('vault="notes"' in line for line in samples)


async def test_neither_query_nor_body_leads_a_token_into_another_vault(server, vault):
    other = await server.create_vault("other")
    before = other.snapshot()
    agent = await vault.as_role("agent")
    reply = await agent.tool("propose", name="ada", type="person", content="Hi.", vault="other")
    assert (vault.root / reply["path"]).exists()
    assert other.snapshot() == before
    reader = await vault.as_role("reader")
    (await reader.get("/index", vault="other")).refused(400, "invalid")
