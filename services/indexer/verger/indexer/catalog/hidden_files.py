"""Which files an agent may know of."""

from collections.abc import Callable, Iterator, Mapping, Set

from verger.indexer.catalog.dirty_set import DirtySet
from verger.indexer.disk.entries import Entry
from verger.shared.errors import Code, VergerError
from verger.shared.paths import is_conflict_copy
from verger.shared.schema import Guard


class HiddenFiles:
    def __init__(self, entries: Mapping[str, Entry], guard: Guard | None) -> None:
        self.symlinks: dict[str, str] = {}
        self._entries = entries
        self._guard = guard
        self._hidden: set[str] = set()
        self._unjudged = DirtySet()

    @property
    def guard(self) -> Guard:
        """Refuses the agent if the vault has never said what agents may not touch."""
        if self._guard is None:
            raise VergerError(
                Code.FORBIDDEN,
                "vault.json is malformed, so agents are refused. Ask the vault's owner to mend it.",
            )
        return self._guard

    def of_agent(self) -> Callable[[str], bool]:
        """`sees`, once it is known that agents are let in at all."""
        _ = self.guard
        return self.sees

    def set_policy(self, guard: Guard | None) -> None:
        if guard != self._guard:
            self._guard = guard
            self._unjudged.update(self._entries)

    def replace(self, path: str, new: Entry | None) -> None:
        self._unjudged.add(path)
        old_real = self.symlinks.pop(path, None)
        if new and new.real:
            self.symlinks[path] = new.real
        if self.symlinks.get(path) != old_real:
            self._unjudged.update(self._entries)

    def settle(self, files: int) -> bool:
        """Judge up to so many changed files, and tell whether any are left."""
        for path in self._unjudged.take(files):
            self._hidden.discard(path)
            if path in self._entries and self._hides(path):
                self._hidden.add(path)
        return bool(self._unjudged)

    def hidden(self) -> Set[str]:
        self.settle(len(self._unjudged))
        return self._hidden

    def sees(self, path: str) -> bool:
        if path in self._entries and path not in self._unjudged:
            return path not in self._hidden
        return not self._hides(path)

    def _hides(self, path: str) -> bool:
        """A file is hidden if any path that reaches it is.

        So is every conflict copy, which may hold a forbidden note's text under another name.
        """
        if self._guard is None or is_conflict_copy(path):
            return True
        return any(map(self._guard.hides, self._spellings(path)))

    def _spellings(self, path: str) -> Iterator[str]:
        for known in {path, self.symlinks.get(path, path)}:
            yield known
            for link, real in self.symlinks.items():
                if known == real or known.startswith(f"{real}/"):
                    yield link + known[len(real) :]
