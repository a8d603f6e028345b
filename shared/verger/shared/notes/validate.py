"""Checking a note against its vault's schema."""

from typing import Literal

from verger.shared import limits
from verger.shared.errors import Code, VergerError
from verger.shared.notes.names import is_kebab, kebab, read_date, split_date
from verger.shared.notes.parse import Parsed, parse_note
from verger.shared.paths import CONVENTIONS, GLOSSARY
from verger.shared.schema import NoteType, Schema
from verger.shared.visibility import IMPORTED_SOURCES

Rule = Literal["keys", "type", "value", "spelling", "prefix", "folder"]
Departure = tuple[Rule, str]
"""The rule that a note breaks, and a sentence that says how."""


def warnings(schema: Schema, parsed: Parsed, path: str) -> list[str]:
    """List what is wrong with a note: unreadable frontmatter, and each schema rule broken."""
    return [*parsed.problems, *(sentence for _, sentence in departures(schema, parsed, path))]


def departures(schema: Schema, parsed: Parsed, path: str) -> list[Departure]:
    """List the schema rules that a note breaks."""
    if is_exempt(parsed, path):
        return []
    found = _frontmatter_departures(schema, parsed)
    if not schema.check_paths:
        return found
    if schema.naming != "free" and not is_kebab(parsed.name) and (suggestion := kebab(parsed.name)):
        found.append(
            ("spelling", f"The file name is not kebab-case: rename the note to '{suggestion}'.")
        )
    if kind := schema.types.get(parsed.type or ""):
        if kind.date_prefixed and split_date(parsed.name)[0] is None:
            found.append(
                (
                    "prefix",
                    f"The file name of a {parsed.type} starts with its date, as YYYY-MM-DD-.",
                )
            )
        if kind.folder and not (path.startswith(f"{kind.folder}/") or schema.in_inbox(path)):
            found.append(("folder", f"A note of type {parsed.type} belongs in {kind.folder}/."))
    return found


def is_exempt(parsed: Parsed, path: str) -> bool:
    """Whether no schema applies: to the conventions, the glossary and imported conversations."""
    return path in (CONVENTIONS, GLOSSARY) or parsed.frontmatter.get("source") in IMPORTED_SOURCES


def require_valid(schema: Schema, path: str, text: str) -> Parsed:
    """Parse a new or refiled note. Raises INVALID if its frontmatter breaks the schema."""
    parsed = parse_note(path, text)
    if found := _frontmatter_departures(schema, parsed):
        raise VergerError(Code.INVALID, " ".join(sentence for _, sentence in found))
    return parsed


def require_no_worse(schema: Schema, before: Parsed, after: Parsed) -> None:
    """Raise INVALID if a change makes a note's frontmatter break a schema rule that it kept."""
    known = _frontmatter_departures(schema, before)
    if found := [each for each in _frontmatter_departures(schema, after) if each not in known]:
        raise VergerError(Code.INVALID, " ".join(sentence for _, sentence in found))


def size_warnings(size: int) -> tuple[str, ...]:
    """Warn of a note that is past nine tenths of the limit, while it can still be split."""
    if size <= limits.NOTE_BYTES * 0.9:
        return ()
    return (
        f"The note is {size // limits.KB} KB. Past {limits.NOTE_BYTES // limits.KB} KB it takes no "
        "appends and is not searched: move part of it to another note.",
    )


def required_keys(schema: Schema, kind: NoteType | None) -> list[str]:
    extra = kind.extra_required_frontmatter if kind else ()
    return list(dict.fromkeys(schema.required_frontmatter + extra))


def _frontmatter_departures(schema: Schema, parsed: Parsed) -> list[Departure]:
    found: list[Departure] = []
    kind = schema.types.get(parsed.type or "")
    given = {key.lower(): value for key, value in parsed.frontmatter.items() if value}
    if parsed.type:
        given["type"] = parsed.type
    if missing := [key for key in required_keys(schema, kind) if key.lower() not in given]:
        found.append(("keys", f"The frontmatter lacks {', '.join(missing)}."))
    if kind is None:
        if parsed.type:
            found.append(("type", schema.unknown_type(parsed.type)))
        return found
    if parsed.status and not kind.status:
        found.append(("value", f"A note of type {parsed.type} has no status: remove it."))
    elif parsed.status and kind.status and parsed.status not in kind.status:
        found.append(
            (
                "value",
                f"Unknown status '{parsed.status[:80]}': use one of {', '.join(kind.status)}.",
            )
        )
    if kind.date_prefixed and "date" in given and not read_date(str(given["date"])):
        found.append(
            ("value", f"The date '{str(given['date'])[:80]}' is not a day written as YYYY-MM-DD.")
        )
    return found
