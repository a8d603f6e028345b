"""Setting up an MCP client."""

import shutil
import textwrap

import click

from verger.cli.arguments import vault_option
from verger.cli.client import ask
from verger.cli.commands.tokens import shown_address, warn_if_local
from verger.cli.output import Command, show
from verger.shared.client_setup import CLIENTS
from verger.shared.messages.tokens import ConnectClient
from verger.shared.settings import Settings


@click.command(cls=Command, epilog=f"CLIENT is one of {', '.join(CLIENTS)}.")
@click.argument("client")
@vault_option
def connect(client: str, vault: str) -> None:
    """Print an MCP client's setup, with a new agent's token."""
    request = ConnectClient(client, vault, shown_address())
    # A path inside the gateway's container means nothing on the client's machine.
    if not Settings.from_env().nats_url and (command := shutil.which("verger")):
        request.command = command
    setup = ask("POST /api/connect", request)
    parts = [setup.privacy]
    if setup.token:
        parts.insert(0, f"Created the agent token {setup.name}. It is shown only now.")
    for step in setup.steps:
        parts += [step.text, textwrap.indent(step.code or "", "  ")]
    show(setup, "\n\n".join(filter(None, parts)))
    if setup.token:
        warn_if_local(setup.url)
