"""Looks files up by name, alias, title or path, and so resolves links."""

import posixpath
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple, Protocol

from verger.shared.notes import names
from verger.shared.notes.links import is_attachment
from verger.shared.notes.multimap import Multimap
from verger.shared.notes.parse import Parsed
from verger.shared.paths import caseless, is_conflict_copy, is_markdown

Allowed = Callable[[str], bool]

key = lru_cache(maxsize=20_000)(names.key)


def anything(_path: str) -> bool:
    return True


def keys_of_target(target: str) -> tuple[str, ...]:
    """The keys that a link's target is looked up under."""
    if "/" in target:
        return key(target.rpartition("/")[2]), key(target)
    return (key(target),)


def keys_of_note(path: str, note: Parsed) -> list[str]:
    """Every key by which a link can mean this note."""
    return [each for keys in _note_keys(path, note) for each in keys]


class NamedFile(Protocol):
    """A note, a skipped file or, with neither `note` nor `skipped`, an attachment."""

    @property
    def path(self) -> str: ...
    @property
    def note(self) -> Parsed | None: ...
    @property
    def skipped(self) -> str | None: ...


def is_same_kind(old: NamedFile | None, new: NamedFile | None) -> bool:
    """Whether a file exists both before and after a change, and is a note in both or neither."""
    return bool(old and new and bool(old.note) == bool(new.note))


class _Keys(NamedTuple):
    names: Sequence[str] = ()
    aliases: Sequence[str] = ()
    titles: Sequence[str] = ()
    attachments: Sequence[str] = ()


class NameIndex:
    """Tables from the key of a file name, alias or title to the paths that have it."""

    def __init__(self) -> None:
        self.names = Multimap()
        self.aliases = Multimap()
        self.titles = Multimap()
        self.attachments = Multimap()
        self.proposals: set[str] = set()
        """The paths in the inbox. A name that a filed note has never means one of these."""

    def replace(self, path: str, old: NamedFile | None, new: NamedFile | None) -> list[str]:
        """Update one file's keys, and return those that may now resolve differently."""
        before, after = _keys_of(old), _keys_of(new)
        touched: list[str] = []
        tables = (self.names, self.aliases, self.titles, self.attachments)
        for table, old_keys, new_keys in zip(tables, before, after, strict=True):
            if old_keys != new_keys:
                table.replace_keys(path, old_keys, new_keys)
                touched += (*old_keys, *new_keys)
        # A note that is skipped keeps its name, but is no proposal, and so gives way to no other.
        if not is_same_kind(old, new):
            touched += (*before.names, names.key(path))
        return touched

    def resolve(self, target: str, source: str = "", allowed: Allowed = anything) -> str | None:
        """The note or attachment that a link in the note at `source` means."""
        return best_match(self.candidates(target, source, allowed), source)

    def candidates(self, target: str, source: str = "", allowed: Allowed = anything) -> list[str]:
        """The files that match a target equally well. Those not allowed might as well not exist."""
        found = self._best_matches(target, source, allowed)
        if self.proposals.isdisjoint(found) or ("/" in target and _is_path_of(target, found[0])):
            return found

        def is_filed(path: str) -> bool:
            return path not in self.proposals and allowed(path)

        return self._best_matches(target, source, is_filed) or found

    def _best_matches(self, target: str, source: str, allowed: Allowed) -> list[str]:
        last = target.rpartition("/")[2]
        name = key(last)
        notes = self.names.get(name, ())
        if len(notes) == 1 and last == target and "." not in target and allowed(notes[0]):
            return [notes[0]]
        files = [path for path in self.attachments.get(name, ()) if allowed(path)]
        files = spelled_as(files, target, source) or spelled_as(files, last, source)
        if files and is_attachment(target):
            return files
        notes = [path for path in notes if allowed(path)]
        for tier in self._tiers(target, source, notes):
            if found := [path for path in tier if allowed(path)]:
                return found
        return files

    def link_to(self, path: str, allowed: Allowed = anything) -> str:
        """The shortest target that means this note from anywhere in the vault."""
        name = names.name_of(path)
        rivals = filter(allowed, self.names.get(key(name), ()))
        return name if _ending_in(list(rivals), f"{name}.md", caseless) == [path] else path[:-3]

    def _tiers(self, target: str, source: str, notes: list[str]) -> Iterator[Sequence[str]]:
        file = target if is_markdown(target) else f"{target}.md"
        last = file.rpartition("/")[2]
        # A markdown link names the file, and means it from where the link stands.
        yield spelled_as(notes, file, source, nearby_first=file == target)
        if "/" in target:
            yield _ending_in(notes, file, _keyed)
            # `TCP/IP` may be a name that holds a slash, and no path at all.
            yield from self._by_key(key(target))
            yield _ending_in(notes, last, str) or _ending_in(notes, last, caseless)
        yield from self._by_key(key(last))

    def _by_key(self, name: str) -> Iterator[Sequence[str]]:
        yield self.names.get(name, ())
        yield self.aliases.get(name, ())
        yield list(dict.fromkeys([*self.titles.get(name, ()), *self._with_path_key(name)]))

    def _with_path_key(self, name: str) -> Iterator[str]:
        """`people-jane` also means `people/jane.md`, at the tier of a title."""
        rest = name
        while rest := rest.partition("-")[2]:
            yield from (path for path in self.names.get(rest, ()) if names.key(path) == name)


def is_spelled(target: str, path: str) -> bool:
    """Whether a target gives a file's own name, as every editor would follow it."""
    return caseless(names.name_of(target)) == caseless(names.name_of(path))


def best_match(tied: Sequence[str], source: str) -> str | None:
    """Break a tie between files: the source's own folder, then the shortest path, then A to Z."""
    if len(tied) < 2:
        return tied[0] if tied else None
    folder = posixpath.dirname(source)
    return min(tied, key=lambda path: (posixpath.dirname(path) != folder, len(path), path))


def spelled_as(
    paths: list[str], file: str, source: str, *, nearby_first: bool = False
) -> list[str]:
    """The paths that a link to `file` matches by its spelling alone, as Obsidian matches."""
    if not paths:
        return []
    nearby = posixpath.normpath(posixpath.join(posixpath.dirname(source), file))
    rooted = posixpath.normpath(file).lstrip("/")
    for exact in (nearby, rooted) if nearby_first or file[0] == "." else (rooted, nearby):
        if exact in paths:
            return [exact]
    return _ending_in(paths, rooted, str) or _ending_in(paths, rooted, caseless)


def _ending_in(paths: list[str], tail: str, spell: Callable[[str], str]) -> list[str]:
    tail = f"/{spell(tail)}"
    return [path for path in paths if f"/{spell(path)}".endswith(tail)]


def _is_path_of(target: str, path: str) -> bool:
    return bool(_ending_in([path], target, _keyed))


def _keyed(path: str) -> str:
    return "/".join(key(part) for part in path.split("/") if part not in ("", ".", ".."))


def _keys_of(entry: NamedFile | None) -> _Keys:
    if entry is None or is_conflict_copy(entry.path):
        return _Keys()
    if entry.note:
        return _note_keys(entry.path, entry.note)
    name = key(entry.path.rpartition("/")[2])
    if is_markdown(entry.path):
        return _Keys((name,))
    return _Keys(attachments=() if entry.skipped else (name,))


def _note_keys(path: str, note: Parsed) -> _Keys:
    name = key(f"{note.name}.md" if "." in note.name else note.name)
    folder = names.folder_note_name(path)
    aliases = {key(alias) for alias in (*note.aliases, folder) if alias} - {name}
    title = name if note.title == note.name else key(note.title)
    return _Keys((name,), sorted(aliases), () if title == name else (title,))
