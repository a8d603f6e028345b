"""Tokens, sign-in links and clients' setups. The gateway answers these itself."""

from typing import Annotated

from msgspec import Meta

from verger.shared.access import Permission, Role
from verger.shared.messages.base import Message, Ok, Request, Text


class TokenInfo(Message):
    id: str
    name: str
    role: Role
    vault: str | None
    """Its vault, if it has exactly one."""
    created: str
    vaults: list[str] | None = None
    """Its vaults, if it is an editor's or has several."""
    expires: str | None = None
    client: str | None = None
    """The OAuth client that holds it."""
    scope: str | None = None
    granted_by: str | None = None


class NewToken(TokenInfo, kw_only=True):
    token: str
    privacy: str | None = None
    """For an agent: what it cannot see, and how to change that."""
    mcp_url: str | None = None
    claude_code: str | None = None
    """For an agent: its vault's MCP address, and the command that connects Claude Code to it."""


class CreateToken(Request[NewToken]):
    """Make a token, which is shown only once.

    An agent's needs one vault, an editor's one or more, and a reader's may have any.
    `expires` is an ISO time, in the server's time zone unless it names another.
    """

    name: Annotated[str, Meta(min_length=1, max_length=64)]
    role: Role
    vault: Text | None = None
    vaults: Annotated[tuple[Text, ...], Meta(min_length=1, max_length=100)] | None = None
    expires: Text | None = None


class ListTokens(Request[list[TokenInfo]]):
    """List the tokens and OAuth grants, without their secrets."""


class RevokeToken(Request[Ok]):
    """Revoke a token, and end its sessions, event streams and OAuth grants."""

    id: Text


class SignInCode(Message):
    code: str


class CreateSignInCode(Request[SignInCode]):
    """Make a code that signs a browser in as the caller, once, at `/#code=CODE`."""

    permission = Permission.WRITE


class Step(Message):
    text: str
    code: str | None = None
    """What to paste."""


class ClientInfo(Message):
    id: str
    name: str
    oauth: bool


class ListClients(Request[list[ClientInfo]]):
    """List the MCP clients that Verger can give a setup for."""


class Setup(Message):
    client: str
    url: str
    steps: list[Step]
    privacy: str | None
    name: str | None = None
    id: str | None = None
    token: str | None = None


class ConnectClient(Request[Setup]):
    """Get a client's setup, with a new agent's token unless the client uses OAuth.

    `server` is the address to show if `VERGER_PUBLIC_URL` gives none. `command` is the path of
    `verger`, for a client that starts it.
    """

    client: Text
    vault: Text
    server: Annotated[str, Meta(pattern=r"^https?://[!-~]+$", max_length=300)] | None = None
    command: Text = "verger"
