"""The routes that make, list and revoke tokens."""

from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from msgspec.structs import asdict

from verger.gateway.access.token_names import checked_name
from verger.gateway.access.tokens import Token, Tokens, digest, new_secret
from verger.gateway.route import Route
from verger.gateway.state import RequestContext
from verger.shared import clock
from verger.shared.access import SERVER, Principal, Role
from verger.shared.client_setup import Connection
from verger.shared.errors import Code, VergerError
from verger.shared.ids import vault_id
from verger.shared.messages.base import Call, Ok
from verger.shared.messages.tokens import CreateToken, ListTokens, NewToken, RevokeToken, TokenInfo
from verger.shared.messages.vault_settings import GetPrivacy
from verger.shared.messages.vaults import ListVaults, ResolveVault, VaultIdentity


async def create_token(context: RequestContext, request: CreateToken) -> NewToken:
    name, expires = checked_name(request.name, request.role), _expiry(request.expires)
    vaults, secret = await _vaults(context, request), new_secret()
    token = Token(name, request.role, digest(secret), vaults, expires)
    tokens = context.gateway.tokens
    made = NewToken(**asdict(_info(tokens, token)), token=secret)
    if token.role is Role.AGENT and token.vault:
        connection = Connection(context.server_url, token.vault, secret)
        made.mcp_url, made.claude_code = connection.url, connection.claude_code_command
        made.privacy = await privacy_notice(context, token.vault)

    async def add() -> NewToken:
        await tokens.add(token)
        return made

    return await context.gateway.idempotency.once(context.call.key, request, add)


async def list_tokens(context: RequestContext, request: ListTokens) -> list[TokenInfo]:
    tokens = context.gateway.tokens
    issued = sorted(tokens.issued(), key=lambda token: token.created)
    ids = await _current_ids(context, {it.uid for token in issued for it in token.vaults or ()})

    def renamed(token: Token) -> Token:
        vaults = (VaultIdentity(ids.get(it.uid, it.id), it.uid) for it in token.vaults or ())
        return replace(token, vaults=tuple(vaults) or None)

    return [_info(tokens, renamed(token)) for token in issued]


async def revoke_token(context: RequestContext, request: RevokeToken) -> Ok:
    gateway, id = context.gateway, request.id

    async def revoke() -> Ok:
        if all(token.id != id for token in gateway.tokens.issued()):
            raise VergerError(
                Code.NOT_FOUND, f"No token has the id {id!r}. `verger token list` shows them."
            )
        await gateway.tokens.revoke(id)
        gateway.streams.recheck()
        return Ok(True)

    return await gateway.idempotency.once(context.call.key, request, revoke)


async def privacy_notice(context: RequestContext, vault: str) -> str:
    """Say what a vault hides from agents, to whoever is about to let one in."""
    try:
        return (await context.ask(GetPrivacy(vault))).summary
    except VergerError as error:
        # A token can be made for a vault that is not ready.
        return f"`verger vault privacy` cannot list what is hidden from agents now. {error.message}"


async def _current_ids(context: RequestContext, uids: set[str]) -> dict[str, str]:
    """Map vaults' uids to their ids, which a rename changes. A vault that is gone is left out."""
    ids = {}
    # Tokens can be listed while the indexer is down.
    with suppress(VergerError):
        for uid in uids:
            only_it = Principal(SERVER.id, SERVER.name, Role.READER, (uid,))
            for vault in await context.gateway.bus.ask(
                ListVaults(), Call(context.call.id, only_it)
            ):
                ids[uid] = vault.id
    return ids


async def _vaults(
    context: RequestContext, request: CreateToken
) -> tuple[VaultIdentity, ...] | None:
    """Resolve the vaults that a new token names, and check that they suit its role."""
    ids = dict.fromkeys(vault_id(id) for id in (request.vault, *(request.vaults or ())) if id)
    match request.role:
        case Role.OWNER if ids:
            problem = "An owner's token reaches every vault. Name none, or make an editor's."
        case Role.EDITOR if not ids:
            problem = "An editor's token works in named vaults. Name its `vault` or `vaults`."
        case Role.AGENT if len(ids) != 1:
            problem = "An agent's token works in exactly one vault. Make a token for each."
        case _:
            found = [await context.ask(ResolveVault(id)) for id in ids]
            return tuple({vault.uid: vault for vault in found}.values()) or None
    raise VergerError(Code.INVALID, problem)


def _expiry(text: str | None) -> datetime | None:
    if text is None:
        return None
    try:
        given = datetime.fromisoformat(text.strip())
        expires = given if given.tzinfo else given.astimezone()
    except (ValueError, OverflowError) as error:
        raise VergerError(
            Code.INVALID, "`expires` is not an ISO time. Write it as 2031-02-03T18:00:00Z."
        ) from error
    if expires <= clock.now():
        raise VergerError(
            Code.INVALID, f"`expires` is {text}, which has passed. Give a later time."
        )
    return expires


def _info(tokens: Tokens, token: Token) -> TokenInfo:
    info = TokenInfo(token.id, token.name, token.role, token.vault, token.created, vault_ids(token))
    info.expires = token.expires.isoformat() if token.expires else None
    if token.grant and (granter := tokens.by_hash(token.grant.granter_hash)):
        info.client, info.scope = token.grant.client_name, token.grant.scope
        info.granted_by = granter.name
    return info


def vault_ids(token: Token) -> list[str] | None:
    """List a token's vaults, where `vault` alone may not be enough to name them."""
    several = token.role is Role.EDITOR or token.vault is None
    return [vault.id for vault in token.vaults] if token.vaults and several else None


ROUTES = (
    Route("POST", "/api/tokens", CreateToken, create_token, status=201),
    Route("GET", "/api/tokens", ListTokens, list_tokens),
    Route("DELETE", "/api/tokens/{id}", RevokeToken, revoke_token),
)
