"""Trying the addresses that notifications go to."""

import click

from verger.cli.client import ask
from verger.cli.output import Group, show
from verger.shared.messages.notifications import SendTestNotification


@click.group(cls=Group)
def notify() -> None:
    """Test the server's notifications. VERGER_NOTIFY sets them up."""


@notify.command()
def test() -> None:
    """Send a notification to each address. Exits with 1 if any fails."""
    done = ask("POST /api/notify/test", SendTestNotification())
    lines = (
        f"{each.target}: {'sent.' if each.sent else f'not sent. {each.problem}'}"
        for each in done.deliveries
    )
    show(done, "\n".join(lines))
    if not all(each.sent for each in done.deliveries):
        raise click.exceptions.Exit(1)
