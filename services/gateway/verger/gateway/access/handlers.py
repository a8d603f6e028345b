"""The handlers for tokens and sessions."""

import unicodedata
from typing import Annotated

from aiohttp import web
from msgspec import Meta

from verger.gateway.access.checks import cookie_name, identify, refuse_other_sites
from verger.gateway.access.sessions import SESSION_SECONDS
from verger.gateway.access.tokens import OWNER, Token, digest
from verger.gateway.replies import json_response
from verger.gateway.state import RequestContext
from verger.shared.access import SERVER, Permission, Role, authorize
from verger.shared.errors import Code, VergerError
from verger.shared.ids import vault_id
from verger.shared.messages.base import Message, Ok, Request, Text
from verger.shared.messages.vaults import ResolveVault


class Identity(Message):
    name: str | None
    role: Role | None
    vault: str | None


class TokenInfo(Message):
    id: str
    name: str
    role: Role
    vault: str | None
    created: str


class NewToken(TokenInfo):
    token: str


class SignInCode(Message):
    code: str


class CreateToken(Request[NewToken]):
    """Make a token, which is shown only once. An agent's needs a vault; a reader's may have one."""

    name: Annotated[str, Meta(min_length=1, max_length=64)]
    role: Role
    vault: Text | None = None


class ListTokens(Request[list[TokenInfo]]):
    """List the tokens that were made here, without their secrets."""


class RevokeToken(Request[Ok]):
    """Revoke a token, and end its sessions and event streams."""

    id: Text


class SignIn(Request[Identity]):
    """Trade a token or a one-time code for a session cookie."""

    permission = Permission.PUBLIC

    token: Text | None = None
    code: Text | None = None


class GetSession(Request[Identity]):
    """Tell who the caller is. A browser that is signed out gets nulls, and no error to log."""

    permission = Permission.PUBLIC


class SignOut(Request[Ok]):
    """End the cookie's session."""

    permission = Permission.PUBLIC


class CreateSignInCode(Request[SignInCode]):
    """Make a code that signs a browser in, once and within ten minutes, at `/#code=CODE`."""


async def create_token(context: RequestContext, request: CreateToken) -> NewToken:
    name = _checked_name(request.name, request.role)
    if request.role is Role.AGENT and not request.vault:
        raise VergerError(Code.INVALID, "An agent's token works in one vault. Name the `vault`.")
    if request.role is Role.OWNER and request.vault:
        raise VergerError(Code.INVALID, "An owner's token reaches every vault. Leave `vault` out.")
    vault = await context.ask(ResolveVault(vault_id(request.vault))) if request.vault else None

    async def issue() -> NewToken:
        token, secret = await context.gateway.tokens.issue(
            name, request.role, (vault,) if vault else None
        )
        return NewToken(token.id, token.name, token.role, token.vault, token.created, secret)

    return await context.gateway.idempotency.once(context.call.key, request, issue)


async def list_tokens(context: RequestContext, request: ListTokens) -> list[TokenInfo]:
    return [
        TokenInfo(token.id, token.name, token.role, token.vault, token.created)
        for token in context.gateway.tokens.issued()
    ]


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


async def sign_in(context: RequestContext, request: SignIn) -> web.Response:
    http, sessions = context.http, context.gateway.sessions
    refuse_other_sites(http)
    token = _person(_token_in_body(context, request))
    response = json_response(_identity(token))
    response.set_cookie(
        cookie_name(http),
        await sessions.start(token),
        max_age=SESSION_SECONDS,
        httponly=True,
        samesite="Strict",
        secure=_behind_https(http),
    )
    return response


async def get_session(context: RequestContext, request: GetSession) -> Identity:
    token = identify(context.gateway, context.http)
    if token is None and "Authorization" not in context.http.headers:
        return Identity(None, None, None)
    return _identity(_person(token))


async def sign_out(context: RequestContext, request: SignOut) -> web.Response:
    refuse_other_sites(context.http)
    name = cookie_name(context.http)
    await context.gateway.sessions.end(context.http.cookies.get(name, ""))
    context.gateway.streams.recheck()
    response = json_response(Ok(True))
    response.del_cookie(name)
    return response


async def create_sign_in_code(context: RequestContext, request: CreateSignInCode) -> SignInCode:
    return SignInCode(context.gateway.sessions.make_code(_person(context.token)))


def _checked_name(text: str, role: Role) -> str:
    """Refuse a name that would read as markup or as someone else, since it signs Log bullets."""
    name = unicodedata.normalize("NFC", text.strip())
    plain = all(c in " ._@-" or unicodedata.category(c)[0] in "LMN" for c in name)
    if not plain or not name[:1].isalnum():
        raise VergerError(
            Code.INVALID,
            "A token's name signs what it writes. Start it with a letter or a digit, "
            "and use only those, spaces and . _ @ -",
        )
    if name.casefold() == SERVER.name or (name.casefold() == OWNER and role is not Role.OWNER):
        raise VergerError(Code.INVALID, f"The name {name!r} is reserved. Choose another.")
    return name


def _token_in_body(context: RequestContext, request: SignIn) -> Token:
    if request.token and not request.code:
        token = context.gateway.tokens.by_hash(digest(request.token.strip()))
        problem = "That token is wrong or revoked. `verger token show` prints the owner's."
    elif request.code and not request.token:
        token = context.gateway.sessions.redeem(request.code)
        problem = "That sign-in link was already used or has expired. `verger open` makes another."
    else:
        raise VergerError(Code.INVALID, "Send either `token` or `code`.")
    if token is None:
        raise VergerError(Code.UNAUTHORIZED, problem)
    return token


def _person(token: Token | None) -> Token:
    """Refuse any token that cannot use the web app."""
    authorize(token.principal if token else None, Permission.READ)
    assert token
    return token


def _identity(token: Token) -> Identity:
    return Identity(token.name, token.role, token.vault)


def _behind_https(http: web.Request) -> bool:
    hints = (http.headers.get("X-Forwarded-Proto", ""), http.headers.get("Origin", ""))
    return any(hint.startswith("https") for hint in hints)
