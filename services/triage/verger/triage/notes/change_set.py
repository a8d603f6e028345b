"""Collecting a plan's file changes, when several steps may change the same note."""

from verger.shared.errors import Code, VergerError
from verger.shared.etags import etag, etag_matches
from verger.shared.notes.markdown import decode_note
from verger.triage.plans import Change, Record, move
from verger.triage.writing.view import VaultView


class ChangeSet:
    """Files are named by the paths that they have before the plan, even once they are moved."""

    def __init__(self, view: VaultView) -> None:
        self.view = view
        self.moves: dict[str, str] = {}
        self.records: list[Record] = []
        """What the plan must store in the ledger along with these changes."""
        self._before: dict[str, bytes] = {}
        self._after: dict[str, bytes | None] = {}

    def read(self, path: str) -> bytes:
        """The file as it is on the disk. It is read once, so what was checked is what changes."""
        if path not in self._before:
            self._before[path] = self.view.existing(path)
        return self._before[path]

    def current(self, path: str) -> bytes:
        """The file with the changes so far."""
        after = self._after.get(path)
        return self.read(path) if after is None else after

    def text(self, path: str) -> str:
        """The note's text with the changes so far. Refuses a note that cannot be edited."""
        if path in self._before and (text := decode_note(self.current(path))) is not None:
            return text
        text = self.view.text(path)
        self._before[path] = text.encode()
        return text

    def write(self, path: str, text: str) -> None:
        self.read(path)
        self._after[path] = text.encode()

    def move(self, path: str, to: str) -> None:
        self._after.setdefault(path, self.read(path))
        self.moves[path] = to

    def delete(self, path: str) -> None:
        self.read(path)
        self._after[path] = None

    def require_version(self, path: str, *expected: str | None) -> None:
        """Raise STALE unless the file has each of the ETags that are given."""
        if not all(etag_matches(tag, etag(self.read(path))) for tag in expected if tag is not None):
            raise VergerError(
                Code.STALE,
                f"'{path}' has changed since you read it, so nothing was done. Read it again.",
                path=path,
            )

    def changes(self) -> list[Change]:
        changes = []
        for path, after in self._after.items():
            if after is None:
                changes.append(Change(path, self._before[path], None))
            else:
                changes += move(path, self.moves.get(path, path), self._before[path], after)
        return changes
