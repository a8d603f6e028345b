"""A whole vault in memory, as a merge reads it and as it will leave it."""

import os
import stat
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from hashlib import file_digest
from pathlib import Path

from verger.shared import limits
from verger.shared.errors import Code, VergerError
from verger.shared.notes.duplicates import counters
from verger.shared.notes.frontmatter import Frontmatter
from verger.shared.notes.markdown import decode_note
from verger.shared.notes.name_index import NameIndex
from verger.shared.notes.names import name_of
from verger.shared.notes.parse import Parsed, parse_note
from verger.shared.paths import (
    CONVENTIONS,
    VAULT_JSON,
    clean_path,
    is_excluded,
    is_markdown,
    printable,
    real_path,
)
from verger.shared.schema import Guard, Schema
from verger.shared.visibility import Visibility
from verger.triage.ledger.contents import digest


@dataclass(frozen=True)
class SnapshotFile:
    """A note has its `text`. Any other file is read from its `origin` only when it is written."""

    path: str
    origin: Path
    hash: bytes = b""
    mode: int | None = None
    text: str | None = None
    note: Parsed | None = None
    skipped: str | None = None
    """Why it cannot be copied."""

    def with_text(self, text: str) -> "SnapshotFile":
        if text == self.text:
            return self
        note = parse_note(self.path, text)
        return replace(self, text=text, note=note, hash=digest(text.encode()))

    def with_path(self, path: str) -> "SnapshotFile":
        if self.text is None or name_of(path) == name_of(self.path):
            return replace(self, path=path)
        return replace(self, path=path, note=parse_note(path, self.text))

    @property
    def counters(self) -> dict[str, int]:
        return counters(Frontmatter(self.note.frontmatter)) if self.note else {}

    def content(self) -> bytes:
        return self.origin.read_bytes() if self.text is None else self.text.encode()


@dataclass
class VaultSnapshot:
    id: str
    uid: str
    root: Path
    schema: Schema
    guard: Guard
    files: dict[str, SnapshotFile] = field(default_factory=dict)
    symlinks: dict[str, str] = field(default_factory=dict)
    """Where each leads, if it stays inside the vault."""

    def is_hidden(self, file: SnapshotFile, path: str | None = None) -> bool:
        """Whether the file is hidden from agents here, or would be at another path."""
        return not Visibility(self.guard, self.symlinks).can_read(path or file.path, file.note)

    def name_index(self) -> NameIndex:
        name_index = NameIndex()
        for path, file in self.files.items():
            name_index.replace(path, None, file)
        return name_index

    def read(self) -> "VaultSnapshot":
        """Read every file except vault.json and the conventions. Blocks."""
        root = self.root
        for path in sorted(_walk(root)) if root.exists() else ():
            if path not in (VAULT_JSON, CONVENTIONS):
                try:
                    self.files[path] = self._read_file(root, path)
                except VergerError as error:
                    name = printable(path)
                    self.files[name] = SnapshotFile(name, root / path, skipped=error.message)
        return self

    def _read_file(self, root: Path, path: str) -> SnapshotFile:
        origin = root / clean_path(path)
        status = origin.lstat()
        if stat.S_ISLNK(status.st_mode):
            real = self.symlinks[path] = real_path(root, path)
            raise VergerError(Code.INVALID, f"It is a symlink to '{real}'.")
        if not stat.S_ISREG(status.st_mode):
            raise VergerError(Code.INVALID, "It is not a regular file.")
        if status.st_size > limits.ATTACHMENT_BYTES:
            size = limits.ATTACHMENT_BYTES // limits.MB
            raise VergerError(Code.TOO_LARGE, f"It is over {size} MB: copy it by hand.")
        mode = stat.S_IMODE(status.st_mode)
        if is_markdown(path) and status.st_size <= limits.NOTE_BYTES:
            text = decode_note(origin.read_bytes())
            if text is not None:
                return SnapshotFile(path, origin, mode=mode).with_text(text)
        with origin.open("rb") as stream:
            return SnapshotFile(path, origin, file_digest(stream, "sha256").digest(), mode)


def _walk(root: Path, folder: str = "") -> Iterator[str]:
    """List the files. An unreadable folder raises, since a merge must not treat it as empty."""
    with os.scandir(root / folder) as found:
        for item in found:
            if is_excluded(item.name):
                continue
            if item.is_dir(follow_symlinks=False):
                yield from _walk(root, f"{folder}{item.name}/")
            else:
                yield folder + item.name
