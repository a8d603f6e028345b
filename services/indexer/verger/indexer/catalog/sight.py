"""Which files an agent may know of."""

from collections.abc import Callable, Iterator, Mapping

from verger.indexer.disk.entries import Entry
from verger.shared.errors import Code, VergerError
from verger.shared.paths import is_conflict_copy
from verger.shared.schema import Guard


class Sight:
    def __init__(self, entries: Mapping[str, Entry], guard: Guard | None) -> None:
        self.symlinks: dict[str, str] = {}
        self._entries = entries
        self._guard = guard
        self._hidden: dict[str, bool] = {}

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

    def obey(self, guard: Guard | None) -> None:
        if guard != self._guard:
            self._guard = guard
            self._hidden.clear()

    def replace(self, path: str, new: Entry | None) -> None:
        self._hidden.pop(path, None)
        old_real = self.symlinks.pop(path, None)
        if new and new.real:
            self.symlinks[path] = new.real
        if self.symlinks.get(path) != old_real:
            self._hidden.clear()

    def sees(self, path: str) -> bool:
        """A file is hidden if any path that reaches it is.

        So is every conflict copy, which may hold a forbidden note's text under another name.
        """
        hidden = self._hidden.get(path)
        if hidden is None:
            hidden = is_conflict_copy(path) or any(map(self.guard.hides, self._spellings(path)))
            if path in self._entries:
                self._hidden[path] = hidden
        return not hidden

    def _spellings(self, path: str) -> Iterator[str]:
        for known in {path, self.symlinks.get(path, path)}:
            yield known
            for link, real in self.symlinks.items():
                if known == real or known.startswith(f"{real}/"):
                    yield link + known[len(real) :]
