"""What agents may read and write in a vault. Every service asks here, so that all agree."""

import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from posixpath import dirname
from typing import NamedTuple

from verger.shared import private_names
from verger.shared.errors import Code, VergerError
from verger.shared.messages.hidden import Reason
from verger.shared.notes.parse import Parsed
from verger.shared.paths import VAULT_JSON, caseless, folders_above, is_conflict_copy
from verger.shared.rules import Guard

__all__ = ["IMPORTED_SOURCES", "Hiding", "Reason", "Visibility", "unknown_note"]

IMPORTED_SOURCES = ("chatgpt-export", "claude-export")
"""The `source` of an imported conversation."""
_IMPORTED_FILES = "/conversations/attachments"


class Hiding(NamedTuple):
    reason: Reason
    place: str
    """The folder or the file that the rule goes by."""

    @property
    def sentence(self) -> str:
        """The reason as the owner reads it, with how to change it."""
        if not self.reason.is_allowable:
            return self.reason.sentence
        command = f"verger vault privacy --allow {shlex.quote(self.place)}"
        return f"{self.reason.sentence} To show it, run `{command}`."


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
        return self.hiding(path, note) is None

    def can_write(self, path: str, note: Parsed | None) -> bool:
        """Whether agents may add to this note, or propose one at this path."""
        return self._write_refusal(path, note) is None

    def why_hidden(self, path: str, note: Parsed | None) -> Reason | None:
        """The rule that hides this file from agents, if any. CONFLICT_COPY only if no other."""
        hiding = self.hiding(path, note)
        return hiding.reason if hiding else None

    def hiding(
        self, path: str, note: Parsed | None, linkers_seen: Iterable[bool] = ()
    ) -> Hiding | None:
        """The rule that hides a file, and where it applies.

        For an attachment, `linkers_seen` says of each note that links to it whether agents see it.
        """
        guard = self.guard
        if guard is None:
            return Hiding(Reason.NO_SETTINGS, VAULT_JSON)
        paths = list(self._paths_to(path))
        for each in paths:
            if guard.hides(each):
                return Hiding(Reason.FORBIDDEN, _outermost(each, guard.forbids))
        if note and note.private:
            return Hiding(Reason.MARKED_PRIVATE, path)
        for each in paths:
            if hiding := _hiding_by_default(guard, each, note):
                return hiding
        if any(map(is_conflict_copy, paths)):
            return Hiding(Reason.CONFLICT_COPY, path)
        return Hiding(Reason.ATTACHMENT, path) if set(linkers_seen) == {False} else None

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
        for each in self._paths_to(path):
            if cause := _why_read_only(self.guard, each):
                message = f"Agents may not write to {path}: {cause}. Choose another note or name."
                return VergerError(Code.FORBIDDEN, message)
        if note and self.guard.is_immutable(note.type):
            return VergerError(
                Code.IMMUTABLE,
                f"{path} is a {note.type}, which is immutable. "
                "Propose a new note that links to it, or that `supersedes` it.",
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


def _hiding_by_default(guard: Guard, path: str, note: Parsed | None) -> Hiding | None:
    """Apply the rules that `agentAllowed` can lift."""
    folder = path.rpartition("/")[0]
    is_proposal = guard.schema is not None and folder == guard.schema.inbox_dir
    # The owner may have put the inbox in a private folder, and it is there for agents.
    for hiding in () if is_proposal else _private_folders(folder, guard.obsidian.daily_folders):
        # Allowing `Work` does not open `Work/Private`: the entry must name that, or lie in it.
        if not guard.allows(path, within=hiding.place):
            return hiding
    if note and note.frontmatter.get("source") in IMPORTED_SOURCES:
        reason, place = Reason.IMPORTED, folder or path
    elif f"/{folder.lower()}".endswith(_IMPORTED_FILES):
        reason, place = Reason.IMPORTED, dirname(folder)
    elif private_names.is_named_by_date(path):
        reason, place = Reason.DATE_NAME, path
    else:
        return None
    return None if guard.allows(path) else Hiding(reason, place)


@lru_cache(maxsize=1024)
def _private_folders(folder: str, daily_folders: tuple[str, ...]) -> tuple[Hiding, ...]:
    """Those that are private among a folder and the ones above it, outermost first."""
    found = []
    for each in reversed(list(folders_above(f"{folder}/"))):
        if private_names.is_private_folder(each.rpartition("/")[2]):
            found.append(Hiding(Reason.PRIVATE_FOLDER, each))
        elif caseless(each) in map(caseless, daily_folders):
            found.append(Hiding(Reason.DAILY_FOLDER, each))
    return tuple(found)


def _why_read_only(guard: Guard, path: str) -> str | None:
    if guard.forbids(path):
        return "the vault's settings forbid it"
    if private_names.is_instruction_file(path):
        return "agents take a file of that name as instructions"
    in_templates = private_names.is_in_template_folder(path)
    return "it is a template" if in_templates or guard.obsidian.is_template(path) else None


def _outermost(path: str, matches: Callable[[str], bool]) -> str:
    return next(filter(matches, reversed([path, *folders_above(path)])))


def _is_within(path: str, place: str) -> bool:
    return path.startswith(place) and path[len(place) : len(place) + 1] in ("", "/")
