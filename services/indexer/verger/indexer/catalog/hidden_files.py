"""The files that are hidden from agents, kept up to date so that no request checks them all."""

from collections.abc import Callable, Mapping

from verger.indexer.catalog.dirty_set import DirtySet
from verger.indexer.disk.entries import Entry
from verger.shared.schema import Guard
from verger.shared.visibility import Reason, Visibility


class HiddenFiles:
    """Caches what `Visibility` says of each file."""

    def __init__(self, entries: Mapping[str, Entry], guard: Guard | None) -> None:
        self.symlinks: dict[str, str] = {}
        self.visibility = Visibility(guard, self.symlinks)
        self._entries = entries
        self._hidden: dict[str, Reason] = {}
        self._dirty = DirtySet()

    @property
    def guard(self) -> Guard:
        return self.visibility.require_settings()

    def of_agent(self) -> Callable[[str], bool]:
        """`sees`, for an agent's request. Raises FORBIDDEN while agents are refused."""
        self.visibility.require_settings()
        return self.sees

    def sees(self, path: str) -> bool:
        """Whether agents may read the file at this path, which need not exist."""
        if path in self._entries and path not in self._dirty:
            return path not in self._hidden
        return self._why_hidden(path) is None

    def hidden(self) -> Mapping[str, Reason]:
        """Every hidden file, with the rule that hides it."""
        self.update(len(self._dirty))
        return self._hidden

    def set_guard(self, guard: Guard | None) -> None:
        if guard != self.visibility.guard:
            self.visibility = Visibility(guard, self.symlinks)
            self._dirty.update(self._entries)

    def replace(self, path: str, new: Entry | None) -> None:
        """Note that a file has changed or gone."""
        self._dirty.add(path)
        old_real = self.symlinks.pop(path, None)
        if new and new.real:
            self.symlinks[path] = new.real
        if self.symlinks.get(path) != old_real:
            self._dirty.update(self._entries)

    def update(self, limit: int) -> bool:
        """Check up to `limit` changed files. Returns whether any are left."""
        for path in self._dirty.take(limit):
            if path in self._entries and (reason := self._why_hidden(path)):
                self._hidden[path] = reason
            else:
                self._hidden.pop(path, None)
        return bool(self._dirty)

    def _why_hidden(self, path: str) -> Reason | None:
        entry = self._entries.get(path)
        return self.visibility.why_hidden(path, entry.note if entry else None)
