"""The endpoints that a client calls itself: to register, to get tokens and to give them up."""

import time
from typing import Any

from verger.gateway.access.tokens import Token
from verger.gateway.inputs import read_object, read_text
from verger.gateway.oauth.clients import parse_metadata
from verger.gateway.oauth.discovery import GRANT_TYPES
from verger.gateway.oauth.errors import OAuthError
from verger.gateway.oauth.grants import Consent, TokenReply
from verger.gateway.oauth.metadata_documents import is_document_url
from verger.gateway.oauth.parameters import load_validation, parse_parameters, vault_named_by
from verger.gateway.route import Route
from verger.gateway.state import RequestContext
from verger.shared.access import Permission
from verger.shared.errors import Code, VergerError
from verger.shared.messages.base import Call, Ok, Request
from verger.shared.messages.vaults import ResolveVault

_FORM = {"type": "object", "contentMediaType": "application/x-www-form-urlencoded"}


class RegisterClient(Request[dict[str, Any]]):
    """Register an OAuth client (RFC 7591). It gets no secret, and no access until one consents."""

    permission = Permission.PUBLIC


class GetOAuthToken(Request[TokenReply]):
    """Trade a code or a refresh token for new tokens. Using either twice ends the grant."""

    permission = Permission.PUBLIC


class RevokeOAuthToken(Request[Ok]):
    """End the grant that an access or refresh token belongs to (RFC 7009)."""

    permission = Permission.PUBLIC


async def register(context: RequestContext, request: RegisterClient) -> dict[str, Any]:
    metadata = parse_metadata(await read_object(context.http))
    return {
        "client_id": await context.gateway.registrations.add(metadata),
        "client_id_issued_at": int(time.time()),
        "client_name": metadata.name,
        "redirect_uris": metadata.redirect_uris,
        "token_endpoint_auth_method": "none",
        "grant_types": GRANT_TYPES,
        "response_types": ["code"],
    }


async def get_token(context: RequestContext, request: GetOAuthToken) -> TokenReply:
    await load_validation()
    from verger.gateway.oauth.validation import check_token_request

    def is_known(client_id: str) -> bool:
        return is_document_url(client_id) or bool(context.gateway.registrations.find(client_id))

    grants, form = context.gateway.grants, parse_parameters(await read_text(context.http))
    # The scope stays what the person chose. Some clients repeat the wider one that they asked for.
    form.pop("scope", None)
    async with grants.lock:
        found = check_token_request(form, grants, is_known)
        assert found.grant
        asked = form.get("resource")
        if asked and vault_named_by(asked, context.server_url) != found.grant.resource_vault:
            raise OAuthError("invalid_target", "`resource` is not the vault that was granted.")
        if isinstance(found, Consent):
            return await grants.redeem(found)
        await _require_same_vault(context, found, found.grant.resource_vault)
        return await grants.refresh(found, form["refresh_token"])


async def _require_same_vault(context: RequestContext, token: Token, vault: str) -> None:
    """Refuse a grant whose address no longer leads to its vault, so that its client asks anew.

    The grant is kept, since the vault may be restored. While the indexer is down, it passes.
    """
    try:
        await context.gateway.bus.ask(ResolveVault(vault), Call(context.call.id, token.principal))
    except VergerError as error:
        if error.code is Code.FORBIDDEN:
            raise OAuthError(
                "invalid_grant", "This grant's vault was merged or deleted. Connect again."
            ) from error


async def revoke(context: RequestContext, request: RevokeOAuthToken) -> Ok:
    if not (secret := parse_parameters(await read_text(context.http)).get("token")):
        raise OAuthError("invalid_request", "`token` is missing. Send the token to revoke.")
    await context.gateway.grants.revoke(secret)
    return Ok(True)


ROUTES = (
    Route(
        "POST", "/oauth/register", RegisterClient, register, status=201, own_body={"type": "object"}
    ),
    Route("POST", "/oauth/token", GetOAuthToken, get_token, own_body=_FORM),
    Route("POST", "/oauth/revoke", RevokeOAuthToken, revoke, own_body=_FORM),
)
