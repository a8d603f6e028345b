"""The commands that start services."""

import os
from enum import StrEnum
from typing import Annotated

import typer

from verger.shared.errors import Code, VergerError
from verger.shared.settings import Settings


class ServiceName(StrEnum):
    gateway = "gateway"
    indexer = "indexer"
    triage = "triage"
    capture = "capture"


def serve(
    host: Annotated[str | None, typer.Option(help="The address to listen on.")] = None,
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="The port.")] = None,
    nats: Annotated[str | None, typer.Option(help="A NATS server's URL.")] = None,
) -> None:
    """Run all four services in this process."""
    flags = {"VERGER_HOST": host, "VERGER_PORT": port, "VERGER_NATS_URL": nats}
    given = {name: str(value) for name, value in flags.items() if value is not None}
    _start(Settings.from_env({**os.environ, **given}), None)


def run(service: ServiceName) -> None:
    """Run one service, on the NATS at VERGER_NATS_URL."""
    settings = Settings.from_env()
    if settings.nats_url is None:
        raise VergerError(
            Code.INVALID,
            "A single service needs a bus. Set VERGER_NATS_URL, or use `verger serve`.",
        )
    _start(settings, service)


def _start(settings: Settings, only: str | None) -> None:
    import uvloop

    from verger.cli import launch
    from verger.shared.logs import configure_logging

    configure_logging(settings.log_level)
    services = [service for service in launch.ALL if only in (None, service)]
    try:
        uvloop.run(launch.run_until_stopped(settings, services))
    except OSError as error:
        hint = "its folders" if error.filename else "--host and --port"
        raise VergerError(Code.UNAVAILABLE, f"Cannot start: {error}. Check {hint}.") from error
