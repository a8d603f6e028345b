"""The routes that sign a browser in and out."""

from aiohttp import web

from verger.gateway.access.checks import cookie_name, identify, refuse_other_sites, token_for
from verger.gateway.access.sessions import SESSION_SECONDS
from verger.gateway.access.token_routes import vault_ids
from verger.gateway.access.tokens import Token
from verger.gateway.replies import json_response
from verger.gateway.route import Route
from verger.gateway.state import RequestContext
from verger.shared.access import Permission, Role, authorize
from verger.shared.errors import Code, VergerError
from verger.shared.messages.base import Message, Ok, Request, Text
from verger.shared.messages.tokens import CreateSignInCode, SignInCode


class Identity(Message):
    name: str | None
    role: Role | None
    vault: str | None


class Session(Identity):
    vaults: list[str] | None = None
    permissions: tuple[Permission, ...] = ()


class SignIn(Request[Identity]):
    """Trade a token or a one-time code for a session cookie."""

    permission = Permission.PUBLIC

    token: Text | None = None
    code: Text | None = None


class GetSession(Request[Session]):
    """Tell who the caller is. A browser that is signed out gets nulls, and no error to log."""

    permission = Permission.PUBLIC


class SignOut(Request[Ok]):
    """End the cookie's session."""

    permission = Permission.PUBLIC


async def sign_in(context: RequestContext, request: SignIn) -> web.Response:
    http, sessions = context.http, context.gateway.sessions
    refuse_other_sites(http)
    token = _token_in_body(context, request)
    authorize(token.principal, Permission.READ)
    response = json_response(Identity(token.name, token.role, token.vault))
    response.set_cookie(
        cookie_name(http),
        await sessions.start(token),
        max_age=SESSION_SECONDS,
        httponly=True,
        samesite="Strict",
        secure=_behind_https(http),
    )
    return response


async def get_session(context: RequestContext, request: GetSession) -> Session:
    context.token = identify(context.gateway, context.http)
    if context.token is None and "Authorization" not in context.http.headers:
        return Session(None, None, None)
    context.require(Permission.READ)
    token = context.caller
    permissions = tuple(filter(token.principal.may, Permission))
    return Session(token.name, token.role, token.vault, vault_ids(token), permissions)


async def sign_out(context: RequestContext, request: SignOut) -> web.Response:
    refuse_other_sites(context.http)
    name = cookie_name(context.http)
    await context.gateway.sessions.end(context.http.cookies.get(name, ""))
    context.gateway.streams.recheck()
    response = json_response(Ok(True))
    response.del_cookie(name)
    return response


async def create_sign_in_code(context: RequestContext, request: CreateSignInCode) -> SignInCode:
    return SignInCode(context.gateway.sessions.make_code(context.caller))


def _token_in_body(context: RequestContext, request: SignIn) -> Token:
    gateway = context.gateway
    if request.token and not request.code:
        token = token_for(gateway, context.http, request.token)
        problem = (
            "That token is wrong or revoked, or has expired. "
            "`verger token show` prints the owner's."
        )
    elif request.code and not request.token:
        if (token := gateway.sessions.redeem(request.code)) is None:
            gateway.rate_limits.count_failed_sign_in(context.http.remote)
        problem = "That sign-in link was already used or has expired. `verger open` makes another."
    else:
        raise VergerError(Code.INVALID, "Send either `token` or `code`.")
    if token is None:
        raise VergerError(Code.UNAUTHORIZED, problem)
    return token


def _behind_https(http: web.Request) -> bool:
    hints = (http.headers.get("X-Forwarded-Proto", ""), http.headers.get("Origin", ""))
    return any(hint.startswith("https") for hint in hints)


ROUTES = (
    Route("POST", "/api/session", SignIn, sign_in),
    Route("GET", "/api/session", GetSession, get_session),
    Route("DELETE", "/api/session", SignOut, sign_out),
    Route("POST", "/api/session/link", CreateSignInCode, create_sign_in_code),
)
