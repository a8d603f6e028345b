"""`vault-conventions.md`: the schema as prose, for anyone who has only the folder."""

from verger.shared.notes.validate import required_keys
from verger.shared.schema import NoteType, Schema

_TEMPLATE = """\
# Vault conventions

This folder is a Verger vault. `vault.json` holds the rules that the server enforces. This page was
written from it when the vault was made, and is yours to edit.

## Notes

- There is one note for each thing. Search before you make one.
- File names are {naming}. Other names go in `aliases:`.
- A new note's `type:` decides its folder.
- Link with `[[file-name]]`. A link to a note that does not exist marks one worth writing.
- New observations are dated bullets under `## {section}`.

## Types

| Type | Folder | Required frontmatter | Status | Rules |
|---|---|---|---|---|
{types}

## Agents

- Agents search, read, propose a new note into `{inbox}/`, and append to a note's `## {section}`.
- They cannot change what is written, but may propose an edit. A person decides on each proposal.
- Journals, private notes and the paths under `agentForbidden` in `vault.json` are closed to them.
"""
_NAMING = {
    "kebab": "kebab-case, such as `tidal-works.md`",
    "free": "written as the thing is called, such as `Tidal Works.md`",
}


def conventions(schema: Schema) -> str:
    return _TEMPLATE.format(
        naming=_NAMING[schema.naming],
        section=schema.append_section,
        inbox=schema.inbox_dir,
        types="\n".join(_row(schema, name, kind) for name, kind in schema.types.items()),
    )


def _row(schema: Schema, name: str, kind: NoteType) -> str:
    rules = {"named `YYYY-MM-DD-name.md`": kind.date_prefixed, "immutable": kind.immutable}
    cells = (
        name,
        f"`{kind.folder}/`" if kind.folder else "stays in the inbox",
        ", ".join(required_keys(schema, kind)),
        ", ".join(kind.status or ()),
        ", ".join(rule for rule, applies in rules.items() if applies),
    )
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"
