"""Tokens and sessions as 0.1.0 stored them."""

import json

import pytest

from tests.gateway.callers import bare
from tests.support.client import Client, write_files
from tests.support.server import in_process
from verger.gateway.access.tokens import digest

ALICE = {"name": "alice", "created": "2027-01-04T09:00:00.000+00:00"}
TWINS = [
    ALICE | {"id": "a1", "role": "owner", "hash": digest("one")},
    ALICE | {"id": "a2", "role": "reader", "hash": digest("two"), "vault": "v", "vaultUid": "u"},
]
SESSIONS = {digest("cookie"): {"tokenHash": digest("two"), "expires": 2**33}}
FILES = {
    "tokens.json": json.dumps({"version": 1, "tokens": TWINS}),
    "sessions.json": json.dumps({"version": 1, "sessions": SESSIONS}),
}


@pytest.mark.parametrize("left_by_a_crash", [[], ["sessions.json"], list(FILES)])
async def test_old_tokens_and_sessions_keep_working(settings, left_by_a_crash):
    folder = settings.state("gateway")
    for files in (FILES, left_by_a_crash):
        write_files(folder, {name: FILES[name] for name in files})
        async with in_process(settings, ["gateway"]) as server:
            listed = await Client(server.http, server.url, "one").get("/api/tokens")
            assert [(each["id"], each["vault"]) for each in listed.json] == [
                ("a1", None),
                ("a2", "v"),
            ]
            cookie = {"Cookie": f"verger_session_{settings.port}=cookie"}
            assert (await bare(server, "GET", "/api/session", None, cookie))["role"] == "reader"
        assert not list(folder.glob("*.json"))
