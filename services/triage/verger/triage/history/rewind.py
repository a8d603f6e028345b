"""Working out what a vault's files must hold once some writes are undone."""

from collections import Counter
from contextlib import suppress

from verger.shared.errors import VergerError
from verger.shared.notes.log import remove_entries
from verger.shared.notes.markdown import decode_note
from verger.shared.paths import is_markdown
from verger.triage.ledger.edits import acceptance_of
from verger.triage.ledger.entries import ChangeRow, EntryRow
from verger.triage.plans import Change, Operation
from verger.triage.streamed import Content, Streamed, hash_of
from verger.triage.writing.view import VaultView


def is_undoable(row: EntryRow) -> bool:
    """Whether a bulk undo takes it back. An undo is taken back only by its own id."""
    return not row.undone and row.operation not in (Operation.SETUP, Operation.UNDO)


class _Log:
    """A note from whose Log bullets are removed, all in one pass at the end."""

    def __init__(self, text: str, section: str) -> None:
        self._text, self._section = text, section
        lines = [line.rstrip() for line in text.split("\n")]
        _, not_bullets = remove_entries(text, section, lines)
        self._left = Counter(lines) - Counter(not_bullets)
        self.removed: list[str] = []

    def remove(self, bullet: str) -> bool:
        """Remove the last bullet that reads exactly so. Returns whether there was one."""
        if not self._left[bullet]:
            return False
        self._left[bullet] -= 1
        self.removed.append(bullet)
        return True

    def rest(self) -> bytes:
        text, _ = remove_entries(self._text, self._section, self.removed)
        return text.encode()


class _File:
    """One path during a rewind. Versions go by their hash, and only the last is ever loaded."""

    def __init__(self, view: VaultView, path: str) -> None:
        self._view, self._path = view, path
        self._on_disk: Content | None = view.read(path) if is_markdown(path) else view.file(path)
        self._hash = self._hash_on_disk = None if self._on_disk is None else hash_of(self._on_disk)
        self._log: _Log | None = None
        self.moved_from: str | None = None
        self.mode: int | None = None

    @property
    def exists(self) -> bool:
        return self._hash is not None

    def is_unedited(self, hash: bytes | None) -> bool:
        """Whether it is at this version, with no bullet removed."""
        return self._hash == hash and not (self._log and self._log.removed)

    def has(self, hash: bytes | None) -> bool:
        if self._log and self._log.removed:
            return hash_of(self._log.rest()) == hash
        return self._hash == hash

    def restore(self, hash: bytes | None) -> None:
        self._hash, self._log = hash, None

    def log(self) -> _Log | None:
        """None if it is missing, empty or not text."""
        if self._log is None:
            content = self.content()
            text = isinstance(content, bytes) and decode_note(content)
            self._log = _Log(text, self._view.schema.append_section) if text else None
        return self._log

    def original(self) -> Content | None:
        """What is on disk. The ledger's own record of it is preferred, as it may point to git."""
        if isinstance(self._on_disk, Streamed):
            with suppress(VergerError):
                return self._view.ledger.content(self._on_disk.hash)
        return self._on_disk

    def content(self) -> Content | None:
        if self._log:
            return self._log.rest()
        if self._hash == self._hash_on_disk:
            return self._on_disk
        return self._view.ledger.content(self._hash)


class Rewind:
    """The vault as it will be once the entries given so far, newest first, are taken back."""

    def __init__(self, view: VaultView) -> None:
        self._view, self._ledger = view, view.ledger
        self._files: dict[str, _File] = {}
        self._histories: dict[str, list[EntryRow]] = {}
        self.undone: dict[int, None] = {}
        """An ordered set."""
        self.blocked: list[int] = []
        self.obstacles: dict[str, int] = {}
        """Each path that has changed since, and the entry that it blocks."""

    def take_back(self, row: EntryRow) -> None:
        row.require_content()
        changes = self._ledger.change_rows(row.id)
        if row.operation == Operation.APPEND:
            [change] = changes
            if self._file(change.path).is_unedited(change.after):
                self._restore(row.id, changes)
            else:
                self._remove_bullet(row, change.path)
            return
        accepted = row.operation == Operation.PROPOSE_EDIT and acceptance_of(self._ledger, row.id)
        if accepted and accepted[0] not in self.undone:
            self._block(row.id, [accepted[1]])
            return
        changed = [each.path for each in changes if not self._file(each.path).has(each.after)]
        if not changed:
            self._restore(row.id, changes)
        elif len(changes) > 1 or not self._is_discarded(changed[0]):
            self._block(row.id, changed)

    def changes(self) -> list[Change]:
        changes = (
            Change(path, file.original(), file.content(), file.moved_from, file.mode)
            for path, file in self._files.items()
        )
        return [change for change in changes if change.before != change.after]

    def _file(self, path: str) -> _File:
        if path not in self._files:
            self._files[path] = _File(self._view, path)
        return self._files[path]

    def _block(self, id: int, paths: list[str]) -> None:
        self.blocked.append(id)
        self.obstacles.update(dict.fromkeys(paths, id))

    def _restore(self, id: int, changes: list[ChangeRow]) -> None:
        moved_to = {change.moved_from: change.path for change in changes}
        for change in sorted(changes, key=lambda change: change.before is None):
            file, source = self._file(change.path), moved_to.get(change.path)
            if source:
                source = self._file(source).moved_from or source
            if source not in (None, change.path):
                file.moved_from = source
            elif change.before is None:
                file.moved_from = None
            file.restore(change.before)
            file.mode = change.mode
        self.undone[id] = None

    def _remove_bullet(self, row: EntryRow, path: str) -> None:
        if not self._file(path).exists:
            path = self._ledger.moved_to(path, after=row.id)
        if log := self._file(path).log():
            if log.remove(row.bullet or ""):
                self.undone[row.id] = None
        elif not self._is_discarded(path):
            self._block(row.id, [path])

    def _is_discarded(self, path: str) -> bool:
        """Whether a person has thrown the note away, and so all that was written to it."""
        if path not in self._histories:
            self._histories[path] = list(filter(is_undoable, self._ledger.find(path=path)))
        last = next((row for row in self._histories[path] if row.id not in self.undone), None)
        thrown_away = last is not None and last.operation in (Operation.REJECT, Operation.DELETE)
        return thrown_away and not self._file(path).exists
