"""What agents may read and write in a vault. Every service asks here, so that all agree."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum

from verger.shared.errors import Code, VergerError
from verger.shared.notes.parse import Parsed
from verger.shared.paths import VAULT_JSON, is_conflict_copy
from verger.shared.schema import Guard


class Reason(StrEnum):
    """Why a file is hidden from agents."""

    NO_SETTINGS = "no_settings"
    FORBIDDEN = "forbidden"
    CONFLICT_COPY = "conflict_copy"


@dataclass(frozen=True)
class Visibility:
    """Judges a file by every path that reaches it, so that no symlink opens a way round a rule.

    Paths are vault-relative, and the file need not exist. Each question also takes the `note`
    that the file holds or would hold, since some rules go by its properties. That is None for
    any other file.
    """

    guard: Guard | None
    """None if vault.json has never been readable. Agents then see nothing."""
    symlinks: Mapping[str, str]
    """Every symlink of the vault, with the path that it leads to."""
    follow: Callable[[str], str] | None = None
    """Resolves a path on the disk, for a caller whose `symlinks` may be out of date."""

    def can_read(self, path: str, note: Parsed | None) -> bool:
        """Whether agents may read this file, or learn that it exists."""
        return self.why_hidden(path, note) is None

    def can_write(self, path: str, note: Parsed | None) -> bool:
        """Whether agents may add to this note, or propose one at this path."""
        return self._write_refusal(path, note) is None

    def why_hidden(self, path: str, note: Parsed | None) -> Reason | None:
        """The rule that hides this file from agents, if any. CONFLICT_COPY only if no other."""
        if self.guard is None:
            return Reason.NO_SETTINGS
        paths = list(self._paths_to(path))
        if any(map(self.guard.hides, paths)):
            return Reason.FORBIDDEN
        return Reason.CONFLICT_COPY if any(map(is_conflict_copy, paths)) else None

    def require_settings(self) -> Guard:
        """Refuse an agent if the vault has never said what agents may see."""
        if self.guard is None:
            raise VergerError(
                Code.FORBIDDEN,
                f"Agents are refused because this vault's {VAULT_JSON} is malformed. "
                "Ask the vault's owner to mend it.",
            )
        return self.guard

    def require_write(self, path: str, note: Parsed | None) -> None:
        """Raise the refusal that an agent gets, unless `can_write`."""
        self.require_settings()
        if refusal := self._write_refusal(path, note):
            raise refusal

    def _write_refusal(self, path: str, note: Parsed | None) -> VergerError | None:
        if self.guard is None or not self.can_read(path, note):
            return unknown_note()
        if any(map(self.guard.fences, self._paths_to(path))):
            return VergerError(
                Code.FORBIDDEN, f"Agents may not write to {path}. Choose another note."
            )
        if note and self.guard.is_immutable(note.type):
            return VergerError(
                Code.IMMUTABLE,
                f"{path} is a {note.type}, which is immutable. "
                "Propose a new note that links to it.",
                path=path,
            )
        return None

    def _paths_to(self, path: str) -> Iterator[str]:
        """The path as given, the file's real path, and its path through each symlink."""
        yield path
        real = self.follow(path) if self.follow else path
        for link, target in self.symlinks.items():
            if _is_within(real, link):
                real = target + real[len(link) :]
                break
        if real != path:
            yield real
        for link, target in self.symlinks.items():
            if _is_within(real, target):
                yield link + real[len(target) :]


def unknown_note(hint: str = "") -> VergerError:
    """The refusal for a note that is absent or hidden. It does not repeat the name asked for."""
    return VergerError(
        Code.NOT_FOUND,
        f"No note has that name, alias, title or path.{hint} "
        "Use search to find it, or propose it if it is new.",
    )


def _is_within(path: str, place: str) -> bool:
    return path.startswith(place) and path[len(place) : len(place) + 1] in ("", "/")
