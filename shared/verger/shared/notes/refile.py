"""Giving a note a new type, name or folder."""

import posixpath
from datetime import date, datetime

import msgspec

from verger.shared.errors import Code, VergerError
from verger.shared.notes import frontmatter
from verger.shared.notes.draft import needs_date, require_size
from verger.shared.notes.file_names import spell_name, with_date, without_date
from verger.shared.notes.inline_fields import set_property
from verger.shared.notes.names import folder_note_name, key, read_date, split_date
from verger.shared.notes.parse import Parsed, parse_note
from verger.shared.notes.validate import require_valid, required_keys
from verger.shared.paths import is_conflict_copy
from verger.shared.schema import Schema


class Refiled(msgspec.Struct, frozen=True):
    """The note's new path and text, the alias that it gained and the status that it lost."""

    path: str
    text: str
    alias_added: str | None
    status_dropped: str | None


def refile(
    schema: Schema,
    path: str,
    text: str,
    type: str | None,
    name: str | None,
    now: datetime,
    *,
    source: str = "owner",
    folder: str | None = None,
) -> Refiled:
    """Retype, rename or move a note. Raises INVALID, UNEDITABLE or TOO_LARGE.

    Without a new name it keeps its own, apart from a date prefix. `source` fills that key if it
    is required and absent.
    """
    if not (type or name or folder):
        raise VergerError(Code.INVALID, "Give the note a new type, a new name or a new folder.")
    old = parse_note(path, text)
    new_name = spell_name(schema, name) if name else old.name
    dropped = None
    folder = _new_folder(schema, path, old, type, folder)
    # In a vault that has its own ways, a rename does not also hold the note to the schema.
    if type := type or (old.type if schema.check_paths else None):
        kind, declared = schema.note_type(type), frontmatter.read(text).text("date") or ""
        day = (
            read_date(declared) or split_date(new_name)[0] or split_date(old.name)[0] or now.date()
        )
        dropped = None if old.status in (kind.status or ()) else old.status
        text = _retyped(schema, text, type, day, now, source, drop_status=bool(dropped))
        require_valid(schema, path, text)
        had_prefix = old.type in schema.types and schema.types[old.type].date_prefixed
        if kind.date_prefixed:
            new_name = with_date(schema, new_name, day)
        elif schema.naming != "free" or (had_prefix and not name):
            new_name = without_date(new_name)
    elif new_name != old.name:
        text = frontmatter.touch(text, now)
    new_path = posixpath.join(folder, f"{new_name}.md")
    old_name, linked_as = folder_note_name(path) or old.name, folder_note_name(new_path) or new_name
    alias = None if key(old_name) in map(key, (linked_as, *old.aliases)) else old_name
    if is_conflict_copy(path):
        alias = None
    text = frontmatter.add_to_list(text, "aliases", [alias] if alias else [])
    require_size(text)
    return Refiled(new_path, text, alias, dropped)


def _new_folder(
    schema: Schema, path: str, old: Parsed, type: str | None, chosen: str | None
) -> str:
    """The chosen folder, else the new type's if the note lies outside both that and the inbox."""
    if chosen:
        if schema.in_inbox(path) or schema.in_inbox(f"{chosen}/"):
            raise VergerError(
                Code.INVALID, "A refile moves no note into or out of the inbox. Accept it instead."
            )
        return chosen
    if not type or schema.in_inbox(path) or (type == old.type and not schema.check_paths):
        return posixpath.dirname(path)
    own = schema.folder_for(type)
    return posixpath.dirname(path) if path.startswith(f"{own}/") else own


def _retyped(
    schema: Schema,
    text: str,
    type: str,
    day: date,
    now: datetime,
    source: str,
    *,
    drop_status: bool,
) -> str:
    kind, block = schema.note_type(type), frontmatter.read(text)
    if not block.text("type") or block.type != type:
        text = set_property(text, "type", type)
    missing = {}
    if "source" in required_keys(schema, kind) and not block.get("source"):
        missing["source"] = source
    if needs_date(schema, kind) and not block.get("date"):
        missing["date"] = str(day)
    text = frontmatter.touch(text, now)
    return frontmatter.edit(text, missing, drop=["status"] if drop_status else [])
