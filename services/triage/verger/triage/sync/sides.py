"""One side of a merge: its files, what it changed, and what it hides from agents."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from verger.shared.errors import VergerError
from verger.shared.notes.markdown import decode_note
from verger.shared.notes.parse import parse_note
from verger.shared.obsidian import ObsidianSettings, read_settings, settings_files
from verger.shared.paths import CONVENTIONS, VAULT_JSON, clean_path, is_markdown
from verger.shared.rules import Guard
from verger.shared.schema import Schema, parse_schema
from verger.shared.visibility import Visibility
from verger.triage.git.objects import GitFile, GitFiles
from verger.triage.git.trees import Trees, changed
from verger.triage.sync.move_finder import text_lines

SETUP_FILES = (VAULT_JSON, CONVENTIONS)


@dataclass(frozen=True)
class MergeSide:
    trees: Trees
    base: GitFiles
    files: GitFiles
    guard: Guard | None
    """None if the side has never had readable settings, and so hides everything."""

    @cached_property
    def changes(self) -> dict[str, GitFile | None]:
        """What it changed since the base, among the files that a vault may hold."""
        return {
            path: file if can_check_out(path, file) else None
            for path, file in changed(self.base, self.files).items()
            if path != VAULT_JSON and can_check_out(path, self.base.get(path) or file)
        }

    @cached_property
    def written(self) -> list[str]:
        return [path for path, file in self.changes.items() if file and path not in SETUP_FILES]

    @cached_property
    def newly_hidden_lines(self) -> set[str]:
        """The lines of the hidden notes that it wrote."""
        notes = ((path, self.files[path]) for path in self.written if is_markdown(path))
        hidden = (
            file for path, file in notes if self.hides(path) or is_private(self.trees, path, file)
        )
        return {line for file in hidden for line in text_lines(self.trees.read(file))}

    def hides(self, path: str) -> bool:
        """Whether its settings hide this path, whatever the file holds."""
        return not self._visibility.can_read(path, None)

    @cached_property
    def _visibility(self) -> Visibility:
        return Visibility(self.guard, {})


def can_check_out(path: str, file: GitFile | None) -> bool:
    """Whether this is a plain file, at a path that a vault may hold."""
    try:
        return file is not None and file.is_plain and clean_path(path) == path
    except VergerError:
        return False


def is_private(trees: Trees, path: str, file: GitFile) -> bool:
    """Whether a note is hidden by its own properties."""
    return is_markdown(path) and parse_note(path, decode_note(trees.read(file)) or "").private


def schema_of(trees: Trees, file: GitFile | None) -> Schema | None:
    """A vault.json's schema, or None if it is absent or malformed."""
    with suppress(VergerError):
        if file and file.is_plain:
            return parse_schema(trees.read(file), "vault")
    return None


def committed_obsidian_settings(trees: Trees, files: GitFiles) -> ObsidianSettings:
    """The settings in a commit's `.obsidian` folder, which is never checked out."""
    with TemporaryDirectory(prefix="verger-merge-") as folder:
        Path(folder, ".obsidian").mkdir()
        for place in map(Path, settings_files(Path(folder))):
            if (file := files.get(place.relative_to(folder).as_posix())) and file.is_plain:
                place.parent.mkdir(parents=True, exist_ok=True)
                place.write_bytes(trees.read(file))
        return read_settings(Path(folder))
