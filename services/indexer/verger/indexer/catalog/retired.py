"""Finds the notes that supersede a note."""

from verger.shared.notes.multimap import Multimap
from verger.shared.notes.name_index import Allowed, NameIndex, keys_of_note, keys_of_target
from verger.shared.notes.parse import Parsed
from verger.shared.notes.standing import superseded_targets


class Successors:
    """A `supersedes` is resolved when it is asked for, since it depends on who is asking."""

    def __init__(self, name_index: NameIndex) -> None:
        self.targets: dict[str, list[str]] = {}
        """For each note that has a `supersedes`, its link targets."""
        self.by_key = Multimap()
        """Those notes, by the name keys of their targets."""
        self._name_index = name_index

    def replace(self, path: str, note: Parsed | None) -> None:
        old, new = self.targets.pop(path, []), superseded_targets(note) if note else []
        if new:
            self.targets[path] = new
        if old or new:
            self.by_key.replace_keys(path, _keys(old), _keys(new))

    def of(self, path: str, note: Parsed, allowed: Allowed) -> list[str]:
        """The allowed notes whose `supersedes` means this note."""
        if not self.targets:
            return []
        sources = {each for key in keys_of_note(path, note) for each in self.by_key.get(key, ())}
        return sorted(
            source
            for source in filter(allowed, sources - {path})
            if path in self.meant_by(source, self.targets[source], allowed)
        )

    def meant_by(self, source: str, targets: list[str], allowed: Allowed) -> list[str]:
        """Resolve the targets of a `supersedes`. A note never means itself, only a namesake."""

        def is_other(path: str) -> bool:
            return path != source and allowed(path)

        meant = (self._name_index.resolve(target, source, is_other) for target in targets)
        return list(dict.fromkeys(filter(None, meant)))


def _keys(targets: list[str]) -> set[str]:
    return {key for target in targets for key in keys_of_target(target)}
