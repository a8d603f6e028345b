"""The routes that set up an MCP client."""

from verger.gateway.access.token_routes import privacy_notice
from verger.gateway.access.tokens import Token, digest, new_secret
from verger.gateway.addresses import configured_url
from verger.gateway.route import Route
from verger.gateway.state import RequestContext
from verger.shared.access import Role
from verger.shared.client_setup import CLIENTS, Connection, client_id
from verger.shared.errors import Code, VergerError
from verger.shared.ids import vault_id
from verger.shared.messages.tokens import ClientInfo, ConnectClient, ListClients, Setup, Step
from verger.shared.messages.vaults import ResolveVault

_NOT_REACHABLE = (
    "{name} connects from the internet, so it cannot use {server}. First give Verger a public "
    "HTTPS address with a proxy or a tunnel, as docs/remote.md shows, and set `VERGER_PUBLIC_URL`."
)


async def list_clients(context: RequestContext, request: ListClients) -> list[ClientInfo]:
    return [ClientInfo(id, client.name, client.oauth) for id, client in CLIENTS.items()]


async def connect(context: RequestContext, request: ConnectClient) -> Setup:
    id = client_id(request.client)
    if id is None:
        raise VergerError(
            Code.INVALID,
            f"There is no setup for {request.client!r}. Choose {', '.join(CLIENTS)}. "
            "For another client, run `verger token create NAME`.",
        )
    client, vault = CLIENTS[id], await context.ask(ResolveVault(vault_id(request.vault)))
    server = configured_url(context.gateway.settings) or request.server or context.server_url
    secret = "" if client.oauth else new_secret()
    connection = Connection(server, vault.id, secret, request.command)
    setup = Setup(
        id, connection.url, client.steps(connection), await privacy_notice(context, vault.id)
    )
    if client.oauth:
        if not _is_public_https(server):
            setup.steps.insert(0, Step(_NOT_REACHABLE.format(name=client.name, server=server)))
        return setup

    async def add_token() -> Setup:
        token = Token(id, Role.AGENT, digest(secret), (vault,))
        token = await context.gateway.tokens.add(token, rename=True)
        setup.name, setup.id, setup.token = token.name, token.id, secret
        return setup

    return await context.gateway.idempotency.once(context.call.key, request, add_token)


def _is_public_https(server: str) -> bool:
    scheme, _, rest = server.partition("://")
    host = rest.partition("/")[0].rsplit(":", 1)[0]
    is_name = "." in host and not host.replace(".", "").isdigit()
    return scheme == "https" and is_name


ROUTES = (
    Route("GET", "/api/connect", ListClients, list_clients),
    Route("POST", "/api/connect", ConnectClient, connect),
)
