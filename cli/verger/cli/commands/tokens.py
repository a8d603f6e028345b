"""The commands for tokens, and for the sign-in link of the web app."""

from urllib.parse import urlsplit

import click

from verger.cli.arguments import TimeArgument, choose_vault
from verger.cli.client import Client
from verger.cli.local_server import owner_token
from verger.cli.output import Command, Group, as_json, clock_time, show, table, warn
from verger.shared.access import Role
from verger.shared.client_setup import Connection
from verger.shared.errors import Code, VergerError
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
    fields: dict[str, object] = {"name": name, "role": role}
    if vaults or role in (Role.AGENT, Role.EDITOR):
        fields["vaults"] = vaults or [choose_vault(None)]
    if expires is not None:
        fields["expires"] = expires
    client = Client.from_env()
    made = client.call("POST /api/tokens", dict, fields)
    until = f", until {clock_time(made['expires'])}" if "expires" in made else ""
    text = f"Created the {role} token {name} (id {made['id']}){until}. It is shown only now:\n\n"
    text += f"  {made['token']}"
    if role != Role.AGENT:
        show(made, text)
        return
    connection = Connection(shown_address(client), made["vault"], made["token"])
    # Inside a container, the address that the server saw is not the one that clients use.
    made |= {"mcpUrl": connection.url, "claudeCode": connection.claude_code_command}
    made["mcpServers"] = {"verger": {"type": "http", **connection.http}}
    parts = (
        text,
        made.get("privacy"),
        f"To connect Claude Code:\n\n  {made['claudeCode']}",
        "For other MCP clients (`verger connect` knows several by name):",
        as_json({"mcpServers": made["mcpServers"]}),
    )
    show(made, "\n\n".join(filter(None, parts)))
    warn_if_local(connection.url)


@token.command("list")
def list_() -> None:
    """List the tokens and OAuth grants, without their secrets."""
    tokens = Client.from_env().call("GET /api/tokens", list)
    rows = [
        (
            each["id"],
            f"{each['role']} (OAuth: {each['scope']})" if "scope" in each else each["role"],
            ", ".join(each.get("vaults", ())) or each["vault"],
            clock_time(each["created"]),
            clock_time(each["expires"]) if "expires" in each else None,
            each["name"],
        )
        for each in tokens
    ]
    show(tokens, table(("id", "role", "vault", "created", "expires", "name"), rows, "No tokens."))


@token.command()
@click.argument("id")
def revoke(id: str) -> None:
    """Revoke a token, by its id or its name."""
    client = Client.from_env()
    tokens = client.call("GET /api/tokens", list)
    by_name = [each["id"] for each in tokens if each["name"] == id]
    ids = [each["id"] for each in tokens if each["id"] == id] or by_name or [id]
    if len(ids) > 1:
        raise VergerError(
            Code.AMBIGUOUS, f"Several tokens are called {id!r}. Give one id: {', '.join(ids)}."
        )
    client.call("DELETE /api/tokens/{id}", object, {"id": ids[0]})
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
    client = Client.from_env()
    link = f"{shown_address(client)}/#code={client.call('POST /api/session/link', dict)['code']}"
    show({"url": link}, link)
    warn_if_local(link)


def shown_address(client: Client) -> str:
    return Settings.from_env().shown_url(client.url) if client.is_local else client.url


def warn_if_local(url: str) -> None:
    if (host := urlsplit(url).hostname) in LOOPBACK:
        warn(
            f"On another machine, put the server's name in place of {host}, "
            "or set VERGER_PUBLIC_URL on the server."
        )
