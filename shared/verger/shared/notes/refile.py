"""Giving a note a new type or a new name."""

import posixpath
from datetime import date

import msgspec

from verger.shared.errors import Code, VergerError
from verger.shared.notes import frontmatter
from verger.shared.notes.draft import needs_date, require_size, split_name
from verger.shared.notes.names import key, read_date, split_date
from verger.shared.notes.parse import parse_note
from verger.shared.notes.validate import require_valid, required_keys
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
    today: date,
    *,
    source: str = "owner",
) -> Refiled:
    """Retype or rename a note, or both. Raises INVALID, UNEDITABLE or TOO_LARGE.

    It moves only if `type` is given and it lies outside both that type's folder and the inbox.
    `source` fills that key if it is required and absent. A note with no type may be renamed.
    """
    if not type and not name:
        raise VergerError(Code.INVALID, "Give the note a new type, a new name, or both.")
    old = parse_note(path, text)
    folder = posixpath.dirname(path)
    if type and not (schema.in_inbox(path) or path.startswith(f"{schema.folder_for(type)}/")):
        folder = schema.folder_for(type)
    prefix, new_name = split_name(name or old.name)
    dropped = None
    if type := type or old.type:
        kind = schema.note_type(type)
        block = frontmatter.read(text)
        day = read_date(block.text("date") or "") or prefix or split_date(old.name)[0] or today
        changes = {"updated": str(today)}
        if block.text("type") != type:
            changes = {"type": type, **changes}
        if "source" in required_keys(schema, kind) and not block.get("source"):
            changes["source"] = source
        if needs_date(schema, kind) and not block.get("date"):
            changes["date"] = str(day)
        dropped = None if old.status in (kind.status or ()) else old.status
        text = frontmatter.edit(text, changes, drop=["status"] if dropped else [])
        prefix = day if kind.date_prefixed else None
        require_valid(schema, path, text)
    else:
        text = frontmatter.edit(text, {"updated": str(today)})
    new_name = f"{prefix}-{new_name}" if prefix else new_name
    alias = None if key(old.name) in map(key, (new_name, *old.aliases)) else old.name
    text = frontmatter.add_to_list(text, "aliases", [alias] if alias else [])
    require_size(text)
    return Refiled(posixpath.join(folder, f"{new_name}.md"), text, alias, dropped)
