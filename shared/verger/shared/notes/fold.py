"""Merging one note into another, so that one note is left and nothing is lost."""

import re
from datetime import date

from verger.shared.errors import Code, VergerError
from verger.shared.notes import frontmatter, log
from verger.shared.notes.draft import require_size
from verger.shared.notes.markdown import newline_of, outline
from verger.shared.notes.names import key
from verger.shared.notes.parse import declared_tags, parse_note
from verger.shared.notes.values import Form
from verger.shared.schema import Schema

_TITLE = re.compile(r"\A\s*+# ++(.*+)")
_UNITED = ("aliases", "alias", "tags", "tag", "updated")
# These say what the surviving note is, so the other's never take effect.
_IDENTITY = ("type", "kind", "title", "date", "id")


def fold(
    schema: Schema,
    into_text: str,
    other_text: str,
    other_name: str,
    today: date,
    *,
    into_name: str = "",
) -> str:
    """The text of `into` with all that `other` says.

    Its body goes above the Log under `## Merged from …`; Log bullets, tags and lists are united;
    its name and aliases become aliases, but for any that is `into_name`. A key that `into` lacks
    is copied, and a value that differs is listed under the new heading.
    Raises UNEDITABLE or TOO_LARGE.
    """
    other = frontmatter.read(other_text)
    if other.problems:
        raise VergerError(Code.UNEDITABLE, f"Mend '{other_name}' first. {other.problems[0]}")
    names = [other_name, *parse_note(other_name, other_text).aliases]
    text = add_aliases(into_text, names, own_name=into_name)
    text = add_tags(text, declared_tags(other))
    text, differing = _take_fields(schema, text, other_text, other)
    body = log.without_entries(other_text, schema.append_section)[other.body :]
    text = _take_body(schema, text, body.replace("\r\n", "\n"), other_name, differing)
    text = log.add_entries(
        text, schema.append_section, log.entries(other_text, schema.append_section)
    )
    text = frontmatter.edit(text, {"updated": str(today)})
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


def _take_fields(
    schema: Schema, text: str, other_text: str, other: frontmatter.Frontmatter
) -> tuple[str, list[str]]:
    """Copy what fits into the frontmatter, and return the rest as bullets."""
    block = frontmatter.read(text)
    kind = schema.types.get(block.text("type") or block.text("kind") or "")
    differing = []
    for field in other.fields:
        name, mine = field.key.lower(), block.get(field.key) or block.get(field.key.lower())
        if name in _UNITED or not field.value or field.value == mine:
            continue
        is_unknown_status = name == "status" and kind and field.value not in (kind.status or ())
        fits = name not in _IDENTITY and not is_unknown_status
        if fits and mine is None and field.key not in block.values:
            text = frontmatter.copy_field(text, other_text, field)
        elif fits and isinstance(mine, list) and field.form is not Form.FOREIGN:
            text = frontmatter.add_to_list(text, field.key, other.items(field.key))
        else:
            differing.append(f"- {field.key}: {' '.join((other.text(field.key) or '').split())}")
    return text, differing


def _take_body(schema: Schema, text: str, body: str, name: str, differing: list[str]) -> str:
    title = _TITLE.match(body)
    body = body[title.end() if title else 0 :].strip("\n")
    if f"\n{body}\n" in f"{text}\n".replace("\r\n", "\n"):
        body = ""
    source = title[1].strip() if title else name
    if not (body.strip() or differing or key(source) != key(name)):
        return text
    parts = [f"## Merged from {' '.join(source.split())}", "\n".join(differing), body]
    section = log.find_section(text, schema.append_section)
    offset = section.heading.start if section else len(text)
    addition = "\n\n".join(filter(None, parts)) + ("\n\n" if section else "\n")
    _require_closed(text, offset)
    _require_closed(body, len(body), f"In '{name}': ")
    lines = (log.paragraph_break(text[:offset]) + addition).replace("\n", newline_of(text))
    return text[:offset] + lines + text[offset:]


def _require_closed(text: str, offset: int, prefix: str = "") -> None:
    if outline(f"{text[frontmatter.read(text).body : offset]}\n\n# end")[-1].kind != "H1":
        error = log.left_open(text, offset)
        raise VergerError(error.code, prefix + error.message, **error.details)
