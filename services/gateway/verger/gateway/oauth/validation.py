"""Checking authorization and token requests against OAuth's rules, with Authlib.

Authlib is synchronous, so it only checks, from memory. `grants.py` issues and stores.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from authlib.oauth2 import rfc6749
from authlib.oauth2.rfc6749.requests import BasicOAuth2Payload
from authlib.oauth2.rfc7636 import CodeChallenge

from verger.gateway.access.tokens import Token
from verger.gateway.oauth.clients import ClientMetadata
from verger.gateway.oauth.errors import OAuthError
from verger.gateway.oauth.grants import Consent, Grants


def check_authorization(parameters: Mapping[str, str], metadata: ClientMetadata) -> str:
    """Check the response type, the redirect and the PKCE challenge. Return the redirect."""
    server = _Server(lambda id: _Client(id, metadata))
    with _oauth_errors():
        grant = server.get_authorization_grant(_Request("GET", parameters))
        return grant.validate_authorization_request()


def check_token_request(
    form: Mapping[str, str], grants: Grants, is_known: Callable[[str], bool]
) -> Consent | Token:
    """Check the client, and its code and verifier or its refresh token. Return what they buy."""
    request = _Request("POST", form)
    request.credential = grants
    server = _Server(lambda id: _Client(id) if is_known(id) else None)
    with _oauth_errors():
        server.get_token_grant(request).validate_token_request()
    found: _Code | _RefreshToken = request.authorization_code or request.refresh_token
    return found.consent if isinstance(found, _Code) else found.token


@contextmanager
def _oauth_errors() -> Iterator[None]:
    try:
        yield
    except rfc6749.OAuth2Error as error:
        description = error.description or "This grant is unknown or has ended. Connect again."
        raise OAuthError(error.error or "invalid_request", description) from error


class _Request(rfc6749.OAuth2Request[Any, Any]):
    def __init__(self, method: str, parameters: Mapping[str, str]) -> None:
        # Authlib refuses any other scheme, but TLS ends at the proxy, and loopback needs none.
        super().__init__(method, "https://verger")
        self.payload = BasicOAuth2Payload(parameters)

    @property
    def form(self) -> Mapping[str, str]:
        return self.payload.data


@dataclass
class _Client(rfc6749.ClientMixin):
    id: str
    metadata: ClientMetadata | None = None
    """Needed only to authorize: a code remembers its redirect."""

    def get_default_redirect_uri(self) -> str | None:
        uris = self.metadata.redirect_uris if self.metadata else ()
        return uris[0] if len(uris) == 1 else None

    def check_redirect_uri(self, redirect_uri: str) -> bool:
        return bool(self.metadata and self.metadata.may_redirect_to(redirect_uri))

    def get_allowed_scope(self, scope: str | None) -> str:
        """Refuse no scope: the person chooses it, and the token's reply states it."""
        return ""

    def check_endpoint_auth_method(self, method: str, endpoint: str) -> bool:
        return method == "none"

    def check_response_type(self, response_type: str) -> bool:
        return response_type == "code"

    def check_grant_type(self, grant_type: str) -> bool:
        return grant_type in (_CodeGrant.GRANT_TYPE, _RefreshGrant.GRANT_TYPE)


class _Code(rfc6749.AuthorizationCodeMixin):
    code_challenge_method = "S256"

    def __init__(self, consent: Consent) -> None:
        self.consent, self.code_challenge = consent, consent.code_challenge

    def get_redirect_uri(self) -> str | None:
        return self.consent.redirect_uri


@dataclass
class _RefreshToken(rfc6749.TokenMixin):
    token: Token

    def check_client(self, client: _Client) -> bool:
        return bool(self.token.grant and self.token.grant.client_id == client.id)


class _CodeGrant(rfc6749.AuthorizationCodeGrant[_Client, Any, _Code]):
    TOKEN_ENDPOINT_AUTH_METHODS = ["none"]  # noqa: RUF012

    def query_authorization_code(self, code: str, client: _Client) -> _Code | None:
        consent = self.request.credential.consent_for(code)
        return _Code(consent) if consent and consent.grant.client_id == client.id else None


class _RefreshGrant(rfc6749.RefreshTokenGrant[_Client, Any, _RefreshToken]):
    TOKEN_ENDPOINT_AUTH_METHODS = ["none"]  # noqa: RUF012

    def authenticate_refresh_token(self, refresh_token: str) -> _RefreshToken | None:
        token = self.request.credential.token_for(refresh_token)
        return _RefreshToken(token) if token else None


class _S256Only(CodeChallenge):
    SUPPORTED_CODE_CHALLENGE_METHOD = ["S256"]  # noqa: RUF012


class _Server(rfc6749.AuthorizationServer[_Client, Any, Any]):
    def __init__(self, find_client: Callable[[str], _Client | None]) -> None:
        super().__init__()
        self._find_client = find_client
        self.register_grant(_CodeGrant, [_S256Only()])
        self.register_grant(_RefreshGrant)

    def query_client(self, client_id: str) -> _Client | None:
        return self._find_client(client_id)

    def send_signal(self, name: str, *args: Any, **kwargs: Any) -> None:
        """Nothing listens."""
