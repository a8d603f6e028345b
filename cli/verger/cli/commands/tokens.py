"""Who may come in: tokens, and the sign-in link for the web app."""

import shlex
from urllib.parse import urlsplit

import click

from verger.cli.arguments import choose_vault
from verger.cli.client import LOOPBACK, Client
from verger.cli.local_server import owner_token
from verger.cli.output import Command, Group, as_json, clock_time, show, table, warn
from verger.shared.errors import Code, VergerError
from verger.shared.settings import Settings


@click.group(cls=Group)
def token() -> None:
    """Create and revoke the tokens of agents, readers and owners."""


@token.command()
@click.argument("name")
@click.option(
    "--role", type=click.Choice(["agent", "reader", "owner"]), default="agent", show_default=True
)
@click.option("--vault", "-v", help="The one vault that it may reach. An agent always has one.")
def create(name: str, role: str, vault: str | None) -> None:
    """Create a token. NAME signs what it writes."""
    fields = {"name": name, "role": role}
    if role == "agent" or vault is not None:
        fields["vault"] = choose_vault(vault)
    client = Client.from_env()
    made = client.call("POST /api/tokens", dict, fields)
    text = f"Created the {role} token {name} (id {made['id']}). It is shown only now:\n\n"
    text += f"  {made['token']}"
    if role == "agent":
        url = f"{_address(client)}/api/vaults/{made['vault']}/mcp"
        bearer = f"Bearer {made['token']}"
        add = ["claude", "mcp", "add", "--transport", "http", "verger", url]
        made["claudeCode"] = shlex.join([*add, "--header", f"Authorization: {bearer}"])
        server = {"type": "http", "url": url, "headers": {"Authorization": bearer}}
        made["mcpServers"] = {"verger": server}
        text += f"\n\nTo connect Claude Code:\n\n  {made['claudeCode']}"
        text += f"\n\nFor other MCP clients:\n\n{as_json({'mcpServers': made['mcpServers']})}"
    show(made, text)
    if role == "agent":
        _say_if_local(url)


@token.command("list")
def list_() -> None:
    """List the tokens, without their secrets."""
    tokens = Client.from_env().call("GET /api/tokens", list)
    rows = [
        (each["id"], each["role"], each.get("vault"), clock_time(each["created"]), each["name"])
        for each in tokens
    ]
    show(tokens, table(("id", "role", "vault", "created", "name"), rows, "No tokens."))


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
    link = f"{_address(client)}/#code={client.call('POST /api/session/link', dict)['code']}"
    show({"url": link}, link)
    _say_if_local(link)


def _address(client: Client) -> str:
    return Settings.from_env().shown_url(client.url) if client.is_local else client.url


def _say_if_local(url: str) -> None:
    if (host := urlsplit(url).hostname) in LOOPBACK:
        warn(
            f"On another machine, put the server's name in place of {host}, "
            "or set VERGER_PUBLIC_URL on the server."
        )
