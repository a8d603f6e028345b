"""The commands for tokens, and for the sign-in link of the web app."""

from urllib.parse import urlsplit

import click
from msgspec import to_builtins

from verger.cli.arguments import TimeArgument, choose_vault
from verger.cli.client import Client, ask
from verger.cli.local_server import owner_token
from verger.cli.output import Command, Group, as_json, clock_time, show, table, warn
from verger.shared.access import Role
from verger.shared.client_setup import Connection
from verger.shared.errors import Code, VergerError
from verger.shared.messages.tokens import CreateSignInCode, CreateToken, ListTokens, RevokeToken
from verger.shared.settings import LOOPBACK, Settings


@click.group(cls=Group)
def token() -> None:
    """Create, list and revoke tokens."""


@token.command()
@click.argument("name")
@click.option(
    "--role", type=click.Choice([role.value for role in Role]), default="agent", show_default=True
)
@click.option(
    "--vault",
    "-v",
    "vaults",
    multiple=True,
    help="A vault that it may reach. An agent has one; repeat it for an editor or a reader.",
)
@click.option(
    "--expires",
    type=TimeArgument(ahead=True),
    help="When it stops working: an ISO time, or a span such as 30d.",
)
def create(name: str, role: str, vaults: tuple[str, ...], expires: str | None) -> None:
    """Create a token. NAME signs what it writes."""
    if not vaults and role in (Role.AGENT, Role.EDITOR):
        vaults = (choose_vault(None),)
    request = CreateToken(name, Role(role), vaults=vaults or None, expires=expires)
    made = ask("POST /api/tokens", request)
    until = f", until {clock_time(made.expires)}" if made.expires else ""
    text = f"Created the {role} token {name} (id {made.id}){until}. It is shown only now:\n\n"
    text += f"  {made.token}"
    if made.role is not Role.AGENT or made.vault is None:
        show(made, text)
        return
    # Inside a container, the address that the server saw is not the one that clients use.
    connection = Connection(shown_address(), made.vault, made.token)
    made.mcp_url, made.claude_code = connection.url, connection.claude_code_command
    config = {"mcpServers": {"verger": {"type": "http", **connection.http}}}
    parts = (
        text,
        made.privacy,
        f"To connect Claude Code:\n\n  {made.claude_code}",
        "For other MCP clients (`verger connect` knows several by name):",
        as_json(config),
    )
    show(to_builtins(made) | config, "\n\n".join(filter(None, parts)))
    warn_if_local(connection.url)


@token.command("list")
def list_() -> None:
    """List the tokens and OAuth grants, without their secrets."""
    tokens = ask("GET /api/tokens", ListTokens())
    rows = [
        (
            each.id,
            f"{each.role} (OAuth: {each.scope})" if each.scope else each.role,
            ", ".join(each.vaults or ()) or each.vault,
            clock_time(each.created),
            each.expires and clock_time(each.expires),
            each.name,
        )
        for each in tokens
    ]
    show(tokens, table(("id", "role", "vault", "created", "expires", "name"), rows, "No tokens."))


@token.command()
@click.argument("id")
def revoke(id: str) -> None:
    """Revoke a token, by its id or its name."""
    tokens = ask("GET /api/tokens", ListTokens())
    by_name = [each.id for each in tokens if each.name == id]
    ids = [each.id for each in tokens if each.id == id] or by_name or [id]
    if len(ids) > 1:
        raise VergerError(
            Code.AMBIGUOUS, f"Several tokens are called {id!r}. Give one id: {', '.join(ids)}."
        )
    ask("DELETE /api/tokens/{id}", RevokeToken(ids[0]))
    show({"ok": True, "id": ids[0]}, f"Revoked {id}.")


@token.command("show")
def show_() -> None:
    """Print the owner's token, on the server's own machine."""
    settings = Settings.from_env()
    secret = settings.token or owner_token(settings)
    if secret is None:
        raise VergerError(
            Code.NOT_FOUND,
            f"No owner token is kept in {settings.home}. The server makes one at its first start, "
            "unless it is given VERGER_TOKEN.",
        )
    show({"token": secret}, secret)


@click.command(cls=Command)
def open() -> None:
    """Print a link that signs a browser in, once."""
    link = f"{shown_address()}/#code={ask('POST /api/session/link', CreateSignInCode()).code}"
    show({"url": link}, link)
    warn_if_local(link)


def shown_address() -> str:
    """The server's address, as a browser or an MCP client should use it."""
    client = Client.from_env()
    return Settings.from_env().shown_url(client.url) if client.is_local else client.url


def warn_if_local(url: str) -> None:
    if (host := urlsplit(url).hostname) in LOOPBACK:
        warn(
            f"On another machine, put the server's name in place of {host}, "
            "or set VERGER_PUBLIC_URL on the server."
        )
