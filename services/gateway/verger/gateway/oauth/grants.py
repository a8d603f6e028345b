"""A grant's life: the code that consent gives, the tokens for that code, and their rotation."""

import asyncio
import secrets
import time
from dataclasses import dataclass, replace
from datetime import timedelta

import msgspec

from verger.gateway.access.tokens import Grant, Token, Tokens, digest, new_secret
from verger.gateway.oauth.clients import Registrations
from verger.gateway.oauth.errors import OAuthError
from verger.shared import clock
from verger.shared.access import Role
from verger.shared.messages.vaults import VaultIdentity

CODE_SECONDS = 120
ACCESS_SECONDS = 3600
IDLE_DAYS = 90
"""A grant that is not refreshed for this long ends."""


class TokenReply(msgspec.Struct):
    access_token: str
    refresh_token: str
    expires_in: int
    scope: str
    token_type: str = "Bearer"


@dataclass
class Consent:
    """What a person has allowed, until the client comes for it with the code."""

    grant: Grant
    vault: VaultIdentity
    redirect_uri: str | None
    code_challenge: str
    token_id: str | None = None
    """The token that the code was traded for."""


class Grants:
    def __init__(self, tokens: Tokens, registrations: Registrations) -> None:
        self._tokens = tokens
        self._registrations = registrations
        self._consents: dict[str, Consent] = {}
        self.lock = asyncio.Lock()
        """Held from checking a code or refresh token to using it, so that it works only once."""

    def make_code(self, consent: Consent) -> str:
        code = secrets.token_urlsafe(32)
        self._consents[digest(code)] = consent
        asyncio.get_running_loop().call_later(CODE_SECONDS, self._consents.pop, digest(code))
        return code

    def consent_for(self, code: str) -> Consent | None:
        return self._consents.get(digest(code))

    def token_for(self, refresh_token: str) -> Token | None:
        """Find the grant that a refresh token belongs to, whether or not it has been used."""
        family = digest(refresh_token.partition(".")[0])
        found = (it for it in self._tokens.issued() if it.grant and it.grant.family_hash == family)
        return next(found, None)

    async def redeem(self, consent: Consent) -> TokenReply:
        if consent.token_id:
            raise await self._reused("code", consent.token_id)
        if self._tokens.by_hash(consent.grant.granter_hash) is None:
            raise _ended()
        unissued = Token(consent.grant.client_name, Role.AGENT, "", (consent.vault,))
        token, reply = await self._with_new_secrets(unissued, consent.grant, family=new_secret())
        consent.token_id = (await self._tokens.add(token, rename=True)).id
        return reply

    async def refresh(self, token: Token, refresh_token: str) -> TokenReply:
        assert token.grant
        if token.grant.refresh_hash != digest(refresh_token):
            raise await self._reused("refresh token", token.id)
        family = refresh_token.partition(".")[0]
        token, reply = await self._with_new_secrets(token, token.grant, family)
        if not await self._tokens.update(token):
            raise _ended()
        return reply

    async def revoke(self, secret: str) -> None:
        """End the grant that an access or refresh token belongs to. Other tokens are left alone."""
        token = self._tokens.stored(digest(secret)) or self.token_for(secret)
        if token and token.grant:
            await self._tokens.revoke(token.id)

    async def _with_new_secrets(
        self, token: Token, grant: Grant, family: str
    ) -> tuple[Token, TokenReply]:
        access, refresh = new_secret(), f"{family}.{new_secret()}"
        expires = (clock.now() + timedelta(days=IDLE_DAYS)).replace(microsecond=0)
        grant = msgspec.structs.replace(
            grant,
            family_hash=digest(family),
            refresh_hash=digest(refresh),
            access_expires=time.time() + ACCESS_SECONDS,
        )
        await self._registrations.keep_until(grant.client_id, expires.timestamp())
        token = replace(token, hash=digest(access), expires=expires, grant=grant)
        return token, TokenReply(access, refresh, ACCESS_SECONDS, grant.scope)

    async def _reused(self, what: str, token_id: str) -> OAuthError:
        """End the grant: of the two who had this secret, one may be a thief."""
        await self._tokens.revoke(token_id)
        return OAuthError(
            "invalid_grant", f"This {what} was used before, so its grant has ended. Connect again."
        )


def _ended() -> OAuthError:
    return OAuthError("invalid_grant", "This grant has ended. Connect again.")
