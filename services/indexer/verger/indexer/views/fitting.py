"""Fitting a schema to the notes that a folder already has, so that none of them breaks it."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from msgspec.structs import replace

from verger.shared.notes import validate
from verger.shared.notes.names import is_kebab, kebab, read_date, split_date
from verger.shared.notes.parse import Parsed
from verger.shared.obsidian import ObsidianSettings
from verger.shared.paths import caseless, folders_above, is_conflict_copy
from verger.shared.rules import Guard
from verger.shared.schema import NoteType, Schema, is_one_line
from verger.shared.visibility import Visibility

_SYNONYMS = {
    "person": "people persons contacts colleagues personen kontakte personnes personas contactos "
    "pessoas persone",
    "org": "organizations organisations companies clients customers vendors suppliers firmen "
    "unternehmen kunden organisationen entreprises empresas clientes aziende",
    "project": "projekte projets proyectos projetos progetti",
    "system": "services systeme systèmes sistemas",
    "decision": "adr adrs decision-records entscheidungen décisions decisiones",
    "meeting": "meeting-notes minutes besprechungen réunions reuniones",
    "lesson": "lessons-learned learnings",
    "note": "notizen notas zettelkasten zettel",
}
_LEADING_NUMBER = re.compile(r"\A[\d-]+")


@dataclass
class _Usage:
    """What some notes have in common."""

    notes: int = 0
    keys: Counter[str] = field(default_factory=Counter)
    statuses: Counter[str] = field(default_factory=Counter)
    folders: Counter[str] = field(default_factory=Counter)
    """How many lie in each folder, at any depth."""
    dated_names: int = 0
    has_bad_date: bool = False

    def add(self, path: str, note: Parsed) -> None:
        values = {key.lower(): value for key, value in note.frontmatter.items() if value}
        self.notes += 1
        self.keys.update({*values, "type"} if note.type else values.keys())
        self.statuses.update([note.status] if note.status and is_one_line(note.status) else [])
        self.folders.update(folders_above(path))
        self.dated_names += split_date(note.name)[0] is not None
        self.has_bad_date |= "date" in values and not read_date(str(values["date"]))

    def shared(self, keys: Iterable[str]) -> tuple[str, ...]:
        return tuple(key for key in keys if self.keys[key.lower()] == self.notes)


def fit_schema(
    base: Schema,
    notes: Iterable[tuple[str, Parsed]],
    folders: Collection[str],
    obsidian: ObsidianSettings,
    *,
    symlinks: Mapping[str, str],
    proposals: Collection[str] | None,
) -> Schema:
    """Adapt `base` to a folder's notes. With no notes, it is returned as it is.

    With `proposals`, those are all that the inbox has for review, and Verger gets an inbox of its
    own. With None, it stays. Agents are shown the schema, so no hidden note adds a type, a status
    or a folder to it.
    """
    everything, shown, by_type = _Usage(), _Usage(), defaultdict[str, _Usage](_Usage)
    visibility = Visibility(Guard.of(base, obsidian), symlinks)
    kebab_names = Counter[bool]()
    for path, note in notes:
        is_exempt = validate.is_exempt(note, path) or is_conflict_copy(path)
        is_proposal = base.in_inbox(path) if proposals is None else path in proposals
        if is_exempt or is_proposal or _is_set_apart(path, obsidian):
            continue
        everything.add(path, note)
        if visibility.can_read(path, note):
            shown.add(path, note)
            if note.type and is_one_line(note.type):
                by_type[note.type].add(path, note)
        # A date or a name such as README shows no way of naming.
        if note.name != note.name.upper() or " " in note.name:
            kebab_names[is_kebab(note.name)] += 1
    if not everything.notes:
        return base
    chooser = _FolderChooser(base, shown.folders, by_type, folders, visibility, obsidian)
    chooser.avoid(everything.folders.keys() - shown.folders.keys())
    inbox = base.inbox_dir if proposals is None else chooser.unused(base.inbox_dir)
    chooser.reserve(inbox)
    kinds = {**base.types, **{name: base.types.get(name) for name in ("note", *sorted(by_type))}}
    types: dict[str, NoteType] = {}
    for name, kind in kinds.items():
        # A type that the notes spell `Person` takes after `person`.
        like, usage = kind or types.get(name.lower()), by_type[name]
        stays_in_inbox = like is not None and like.folder is None and not usage.notes
        like = like or NoteType(None)
        folder = None if stays_in_inbox else chooser.choose(name, like.folder, usage)
        types[name] = _fitted_type(like, folder, usage)
    return replace(
        base,
        inbox_dir=inbox,
        required_frontmatter=everything.shared(base.required_frontmatter),
        types=types,
        naming="free" if kebab_names[False] * 2 > kebab_names[True] else base.naming,
        check_paths=False,
    )


def describe_changes(old: Schema, new: Schema) -> Iterator[str]:
    """Say what fitting changed, in a sentence each."""
    if new.inbox_dir != old.inbox_dir:
        yield f"Proposals move to {new.inbox_dir}/, and your notes in {old.inbox_dir}/ stay there."
    if new.naming != old.naming:
        yield "New notes keep their names as typed, such as 'Jane Smith.md'."
    if new.check_paths != old.check_paths:
        yield "Existing notes may have any name, and lie in any folder."
    if dropped := [key for key in old.required_frontmatter if key not in new.required_frontmatter]:
        yield f"Notes no longer need {', '.join(dropped)}."
    for name, kind in new.types.items():
        before = old.types.get(name)
        if before is None:
            yield f"The type '{name}' is added, in {kind.folder}/."
            continue
        if kind.folder != before.folder:
            yield f"New notes of type '{name}' go to {kind.folder}/."
        if replace(kind, folder=before.folder) != before:
            yield f"The type '{name}' allows the statuses, keys and names that its notes have."


def _fitted_type(kind: NoteType, folder: str | None, usage: _Usage) -> NoteType:
    statuses = tuple(dict.fromkeys([*(kind.status or ()), *sorted(usage.statuses)]))
    is_dated = usage.dated_names * 2 >= usage.notes and not usage.has_bad_date
    return replace(
        kind,
        folder=folder,
        date_prefixed=kind.date_prefixed and is_dated,
        status=statuses or None,
        extra_required_frontmatter=usage.shared(kind.extra_required_frontmatter),
    )


class _FolderChooser:
    """Finds the folder that a vault already uses for a type, or names a new one in its style."""

    def __init__(
        self,
        base: Schema,
        sizes: Counter[str],
        by_type: Mapping[str, _Usage],
        folders: Collection[str],
        visibility: Visibility,
        obsidian: ObsidianSettings,
    ) -> None:
        self._sizes, self._obsidian, self._visibility = sizes, obsidian, visibility
        self._typed = sum((usage.folders for usage in by_type.values()), Counter[str]())
        self._shallow = sorted(folder for folder in folders if folder.count("/") < 2)
        self._taken = set(map(caseless, self._shallow))
        self._inboxes = {caseless(base.inbox_dir), "inbox"}
        initials = [name[:1] for name in map(_letters, sizes) if name]
        self._capitalises = sum(map(str.isupper, initials)) * 2 > len(initials)

    def reserve(self, inbox: str) -> None:
        self._inboxes.add(caseless(inbox))
        self._taken.add(caseless(inbox))

    def avoid(self, folders: Collection[str]) -> None:
        self._shallow = [folder for folder in self._shallow if folder not in folders]

    def unused(self, name: str) -> str:
        while caseless(name) in self._taken:
            name = f"Verger {name.capitalize()}" if self._capitalises else f"verger-{name}"
        return name

    def choose(self, type: str, default: str | None, usage: _Usage) -> str:
        if default and self._sizes[default]:
            return default
        named = [each for each in self._shallow if self._is_named_for(type, each, usage)]
        top = [folder for folder in named if "/" not in folder]
        filled = [
            folder
            for folder, notes in usage.folders.items()
            if notes * 2 >= self._sizes[folder] and self._is_open(folder)
        ]
        if top:
            return max(top, key=self._sizes.__getitem__)
        if filled:
            return max(filled, key=lambda folder: (usage.folders[folder], len(folder), folder))
        if len(named) == 1:
            return named[0]
        name = default or _plurals(type)[0]
        return self.unused(name[:1].upper() + name[1:] if self._capitalises else name)

    def _is_named_for(self, type: str, folder: str, usage: _Usage) -> bool:
        """`Clients` may stand for `org`, unless most of its notes say that they are not."""
        if _words(folder) in _plurals(type):
            return self._is_open(folder)
        others = self._typed[folder] - usage.folders[folder]
        is_synonym = _words(folder) in _SYNONYMS.get(type.lower(), "").split()
        return is_synonym and others * 2 <= self._sizes[folder] and self._is_open(folder)

    def _is_open(self, folder: str) -> bool:
        """Whether a note filed here would be an ordinary note, open to agents."""
        path = f"{folder}/note.md"
        is_set_apart = _is_set_apart(path, self._obsidian)
        in_inbox = any(caseless(path).startswith(f"{inbox}/") for inbox in self._inboxes)
        return self._visibility.can_write(path, None) and not (is_set_apart or in_inbox)


def _is_set_apart(path: str, obsidian: ObsidianSettings) -> bool:
    """Whether a file is a template, or excluded. No schema applies to those."""
    return obsidian.is_template(path) or obsidian.is_excluded(path)


def _words(folder: str) -> str:
    """`Areas/02 - People` gives `people`."""
    return _LEADING_NUMBER.sub("", kebab(folder.rpartition("/")[2]))


def _letters(folder: str) -> str:
    """The letters of a top folder's name. Folders below the top show no style of the vault's."""
    return "" if "/" in folder else "".join(filter(str.isalpha, folder))


def _plurals(type: str) -> list[str]:
    """The names that a type's folder may have, the likeliest first."""
    word = kebab(type)[:50].strip("-") or "note"
    plural = word if word.endswith("s") else re.sub(r"(?<=[^aeiou])y$", "ie", word) + "s"
    return [plural, word, f"{word}es"]
