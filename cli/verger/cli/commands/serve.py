"""The commands that start services."""

import os
import sys

import click
import uvloop

from verger.cli import launch
from verger.cli.local_server import sole_server
from verger.cli.logs import configure_logging
from verger.shared.errors import Code, VergerError
from verger.shared.heap import collect_less_often, share_one_heap
from verger.shared.messages.base import Service
from verger.shared.settings import Settings


@click.command()
@click.option("--host", help="The address to listen on.  [default: 127.0.0.1]")
@click.option("--port", type=click.IntRange(1, 65535), help="The port.  [default: 7777]")
@click.option("--nats", metavar="URL", help="Use this NATS server, not the in-memory bus.")
def serve(host: str | None, port: int | None, nats: str | None) -> None:
    """Run the server: all four services in this process."""
    flags = {"VERGER_HOST": host, "VERGER_PORT": port, "VERGER_NATS_URL": nats}
    given = {name: str(value) for name, value in flags.items() if value is not None}
    settings = Settings.from_env({**os.environ, **given})
    with sole_server(settings):
        _start(settings, launch.ALL)


@click.command()
@click.argument("service", type=click.Choice([service.value for service in Service]))
def run(service: str) -> None:
    """Run one service, on the NATS at VERGER_NATS_URL."""
    settings = Settings.from_env()
    if settings.nats_url is None:
        raise VergerError(
            Code.INVALID,
            "A single service needs a bus. Set VERGER_NATS_URL, or use `verger serve`.",
        )
    _start(settings, (Service(service),))


def _start(settings: Settings, services: tuple[Service, ...]) -> None:
    share_one_heap()
    collect_less_often()
    # While a thread indexes one vault, a request to another waits this long at each system call.
    sys.setswitchinterval(0.001)
    configure_logging(settings.log_level)
    uvloop.run(launch.run_until_stopped(settings, services))
