"""Merging one note into another, so that one note is left and nothing is lost."""

import re
from datetime import datetime

from verger.shared.errors import Code, VergerError
from verger.shared.notes import frontmatter, log
from verger.shared.notes.draft import require_size
from verger.shared.notes.log_section import find_section
from verger.shared.notes.markdown import newline_of, outline
from verger.shared.notes.names import key
from verger.shared.notes.parse import declared_tags, parse_note
from verger.shared.notes.values import Form
from verger.shared.paths import is_conflict_copy
from verger.shared.schema import Schema

_TITLE = re.compile(r"\A\s*+# ++(.*+)")
_MERGED_SEPARATELY = ("aliases", "alias", "tags", "tag", "updated")
# These keys identify the note that is kept, so they are never copied from the other.
_IDENTITY_KEYS = ("type", "kind", "title", "date", "id")


def merge_into(
    schema: Schema,
    into_text: str,
    other_text: str,
    other_name: str,
    now: datetime,
    *,
    into_name: str = "",
) -> str:
    """Add everything in the other note to the text of `into`.

    Its body goes above the Log under `## Merged from …`; Log bullets, tags and lists are united;
    its name and aliases become aliases, but for any that is `into_name`. A key that `into` lacks
    is copied, and a value that differs is listed under the new heading.
    Raises UNEDITABLE or TOO_LARGE.
    """
    other = frontmatter.read(other_text)
    if other.problems:
        raise VergerError(Code.UNEDITABLE, f"Fix '{other_name}' first. {other.problems[0]}")
    is_conflict = is_conflict_copy(other_name)
    names = [*([] if is_conflict else [other_name]), *parse_note(other_name, other_text).aliases]
    text = add_aliases(into_text, names, own_name=into_name)
    text = add_tags(text, declared_tags(other))
    text, differing = _merge_fields(schema, text, other_text, other)
    section = schema.append_section
    body = log.without_log(other_text, section)[other.body :].replace("\r\n", "\n")
    _require_closed(body, len(body), f"In '{other_name}': ")
    if is_conflict:
        body = _blocks_missing_from(text, body)
    text = _insert_section(text, section, _merged_section(body, other_name, differing))
    text = log.add_entries(text, section, log.entries(other_text, section))
    text = frontmatter.touch(text, now)
    require_size(text)
    return text


def add_aliases(text: str, names: list[str], *, own_name: str = "") -> str:
    """Add the names whose keys the note does not claim yet."""
    claimed = {key(name) for name in (own_name, *parse_note(own_name, text).aliases)}
    spellings = {key(name): name for name in reversed(names)}
    new = [name for name in names if spellings[key(name)] == name and key(name) not in claimed]
    return frontmatter.add_to_list(text, "aliases", new)


def add_tags(text: str, tags: list[str]) -> str:
    """Add the tags that the note's frontmatter lacks."""
    block = frontmatter.read(text)
    present = declared_tags(block)
    known = {tag.casefold() for tag in present}
    new = [tag for tag in tags if tag.casefold() not in known]
    if new and not isinstance(block.get("tags"), list):
        return frontmatter.edit(text, {"tags": [*present, *new]})
    return frontmatter.add_to_list(text, "tags", new)


def insert_above_log(text: str, section: str, addition: str) -> str:
    """Add blocks of text just above the Log, or at the end of a note that has none."""
    log.refuse_plugin_data(text)
    found = find_section(text, section)
    offset = found.heading.start if found else len(text)
    _require_closed(text, offset)
    lines = log.paragraph_break(text[:offset]) + addition + ("\n\n" if found else "\n")
    return text[:offset] + lines.replace("\n", newline_of(text)) + text[offset:]


def _blocks_missing_from(text: str, body: str) -> str:
    """Drop what two versions of one note share, so that merging them doubles nothing."""
    ours = f"\n{text}\n".replace("\r\n", "\n")
    blocks = (body[start:end].strip("\n") for kind, start, end in outline(body) if kind != "Item")
    return "\n\n".join(block for block in blocks if f"\n{block}\n" not in ours)


def _merge_fields(
    schema: Schema, text: str, other_text: str, other: frontmatter.Frontmatter
) -> tuple[str, list[str]]:
    """Copy what fits into the frontmatter, and return the rest as bullets."""
    block, note = frontmatter.read(text), parse_note("", text)
    kind = schema.types.get(note.type or "")
    values = {name.lower(): value for name, value in note.frontmatter.items()}
    ours = {field.key.lower(): field for field in block.fields}
    absent, differing = [], []
    for field in other.fields:
        name = field.key.lower()
        mine = ours.get(name)
        if name == "source" and not (mine and mine.value):
            continue  # It says who wrote the other note, not this one.
        if name in _MERGED_SEPARATELY or not field.value or field.value == values.get(name):
            continue
        is_unknown_status = name == "status" and kind and field.value not in (kind.status or ())
        fits = name not in _IDENTITY_KEYS and not is_unknown_status
        if fits and name not in values:
            absent.append(field)
        elif fits and mine and isinstance(mine.value, list) and field.form is not Form.FOREIGN:
            text = frontmatter.add_to_list(text, mine.key, other.items(field.key))
        else:
            differing.append(f"- {field.key}: {' '.join((other.text(field.key) or '').split())}")
    return frontmatter.copy_fields(text, other_text, absent), differing


def _merged_section(body: str, name: str, differing: list[str]) -> list[str]:
    """Build the `Merged from` heading and its paragraphs; none if the note has only a name."""
    title = _TITLE.match(body)
    source = " ".join((title[1] if title else name).split())
    body = body[title.end() if title else 0 :].strip("\n")
    parts = [part for part in ("\n".join(differing), body) if part.strip()]
    return [f"## Merged from {source}", *parts] if parts or key(source) != key(name) else []


def _insert_section(text: str, section: str, parts: list[str]) -> str:
    present = f"\n{text}\n".replace("\r\n", "\n")
    if not (new := [part for part in parts[1:] or parts if f"\n{part}\n" not in present]):
        return text
    result = insert_above_log(text, section, "\n\n".join(dict.fromkeys([parts[0], *new])))
    if log.entries(result, section) != log.entries(text, section):
        raise VergerError(
            Code.UNEDITABLE, f"Merging would hide the {section}: close each %% comment first."
        )
    return result


def _require_closed(text: str, offset: int, prefix: str = "") -> None:
    if outline(f"{text[frontmatter.read(text).body : offset]}\n\n# end")[-1].kind != "H1":
        error = log.left_open(text, offset)
        raise VergerError(error.code, prefix + error.message, **error.details)
