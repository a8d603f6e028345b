"""Verger's state as one gzipped tar file. The notes are not in it: they are the vaults' own."""

import gzip
import os
import shutil
import sqlite3
import tarfile
import tempfile
import zlib
from contextlib import ExitStack, closing, suppress
from pathlib import Path, PurePosixPath
from typing import IO

import msgspec

from verger.shared import clock
from verger.shared.errors import Code, VergerError
from verger.shared.registry import Registry
from verger.shared.settings import Settings
from verger.shared.state_files import check_version, fsync_path, save_json

VERSION = 1

_MANIFEST = "verger-backup.json"
_FOLDERS = ("registry", "triage", "gateway", "capture", "agents")
"""The indexer's is left out: it holds only a cache."""
_NOT_PORTABLE = ("nats-password", "address")
_UPLOADS = "triage/uploads"
_LEDGER_FILES = "triage/files"
"""These can be large and never change, so they go into the archive without a copy."""
_ASIDE = ".restore-"


class _Manifest(msgspec.Struct):
    version: int


def write_backup(settings: Settings, stream: IO[bytes]) -> None:
    """Safe while the server runs."""
    if not any((settings.home / name).is_dir() for name in _FOLDERS):
        raise VergerError(
            Code.NOT_FOUND, f"{settings.home} holds no state. Set VERGER_HOME as the server does."
        )
    while True:
        with tempfile.TemporaryDirectory() as temporary:
            registry, copy = Registry.load(settings.registry_file), Path(temporary)
            _copy_state(settings.home, copy)
            # The ledger and the tokens name vaults, so they must be of the same moment as these.
            if Registry.load(settings.registry_file) != registry:
                continue
            save_json(copy / _MANIFEST, _Manifest(VERSION))
            with tarfile.open(fileobj=stream, mode="w|gz") as archive:
                archive.add(copy / _MANIFEST, _MANIFEST)
                for name in _FOLDERS:
                    archive.add(copy / name, name)
                for file in (settings.home / _LEDGER_FILES).glob("*"):
                    with suppress(FileNotFoundError):  # It was pruned meanwhile.
                        archive.add(file, f"{_LEDGER_FILES}/{file.name}")
            return


def restore_backup(settings: Settings, stream: IO[bytes]) -> str:
    """Replace the state once the whole backup has been read. Tells where the old state went."""
    aside = f"{_ASIDE}replaced-{clock.now():%Y%m%d-%H%M%S-%f}"
    settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with ExitStack() as stack:
        # Under compose each folder is a volume, and a rename cannot cross from one to another.
        staged: dict[str, Path] = {}
        for name in _FOLDERS:
            (settings.home / name).mkdir(mode=0o700, exist_ok=True)
            staged[name] = Path(stack.enter_context(_stage_in(settings.home / name)))
        try:
            _unpack(stream, staged)
        except (tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError, ValueError) as error:
            raise VergerError(
                Code.INVALID, f"That is not a whole Verger backup ({error}). Nothing was changed."
            ) from error
        for folder in staged.values():
            _swap_in(folder, folder.parent / aside)
    return aside


def _stage_in(folder: Path) -> tempfile.TemporaryDirectory[str]:
    try:
        return tempfile.TemporaryDirectory(prefix=_ASIDE, dir=folder)
    except PermissionError as error:
        raise VergerError(
            Code.STORAGE_FAILED,
            f"{folder} is not writable. Give it to uid {os.geteuid()}, and restore again. "
            "Nothing was changed.",
        ) from error


def _is_state(entry: Path) -> bool:
    return entry.name not in _NOT_PORTABLE and not entry.name.startswith(_ASIDE)


def _copy_state(home: Path, copy: Path) -> None:
    for name in _FOLDERS:
        (copy / name).mkdir()
        with suppress(FileNotFoundError):
            for entry in filter(_is_state, (home / name).iterdir()):
                if f"{name}/{entry.name}" not in (_UPLOADS, _LEDGER_FILES):
                    _copy(entry, copy / name / entry.name)


def _copy(source: Path, target: Path) -> None:
    # A running server's temporary files, and runs that it cleans, can go at any moment.
    with suppress(FileNotFoundError):
        if source.is_dir():
            target.mkdir()
            for entry in source.iterdir():
                _copy(entry, target / entry.name)
        elif source.suffix == ".sqlite":
            _copy_database(source, target)
        elif source.is_file() and not source.suffix.startswith(".sqlite-"):
            shutil.copy2(source, target)


def _copy_database(source: Path, target: Path) -> None:
    target.touch(mode=0o600)
    try:
        with closing(sqlite3.connect(source)) as live, closing(sqlite3.connect(target)) as copy:
            live.backup(copy)
    except sqlite3.Error as error:
        raise VergerError(
            Code.STORAGE_FAILED, f"{source} cannot be copied ({error}). Check it and its disk."
        ) from error


def _unpack(stream: IO[bytes], staged: dict[str, Path]) -> None:
    # tarfile's own gzip reader never looks at the checksum.
    with gzip.open(stream) as plain, tarfile.open(fileobj=plain, mode="r|") as archive:
        first = archive.next()
        if not (first and first.name == _MANIFEST and (manifest := archive.extractfile(first))):
            raise ValueError("it has no manifest")
        found = msgspec.json.decode(manifest.read(), type=_Manifest).version
        check_version(Path("The backup"), found, VERSION)
        while member := archive.next():
            if member.isfile() and (content := archive.extractfile(member)):
                _save(content, member, _place(member.name, staged))
        plain.read()


def _place(name: str, staged: dict[str, Path]) -> Path:
    folder, *rest = PurePosixPath(name).parts
    if folder not in staged or not rest or ".." in rest:
        raise ValueError(f"{name!r} does not belong in it")
    return staged[folder].joinpath(*rest)


def _save(content: IO[bytes], member: tarfile.TarInfo, file: Path) -> None:
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with file.open("xb") as stream:
        file.chmod(member.mode & 0o755)
        shutil.copyfileobj(content, stream)
        stream.flush()
        os.fsync(stream.fileno())
    os.utime(file, (member.mtime, member.mtime))


def _swap_in(staged: Path, aside: Path) -> None:
    folder = staged.parent
    for old in list(filter(_is_state, folder.iterdir())):
        aside.mkdir(mode=0o700, exist_ok=True)
        old.rename(aside / old.name)
    for new in list(filter(_is_state, staged.iterdir())):
        new.rename(folder / new.name)
    fsync_path(folder)
