"""Building a new note: its file name, and the frontmatter that the vault's schema requires."""

import re
from datetime import date

import msgspec

from verger.shared import limits
from verger.shared.errors import Code, VergerError
from verger.shared.notes import frontmatter
from verger.shared.notes.file_names import spell_name, with_date, without_date
from verger.shared.notes.markdown import line_at, newline_of
from verger.shared.notes.names import read_date, split_date
from verger.shared.notes.templates import apply_template
from verger.shared.notes.validate import require_valid, required_keys
from verger.shared.schema import NoteType, Schema

_BLANKS_BEFORE_BLOCK = re.compile(r"\A\s+(?=---[ \t]*\r?\n[\w-]+:\s)")


class Draft(msgspec.Struct, frozen=True):
    """A new note that is not written yet. If its type is dated, `name` starts with `date`."""

    name: str
    type: str
    text: str
    aliases: tuple[str, ...]
    date: date | None

    @property
    def file_name(self) -> str:
        return f"{self.name}.md"


def draft(
    schema: Schema,
    name: str,
    type: str | None,
    content: str,
    source: str,
    today: date,
    template: str | None = None,
    *,
    strict: bool = False,
) -> Draft:
    """Fill in the `type`, `updated`, `source` and `date` that `content` lacks, and validate it.

    With kebab naming, a person's `Jane Smith` becomes `jane-smith`; `strict`, for agents, refuses
    it and suggests that. With no `type`, the content's own is used. Raises INVALID or TOO_LARGE.
    """
    require_text(content)
    text = _BLANKS_BEFORE_BLOCK.sub("", content)
    block = frontmatter.read(text)
    if block.problems:
        raise VergerError(Code.INVALID, " ".join(block.problems))
    type = _chosen_type(schema, type, block)
    kind = schema.note_type(type)
    spelled = spell_name(schema, name, strict=strict)
    day = read_date(block.text("date") or "") or split_date(spelled)[0] or today
    if template:
        text = apply_template(text, template, skip=_unusable_keys(schema, kind, template))
        block = frontmatter.read(text)
    if not text[block.body :].strip():
        text = _with_title(text, title_of(name))
    defaults = {"type": type, "updated": str(today), "source": source}
    if needs_date(schema, kind):
        defaults["date"] = str(day)
    missing = {key: value for key, value in defaults.items() if not block.get(key)}
    text = frontmatter.edit(frontmatter.requote(text), missing)
    require_size(text)
    if kind.date_prefixed:
        name = with_date(schema, spelled, day)
    else:
        name = spelled if schema.naming == "free" else without_date(spelled)
    parsed = require_valid(schema, name, text)
    return Draft(name, type, text, parsed.aliases, day if kind.date_prefixed else None)


def untyped_draft(schema: Schema, name: str, content: str, source: str, today: date) -> Draft:
    """Build a note that has no type yet. A person gives it one before filing it."""
    head = frontmatter.edit("", {"updated": str(today), "source": source})
    require_text(text := f"{head}\n{content}")
    return Draft(spell_name(schema, name), "", text, (), None)


def title_of(name: str) -> str:
    """The title for a new note: its name as given, without a date prefix or `.md`."""
    return split_date(name.strip())[1].removesuffix(".md")


def needs_date(schema: Schema, kind: NoteType) -> bool:
    return kind.date_prefixed or "date" in required_keys(schema, kind)


def require_text(content: str) -> None:
    """Raises INVALID or TOO_LARGE for content that the index would skip once it was written."""
    if (offset := content.find("\0")) >= 0:
        raise VergerError(
            Code.INVALID,
            f"Line {line_at(content, offset)} holds a NUL character, which would make the note "
            "a binary file: remove it.",
        )
    require_size(content)


def require_size(text: str) -> None:
    """Raises TOO_LARGE if a note of this text would be over the limit."""
    if len(text.encode()) > limits.NOTE_BYTES:
        raise VergerError(
            Code.TOO_LARGE,
            f"The note would be over {limits.NOTE_BYTES // limits.KB} KB: split it into several.",
        )


def _unusable_keys(schema: Schema, kind: NoteType, template: str) -> tuple[str, ...]:
    """A template's `date` must not overrule the name's, nor its `status` make the note invalid."""
    has_valid_status = frontmatter.read(template).text("status") in (None, *(kind.status or ()))
    return ("date",) * needs_date(schema, kind) + ("status",) * (not has_valid_status)


def _chosen_type(schema: Schema, given: str | None, block: frontmatter.Frontmatter) -> str:
    declared = block.label("type")
    if given and declared and given != declared:
        schema.note_type(given)
        raise VergerError(
            Code.INVALID,
            f"The type is given as '{given}', but the frontmatter says '{declared[:80]}': "
            "make them agree.",
        )
    if chosen := given or block.type:
        return chosen
    raise VergerError(Code.INVALID, f"Give the note a type: one of {', '.join(schema.types)}.")


def _with_title(text: str, title: str) -> str:
    newline = newline_of(text)
    gap = newline if text.endswith("\n") or not text else newline * 2
    return f"{text}{gap}# {title}{newline}"
