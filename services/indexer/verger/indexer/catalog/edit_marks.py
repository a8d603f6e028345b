"""The waiting edits that agents are told of, beside the notes that those would change."""

from verger.shared.notes.edits import is_editable
from verger.shared.waiting_edits import WaitingEdit, edit_marks


class EditMarks:
    def __init__(self) -> None:
        self._by_path: dict[str, list[WaitingEdit]] = {}
        self._stale: dict[str, set[int]] = {}

    def __len__(self) -> int:
        """How many edits wait, stale ones included."""
        return sum(map(len, self._by_path.values()))

    def __contains__(self, path: str) -> bool:
        """Whether edits of a note wait, so that `check` needs its text."""
        return path in self._by_path

    def replace(self, by_path: dict[str, list[WaitingEdit]]) -> list[str]:
        """Take these as the vault's edits. Returns the notes that need a new `check`."""
        old, self._by_path = self._by_path, by_path
        return [path for path in by_path if by_path[path] != old.get(path)]

    def check(self, path: str, text: str, log_section: str) -> None:
        """Find which of a note's edits are stale, given its text. Any thread may call it."""
        if edits := self._by_path.get(path):
            self._stale[path] = {
                edit.id
                for edit in edits
                if edit.replaces and not is_editable(text, log_section, edit.replaces)
            }

    def of(self, path: str) -> list[str]:
        """Describe a note's newest edits that can still be accepted, and count the rest."""
        if path not in self._by_path:
            return []
        stale = self._stale.get(path, ())
        return edit_marks([edit for edit in self._by_path[path] if edit.id not in stale])
