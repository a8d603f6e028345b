"""Putting files that are not notes into a vault, and getting them out."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO

import click

from verger.cli.arguments import vault_option
from verger.cli.client import Client
from verger.cli.output import Group, show
from verger.cli.write_results import undo_hint
from verger.shared.errors import Code, VergerError
from verger.shared.messages.attachments import PutAttachment, ReadAttachmentPart
from verger.shared.messages.uploads import PART_BYTES

_ROUTE = "/api/vaults/{vault}/attachment"


@click.group(cls=Group)
def attachment() -> None:
    """Upload and download PDFs, images and other files."""


@attachment.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("path", default="")
@click.option("--replace", is_flag=True, help="Replace the file that is at PATH.")
@vault_option
def put(file: Path, path: str, replace: bool, vault: str) -> None:
    """Upload FILE to PATH in the vault. With no PATH, or one that ends in /, it keeps its name."""
    if not file.is_file():
        raise VergerError(Code.INVALID, f"{file} is a pipe or a device. Save it to a file first.")
    request = PutAttachment(vault, path if path.rpartition("/")[2] else path + file.name)
    headers = {"If-Match": "*"} if replace else {}
    with file.open("rb") as stream:
        size = file.stat().st_size
        done = Client.from_env().upload(f"PUT {_ROUTE}", request, stream, size, **headers)
    stored = f"Stored {done.path} ({done.size:,} bytes)."
    show(done, "\n".join([stored, *undo_hint(done.id, vault)]))


@attachment.command()
@click.argument("path")
@click.argument("file", required=False, type=click.Path(allow_dash=True, path_type=Path))
@click.option("--replace", is_flag=True, help="Replace FILE if it exists.")
@vault_option
def get(path: str, file: Path | None, replace: bool, vault: str) -> None:
    """Download PATH to FILE. By default it keeps its name, and - is standard output."""
    file = file or Path()
    if file.is_dir():
        file /= PurePosixPath(path).name
    to_stdout = str(file) == "-"
    if file.exists() and not to_stdout:
        if not file.is_file():
            raise VergerError(Code.INVALID, f"{file} is not a file. Pass -, and redirect it.")
        if not replace:
            raise VergerError(Code.CONFLICT, f"{file} exists. Name another, or pass --replace.")
    fields, timeout = {"vault": vault, "path": path}, ReadAttachmentPart.timeout
    with (
        _saving(None if to_stdout else file) as target,
        Client.from_env().open(f"GET {_ROUTE}", fields, {}, timeout) as response,
    ):
        while piece := response.read(PART_BYTES):
            with _save_errors(file):
                target.write(piece)
        if response.length:
            raise VergerError(Code.UNAVAILABLE, f"The download of '{path}' broke off. Try again.")
    if not to_stdout:
        show({"path": path, "file": str(file)}, f"Saved {file}.")


@contextmanager
def _saving(file: Path | None) -> Iterator[IO[bytes]]:
    """A stream that becomes the file only once it is whole. With no file, standard output."""
    if file is None:
        yield sys.stdout.buffer
        return
    with _save_errors(file), TemporaryDirectory(prefix=".verger-", dir=file.parent) as folder:
        with (partial := Path(folder, file.name)).open("wb") as stream:
            yield stream
        partial.replace(file)


@contextmanager
def _save_errors(file: Path) -> Iterator[None]:
    """Tell a failure of the local disk from a failure of the server."""
    try:
        yield
    except OSError as error:
        raise VergerError(Code.INVALID, f"{file} cannot be written: {error.strerror}.") from error
