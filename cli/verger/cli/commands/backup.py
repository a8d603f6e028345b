"""Backing up and restoring Verger's state. Both work on the files, not through the server."""

import os
import sys
from pathlib import Path
from typing import IO

import click

from verger.cli.archive import restore_backup, write_backup
from verger.cli.local_server import own_server
from verger.cli.output import Command, show
from verger.shared.errors import Code, VergerError
from verger.shared.settings import Settings


@click.command(cls=Command)
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path))
def backup(file: Path) -> None:
    """Save Verger's state, but not the notes.

    FILE is a new file, or - for standard output. The state is the registry, the ledger, tokens,
    runs and agent definitions. The server may be running.
    """
    settings = Settings.from_env()
    if file == Path("-"):
        if sys.stdout.isatty():
            raise VergerError(
                Code.INVALID, "Redirect the output to a file; under compose, use `run -T`."
            )
        write_backup(settings, sys.stdout.buffer)
        return
    _save_new(settings, file)
    show({"file": str(file)}, f"Saved {file}. It holds the owner's token: keep it private.")


@click.command(cls=Command)
@click.argument("file", type=click.File("rb"))
def restore(file: IO[bytes]) -> None:
    """Replace Verger's state with a backup's.

    FILE may be - for standard input. Stop the server first. The state that is replaced is kept.
    """
    settings = Settings.from_env()
    if own_server(settings):
        raise VergerError(Code.CONFLICT, "Verger is running. Stop it, then restore.")
    aside = restore_backup(settings, file)
    show(
        {"replaced": aside},
        f"Restored. Any earlier state is in {settings.home}/*/{aside}. Start Verger again.",
    )


def _save_new(settings: Settings, file: Path) -> None:
    try:
        descriptor = os.open(file, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    except FileExistsError as error:
        raise VergerError(Code.CONFLICT, f"{file} exists. Choose a new name.") from error
    try:
        with open(descriptor, "wb") as stream:
            write_backup(settings, stream)
            stream.flush()
            os.fsync(descriptor)
    except BaseException:
        file.unlink()
        raise
