"""The consent page, and the two routes that its script calls.

The script does the work because a browser that arrives from another site sends no session cookie.
"""

import html
from dataclasses import dataclass
from typing import Annotated, Literal
from urllib.parse import urlencode, urlsplit

from aiohttp import web
from msgspec import Meta

from verger.gateway.access.token_routes import privacy_notice
from verger.gateway.access.tokens import Grant
from verger.gateway.oauth.clients import ClientMetadata
from verger.gateway.oauth.errors import OAuthError
from verger.gateway.oauth.grants import Consent
from verger.gateway.oauth.metadata_documents import fetch_metadata, is_document_url
from verger.gateway.oauth.parameters import load_validation, parse_parameters, vault_named_by
from verger.gateway.route import Route
from verger.gateway.state import RequestContext
from verger.shared.access import Permission
from verger.shared.messages.base import Message, Request
from verger.shared.messages.vaults import ResolveVault

_Query = Annotated[str, Meta(max_length=8000)]

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
}
_REFUSED = {"400": {"description": "The page, naming the fault.", "content": {"text/html": {}}}}


class ShowConsentPage(Request[bytes]):
    """Serve OAuth's authorization endpoint: the page on which a person signs in and decides."""

    permission = Permission.PUBLIC


class ConsentQuestion(Message):
    client: str
    publisher: str | None
    """The host that serves the client's description. None if the client only claims its name."""
    redirect_uri: str
    vault: str
    may_propose: bool
    """False if the client asks only to read."""
    privacy: str | None


class GetConsentQuestion(Request[ConsentQuestion]):
    """Tell what an authorization request asks for. `query` is that of the consent page."""

    permission = Permission.WRITE

    query: _Query


class Redirect(Message):
    redirect: str


class AnswerConsent(Request[Redirect]):
    """Grant or deny an authorization request, and get the address to send the browser to."""

    permission = Permission.WRITE

    query: _Query
    answer: Literal["read", "propose", "deny"]


@dataclass
class _Authorization:
    """A valid authorization request."""

    parameters: dict[str, str]
    client: ClientMetadata
    redirect_uri: str
    vault: str

    @property
    def may_propose(self) -> bool:
        scopes = self.parameters.get("scope", "").split()
        return "propose" in scopes or "read" not in scopes


async def show_page(context: RequestContext, request: ShowConsentPage) -> web.Response:
    """Serve the page. A bad request is shown on it: a redirect would send anyone anywhere."""
    query, problem = context.http.raw_path.partition("?")[2], ""
    try:
        # A document is fetched only after sign-in, or a stranger could learn the server's address.
        if not is_document_url(parse_parameters(query).get("client_id", "")):
            await _checked(context, query)
    except OAuthError as error:
        problem = html.escape(f"{error.message} ({error.error})")
    page = context.gateway.web_files["oauth/consent.html"].decode().replace("{problem}", problem)
    status = 400 if problem else 200
    return web.Response(status=status, text=page, content_type="text/html", headers=_HEADERS)


async def get_question(context: RequestContext, request: GetConsentQuestion) -> ConsentQuestion:
    asked = await _checked(context, request.query)
    vault = await context.ask(ResolveVault(asked.vault))
    return ConsentQuestion(
        client=asked.client.name,
        publisher=urlsplit(asked.parameters["client_id"]).hostname,
        redirect_uri=asked.redirect_uri,
        vault=vault.id,
        may_propose=asked.may_propose,
        privacy=await privacy_notice(context, vault.id),
    )


async def answer(context: RequestContext, request: AnswerConsent) -> Redirect:
    asked = await _checked(context, request.query)
    parameters, vault = asked.parameters, await context.ask(ResolveVault(asked.vault))
    if request.answer == "deny":
        result = {"error": "access_denied"}
    else:
        read_only = request.answer == "read" or not asked.may_propose
        grant = Grant(
            parameters["client_id"], asked.client.name, asked.vault, read_only, context.caller.hash
        )
        consent = Consent(
            grant, vault, parameters.get("redirect_uri"), parameters["code_challenge"]
        )
        result = {"code": context.gateway.grants.make_code(consent)}
    if "state" in parameters:
        result["state"] = parameters["state"]
    query = urlencode(result | {"iss": context.server_url})
    return Redirect(f"{asked.redirect_uri}{'&' if '?' in asked.redirect_uri else '?'}{query}")


async def _checked(context: RequestContext, query: str) -> _Authorization:
    await load_validation()
    from verger.gateway.oauth.validation import check_authorization

    parameters = parse_parameters(query)
    client = await _client(context, parameters.get("client_id", ""))
    redirect_uri = check_authorization(parameters, client)
    vault = vault_named_by(parameters.get("resource", ""), context.server_url)
    return _Authorization(parameters, client, redirect_uri, vault)


async def _client(context: RequestContext, id: str) -> ClientMetadata:
    if is_document_url(id):
        return await fetch_metadata(id)
    if registered := context.gateway.registrations.find(id):
        return registered
    raise OAuthError(
        "invalid_client",
        "This client is not registered, or its registration has expired. "
        "Remove Verger from the client, and add it again.",
    )


ROUTES = (
    Route(
        "GET", "/oauth/authorize", ShowConsentPage, show_page, media="text/html", responses=_REFUSED
    ),
    Route("GET", "/api/oauth/consent", GetConsentQuestion, get_question),
    Route("POST", "/api/oauth/consent", AnswerConsent, answer),
)
