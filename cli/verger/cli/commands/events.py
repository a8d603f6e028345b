"""The command that prints events as they happen."""

import itertools
import json
import time
from collections.abc import Iterator
from typing import Any

import click

from verger.cli.client import Client
from verger.cli.output import Command, as_json, clock_time, inert, one_line, wants_json, warn
from verger.shared.errors import Code, VergerError
from verger.shared.ids import vault_id
from verger.shared.wording import first_few

# The server sends a heartbeat well within this time.
SILENCE_SECONDS = 60
RECONNECT_SECONDS = 1


@click.command(cls=Command)
@click.option("--vault", "-v", help="Only this vault's events.")
@click.option("--limit", "-n", type=click.IntRange(1), help="Stop after this many.")
def events(vault: str | None, limit: int | None) -> None:
    """Print events as they happen, one a line."""
    for event in itertools.islice(_follow({"vault": vault_id(vault)} if vault else {}), limit):
        click.echo(as_json(event, indent=None) if wants_json() else _describe(event))


def _follow(query: dict[str, str]) -> Iterator[dict[str, Any]]:
    """Yield every event. Once connected, it reconnects after a restart of the server."""
    resume: dict[str, str] = {}
    connected = False
    while True:
        try:
            with Client.from_env().open("GET /api/events", query, resume, SILENCE_SECONDS) as lines:
                warn("Connected again." if connected else "Listening. Ctrl-C stops.")
                connected = True
                for line in lines:
                    field, _, value = line.decode().partition(":")
                    if field == "id":
                        resume["Last-Event-ID"] = value.strip()
                    elif field == "data":
                        yield json.loads(value)
        except VergerError as error:
            if not connected or error.code is not Code.UNAVAILABLE:
                raise
        time.sleep(RECONNECT_SECONDS)


def _describe(event: dict[str, Any]) -> str:
    changes = [f"{change['change']} {change['path']}" for change in event.get("changes", ())]
    head = ("id", "time", "vault", "type", "changes")
    rest = [f"{key}={value}" for key, value in event.items() if key not in head]
    words = (clock_time(event["time"]), event["vault"], event["type"], first_few(changes), *rest)
    return inert(one_line("  ".join(filter(None, words))))
