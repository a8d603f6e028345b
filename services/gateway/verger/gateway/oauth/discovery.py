"""The documents by which a client finds the OAuth endpoints (RFC 9728 and RFC 8414)."""

from typing import Any
from urllib.parse import quote

from aiohttp import web

from verger.gateway.addresses import server_url
from verger.gateway.route import Route, V
from verger.gateway.state import RequestContext
from verger.shared.access import Permission
from verger.shared.messages.base import Request, VaultRequest
from verger.shared.settings import Settings

SCOPES = ("read", "propose")
GRANT_TYPES = ("authorization_code", "refresh_token")

_RESOURCE = "/.well-known/oauth-protected-resource"


class DescribeResource(VaultRequest[dict[str, Any]]):
    """Name the OAuth server for a vault's MCP address. It does not tell if the vault exists."""

    permission = Permission.PUBLIC


class DescribeOAuthServer(Request[dict[str, Any]]):
    """Name the OAuth endpoints, and what they support."""

    permission = Permission.PUBLIC


def bearer_challenge(settings: Settings, http: web.Request) -> str:
    """Make the `WWW-Authenticate` value that sends an MCP client to the documents."""
    metadata = server_url(settings, http) + _RESOURCE + quote(http.raw_path, safe="/?&=%+")
    error = 'error="invalid_token", ' if "Authorization" in http.headers else ""
    return f'Bearer {error}resource_metadata="{metadata}", scope="{" ".join(SCOPES)}"'


async def describe_resource(context: RequestContext, request: DescribeResource) -> dict[str, Any]:
    return {
        # Clients compare it with the address as it was typed, a trailing slash or query included.
        "resource": context.server_url + context.http.raw_path.removeprefix(_RESOURCE),
        "resource_name": f"Verger: {request.vault}",
        "authorization_servers": [context.server_url],
        "scopes_supported": SCOPES,
        "bearer_methods_supported": ["header"],
    }


async def describe_server(context: RequestContext, request: DescribeOAuthServer) -> dict[str, Any]:
    server = context.server_url
    return {
        "issuer": server,
        "authorization_endpoint": f"{server}/oauth/authorize",
        "token_endpoint": f"{server}/oauth/token",
        "registration_endpoint": f"{server}/oauth/register",
        "revocation_endpoint": f"{server}/oauth/revoke",
        "scopes_supported": SCOPES,
        "response_types_supported": ["code"],
        "response_modes_supported": ["query"],
        "grant_types_supported": GRANT_TYPES,
        "code_challenge_methods_supported": ["S256"],
        "token_endpoint_auth_methods_supported": ["none"],
        "revocation_endpoint_auth_methods_supported": ["none"],
        "authorization_response_iss_parameter_supported": True,
        "client_id_metadata_document_supported": True,
    }


ROUTES = (
    Route("GET", f"{_RESOURCE}{V}/mcp", DescribeResource, describe_resource, loose_url=True),
    Route("GET", "/.well-known/oauth-authorization-server", DescribeOAuthServer, describe_server),
)
