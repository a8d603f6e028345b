"""A list of a vault's files, as a merge reads it and as it will leave it."""

import stat
from dataclasses import dataclass, field, replace
from io import BytesIO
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
    is_markdown,
    printable,
    real_path,
)
from verger.shared.rules import Guard, Rules
from verger.shared.schema import Schema
from verger.shared.visibility import Reason, Visibility
from verger.triage.storage import disk
from verger.triage.streamed import Content, Streamed, hash_of, opener_of
from verger.triage.writing.view import ReadableVault


@dataclass(frozen=True, slots=True)
class SnapshotFile:
    """A file's metadata. Its content stays on the disk, unless the merge has changed it."""

    path: str
    content: Content = b""
    mode: int | None = None
    note: Parsed | None = None
    skipped: str | None = None
    """Why it cannot be copied."""

    @property
    def hash(self) -> bytes:
        return hash_of(self.content)

    @property
    def text(self) -> str | None:
        """A note's text, or None for any other file."""
        return self.read().decode() if self.note else None

    @property
    def counters(self) -> dict[str, int]:
        return counters(Frontmatter(self.note.frontmatter)) if self.note else {}

    def read(self) -> bytes:
        """The content. Raises SourceChangedError if the file has changed since the snapshot."""
        if isinstance(self.content, bytes):
            return self.content
        self.content.copy_to(copy := BytesIO())
        return copy.getvalue()

    def with_text(self, text: str) -> "SnapshotFile":
        if text.encode() == self.content:
            return self
        return replace(self, content=text.encode(), note=parse_note(self.path, text))

    def with_path(self, path: str) -> "SnapshotFile":
        if self.note is None or name_of(path) == name_of(self.path):
            return replace(self, path=path)
        return replace(self, path=path, note=parse_note(path, self.text or ""))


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

    @classmethod
    def of(cls, id: str, uid: str, root: Path, rules: Rules) -> "VaultSnapshot":
        """Read a vault's folder. Blocks. Refuses a vault whose vault.json is malformed."""
        if rules.warning or not rules.guard:
            raise VergerError(
                Code.CONFLICT, f"Nothing was written. Fix the vault '{id}' first. {rules.warning}"
            )
        return cls(id, uid, root, rules.schema, rules.guard)._read()

    @classmethod
    def of_vault(cls, vault: ReadableVault) -> "VaultSnapshot":
        return cls.of(vault.id, vault.uid, vault.root, vault.rules)

    def is_hidden(self, file: SnapshotFile, path: str | None = None) -> bool:
        """Whether the file is hidden from agents here, or would be at another path."""
        return self.why_hidden(file, path) is not None

    def why_hidden(self, file: SnapshotFile, path: str | None = None) -> Reason | None:
        return Visibility(self.guard, self.symlinks).why_hidden(path or file.path, file.note)

    def name_index(self) -> NameIndex:
        name_index = NameIndex()
        for path, file in self.files.items():
            name_index.replace(path, None, file)
        return name_index

    def _read(self) -> "VaultSnapshot":
        """Read every file except vault.json and the conventions."""
        root = self.root
        # A merge must not take a folder that it cannot read for an empty one.
        for path in sorted(disk.walk(root, skip_unreadable=False)) if root.exists() else ():
            if path not in (VAULT_JSON, CONVENTIONS):
                try:
                    self.files[path] = self._read_file(root, path)
                except VergerError as error:
                    name = printable(path)
                    self.files[name] = SnapshotFile(name, skipped=error.message)
        return self

    def _read_file(self, root: Path, path: str) -> SnapshotFile:
        origin = root / clean_path(path)
        status = origin.lstat()
        if stat.S_ISLNK(status.st_mode):
            real = self.symlinks[path] = real_path(root, path)
            raise VergerError(Code.INVALID, f"It is a symlink to '{real}'.")
        if not stat.S_ISREG(status.st_mode):
            raise VergerError(Code.INVALID, "It is not a regular file.")
        mode = stat.S_IMODE(status.st_mode)
        if not is_markdown(path) or status.st_size > limits.NOTE_BYTES:
            return SnapshotFile(path, Streamed.of_file(origin), mode)
        data = origin.read_bytes()
        text = decode_note(data)
        content = Streamed(hash_of(data), len(data), opener_of(origin))
        return SnapshotFile(path, content, mode, None if text is None else parse_note(path, text))
