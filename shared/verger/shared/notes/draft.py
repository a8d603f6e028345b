"""Building a new note: its file name, and the frontmatter that the vault's schema requires."""

import re
from datetime import date

import msgspec

from verger.shared import limits
from verger.shared.errors import Code, VergerError
from verger.shared.notes import frontmatter
from verger.shared.notes.markdown import line_at, newline_of
from verger.shared.notes.names import is_kebab, kebab, read_date, split_date
from verger.shared.notes.validate import require_valid, required_keys
from verger.shared.schema import NoteType, Schema

_PATH_LIKE = re.compile(r"^[/\\]|\.\.[/\\]|[\x00-\x1f]")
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
    *,
    strict: bool = False,
) -> Draft:
    """Fill in the `type`, `updated`, `source` and `date` that `content` lacks, and validate it.

    A person's `Jane Smith` becomes `jane-smith`; `strict`, for agents, refuses it and suggests
    that. With no `type`, the content's own is used. Raises INVALID or TOO_LARGE.
    """
    require_text(content)
    text = _BLANKS_BEFORE_BLOCK.sub("", content)
    block = frontmatter.read(text)
    if block.problems:
        raise VergerError(Code.INVALID, " ".join(block.problems))
    type = _chosen_type(schema, type, block)
    kind = schema.note_type(type)
    prefix, slug = split_name(name, strict=strict)
    day = read_date(block.text("date") or "") or prefix or today
    if not text[block.body :].strip():
        text = _with_title(text, split_date(name.strip())[1].removesuffix(".md"))
    defaults = {"type": type, "updated": str(today), "source": source}
    if needs_date(schema, kind):
        defaults["date"] = str(day)
    missing = {key: value for key, value in defaults.items() if not block.get(key)}
    text = frontmatter.edit(frontmatter.requote(text), missing)
    require_size(text)
    name = f"{day}-{slug}" if kind.date_prefixed else slug
    parsed = require_valid(schema, name, text)
    return Draft(name, type, text, parsed.aliases, day if kind.date_prefixed else None)


def split_name(name: str, *, strict: bool = False) -> tuple[date | None, str]:
    """Split a name into its date prefix and the rest in kebab-case. Raises INVALID if unusable."""
    if len(name.encode(errors="replace")) > limits.NAME_BYTES:
        raise VergerError(Code.INVALID, f"Shorten the name to {limits.NAME_BYTES} bytes or fewer.")
    if _PATH_LIKE.search(name):
        raise VergerError(
            Code.INVALID, "Give a name on one line, not a path: the type decides the folder."
        )
    prefix, slug = split_date(kebab(name))
    while (again := split_date(slug))[0]:
        slug = again[1]
    if not slug:
        raise VergerError(Code.INVALID, "A note's name needs at least one letter or digit.")
    if strict and not is_kebab(name.removesuffix(".md")):
        raise VergerError(
            Code.INVALID, f"The name '{name}' is not kebab-case: use '{slug}'.", suggestion=slug
        )
    return prefix, slug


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


def _chosen_type(schema: Schema, given: str | None, block: frontmatter.Frontmatter) -> str:
    declared = block.text("type")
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
