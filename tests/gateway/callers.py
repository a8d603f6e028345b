"""Clients other than the owner's: another token, no token, a browser, an event stream."""

import itertools
import json
from contextlib import asynccontextmanager

from tests.support.client import Client, Reply

_numbers = itertools.count(1)


async def holder(server, role, vault=None):
    """A client with a new token, whose id it knows."""
    made = await server.post("/api/tokens", name=f"{role} {next(_numbers)}", role=role, vault=vault)
    client = Client(server.http, server.url, made["token"])
    client.token_id = made["id"]
    return client


async def bare(server, method, path, body=None, headers=None):
    """A request with no token."""
    async with server.http.request(method, server.url + path, json=body, headers=headers) as reply:
        return Reply(reply.status, reply.headers, await reply.read())


async def sign_in(server, **credential):
    """The header that a signed-in browser sends."""
    reply = await bare(server, "POST", "/api/session", credential)
    assert reply.status == 200, reply.body
    return {"Cookie": reply.headers["Set-Cookie"].partition(";")[0]}


class Stream:
    def __init__(self, response):
        self.response, self.last_id = response, None

    async def frame(self):
        """The next frame's fields, or None at the end. A comment is the field with no name."""
        text = (await self.response.content.readuntil(b"\n\n")).decode()
        fields = dict(line.split(": ", 1) for line in text.splitlines() if line)
        self.last_id = fields.get("id", self.last_id)
        return fields if text else None

    async def next(self, *types):
        """The next event, of one of the types if any is given, or None at the end."""
        while (fields := await self.frame()) is not None:
            if "data" in fields and (not types or fields["event"] in types):
                event = json.loads(fields["data"])
                assert event["type"] == fields["event"]
                return event
        return None


@asynccontextmanager
async def following(client, after=None, headers=None, **params):
    headers = headers or {"Authorization": f"Bearer {client.token}"}
    headers |= {"Last-Event-ID": after} if after else {}
    url = f"{client.url}/api/events"
    async with client.http.get(url, params=params, headers=headers) as response:
        assert response.status == 200, await response.text()
        yield Stream(response)
