"""Importing an export or a folder of markdown."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO
from zipfile import ZipFile

import click

from verger.cli.arguments import vault_option
from verger.cli.client import Client, ask
from verger.cli.commands.vault_settings import describe_files
from verger.cli.output import Command
from verger.cli.progress import Reading, showing_progress
from verger.cli.write_results import show_write_result
from verger.shared import limits
from verger.shared.errors import Code, VergerError
from verger.shared.messages.imports import GetImportProgress, Import, Imported
from verger.shared.messages.reads import Skipped
from verger.shared.paths import is_excluded, is_misnamed, printable
from verger.shared.private_names import is_private_folder
from verger.shared.wording import count

_ROUTE = "/api/vaults/{vault}/import"
_SOURCES = {"chatgpt": "ChatGPT", "claude": "Claude", "notion": "Notion", "markdown": "markdown"}


@click.command("import", cls=Command)
@click.argument("file", type=click.Path(exists=True, path_type=Path))
@click.option("--dry-run", is_flag=True, help="Show what would be added, and add nothing.")
@vault_option
def import_(file: Path, dry_run: bool, vault: str) -> None:
    """Import a ChatGPT, Claude or Notion export, or markdown files.

    FILE is a zip, an export's JSON file or a folder.
    """
    request = Import(vault, dry_run, name=None if file.is_dir() else printable(file.name))
    left_out: list[Skipped] = []
    with _opened(file, left_out) as stream:
        size = os.fstat(stream.fileno()).st_size
        if size > limits.IMPORT_BYTES:
            raise VergerError(
                Code.TOO_LARGE,
                f"{file} is over {limits.IMPORT_BYTES // limits.MB:,} MB. Import it in parts.",
            )

        def read_progress() -> Reading | None:
            if (sent := os.lseek(stream.fileno(), 0, os.SEEK_CUR)) < size:
                return Reading("Uploading", sent, size)
            now = ask(f"GET {_ROUTE}", GetImportProgress(vault))
            return Reading(now.stage.capitalize(), now.done, now.total) if now.stage else None

        with showing_progress(read_progress):
            done = Client.from_env().upload(f"POST {_ROUTE}", request, stream, size)
    done.left_out += left_out
    show_write_result(done, vault, *_describe(done, dry_run))


@contextmanager
def _opened(file: Path, left_out: list[Skipped]) -> Iterator[IO[bytes]]:
    """The file to upload. A folder is zipped first."""
    if not (file.is_dir() or file.is_file()):
        raise VergerError(Code.INVALID, f"{file} is a pipe or a device. Save it to a file first.")
    with TemporaryFile() if file.is_dir() else file.open("rb") as stream:
        if file.is_dir():
            _zip(file.resolve(), stream, left_out)
            stream.seek(0)
        yield stream


def _zip(folder: Path, stream: IO[bytes], left_out: list[Skipped]) -> None:
    # A folder such as Journal keeps its name, since that is what hides it from agents.
    top = folder.parent if is_private_folder(folder.name) else folder
    waiting = [folder]
    with ZipFile(stream, "w", strict_timestamps=False) as archive:
        for each in (path for parent in waiting for path in sorted(parent.iterdir())):
            name = each.relative_to(top).as_posix()
            if is_misnamed(name) or each.is_symlink() or not (each.is_dir() or each.is_file()):
                left_out.append(Skipped(printable(name), "It is not a plain file, plainly named."))
            elif each.is_file():
                archive.write(each, name)
            elif not is_excluded(each.name):
                waiting.append(each)
            elif (daily_notes := each / "daily-notes.json").is_file():
                # The server reads it to learn which folder must stay hidden.
                archive.write(daily_notes, f"{name}/{daily_notes.name}")
            else:
                left_out.append(Skipped(name, "Dot-folders and node_modules are not imported."))


def _describe(done: Imported, dry_run: bool) -> list[str]:
    added = f"{count(done.notes, 'note')} and {count(done.attachments, 'attachment')}"
    had = f" The vault already had {done.unchanged:,}." if done.unchanged else ""
    verb = "Would import" if dry_run else "Imported"
    moved = [Skipped(step.to or step.path, step.reason or "") for step in done.review]
    return [
        *(done.paths or ()),
        f"{verb} {added} from {_SOURCES[done.format]}.{had}",
        *describe_files("To review:", moved),
        *describe_files("Left out:", done.left_out),
        *([done.notice] if done.notice else ()),
    ]
