"""An OAuth client that takes each step by hand, so that a test can change any of them."""

from base64 import urlsafe_b64encode
from hashlib import sha256
from urllib.parse import parse_qsl, urlencode, urlsplit

from tests.gateway.callers import bare
from tests.support.client import Reply, Vault

REDIRECT = "https://chat.example/callback?from=verger"
VERIFIER = "v" * 43
CHALLENGE = urlsafe_b64encode(sha256(VERIFIER.encode()).digest()).decode().rstrip("=")


async def register(server, **metadata):
    metadata = {"client_name": "Harbour Chat", "redirect_uris": [REDIRECT]} | metadata
    return await bare(server, "POST", "/oauth/register", metadata)


class Flow:
    def __init__(self, vault, client_id):
        self.vault, self.server, self.client_id = vault, vault.server, client_id

    @classmethod
    async def start(cls, vault, **metadata):
        return cls(vault, (await register(vault.server, **metadata))["client_id"])

    def query(self, **changes):
        parameters = {
            "response_type": "code",
            "client_id": self.client_id,
            "redirect_uri": REDIRECT,
            "state": "a&b c",
            "code_challenge": CHALLENGE,
            "code_challenge_method": "S256",
            "resource": f"{self.vault.url}/mcp",
            "scope": "read propose",
        }
        return urlencode(parameters | changes)

    async def answer(self, answer="propose", token=None, headers=None, **changes):
        headers = headers or {"Authorization": f"Bearer {token or self.server.token}"}
        body = {"query": self.query(**changes), "answer": answer}
        return await bare(self.server, "POST", "/api/oauth/consent", body, headers)

    async def code(self, *answer, **changes):
        return returned(await self.answer(*answer, **changes))["code"]

    async def post(self, path, **form):
        form = {"client_id": self.client_id} | form
        async with self.server.http.post(self.server.url + path, data=form) as reply:
            return Reply(reply.status, reply.headers, await reply.read())

    async def redeem(self, code, **changes):
        form = {"code": code, "code_verifier": VERIFIER, "redirect_uri": REDIRECT} | changes
        return await self.post("/oauth/token", grant_type="authorization_code", **form)

    async def refresh(self, tokens, **more):
        form = {"grant_type": "refresh_token", "refresh_token": tokens["refresh_token"]}
        return await self.post("/oauth/token", **form | more)

    async def tokens(self, *answer, **changes):
        return await self.redeem(await self.code(*answer, **changes))

    def agent(self, tokens, vault=None):
        vault = vault or self.vault
        return Vault(self.server, vault.id, vault.root, tokens["access_token"])

    async def works(self, tokens):
        status = (await self.agent(tokens).tool("search", query="ada")).status
        assert status in (200, 401)
        return status == 200


def returned(reply):
    """The parameters that the browser would take back to the client."""
    return dict(parse_qsl(urlsplit(reply["redirect"]).query))


def oauth_error(reply):
    return reply.refused(400, "invalid")
