"""Turning the name that someone gives a note into its file name."""

import re
import unicodedata
from datetime import date

from verger.shared import limits
from verger.shared.errors import Code, VergerError
from verger.shared.notes.names import is_kebab, kebab, name_of, split_date
from verger.shared.schema import Schema

_PATH_LIKE = re.compile(r"^[/\\]|\.\.[/\\]|[\x00-\x1f]")
_SEPARATOR = re.compile(r"[/\\|:]")
# Windows forbids the first five, and a wikilink cannot hold the next four.
_UNUSABLE = re.compile('[*?"<>#^\\[\\]\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ufeff]')


def spell_name(schema: Schema, given: str, *, strict: bool = False) -> str:
    """Spell a name in the vault's way, with any date prefix. Raises INVALID if it is unusable.

    With kebab naming, `strict` refuses a name that would have to change, and suggests the change.
    """
    if len(given.encode(errors="replace")) > limits.NAME_BYTES:
        raise VergerError(Code.INVALID, f"Shorten the name to {limits.NAME_BYTES} bytes or fewer.")
    if _PATH_LIKE.search(given):
        raise VergerError(
            Code.INVALID, "Give a name on one line, not a path: the type decides the folder."
        )
    is_free = schema.naming == "free"
    name = _free_name(given) if is_free else kebab(given)
    if not name:
        raise VergerError(Code.INVALID, "A note's name needs at least one letter or digit.")
    if strict and not is_free and not is_kebab(given.removesuffix(".md")):
        slug = without_date(name)
        raise VergerError(
            Code.INVALID, f"The name '{given}' is not kebab-case: use '{slug}'.", suggestion=slug
        )
    return name


def without_date(name: str) -> str:
    while (parts := split_date(name))[0]:
        name = parts[1]
    return name


def with_date(schema: Schema, name: str, day: date) -> str:
    """The name with exactly one date prefix, which is this day's."""
    if split_date(name) == (day, without_date(name)):
        return name
    return f"{day}{' ' if schema.naming == 'free' else '-'}{without_date(name)}"


def cut_to_bytes(name: str, size: int) -> str:
    """The start of a name that fits this many bytes, with no character cut in two."""
    return name.encode()[:size].decode(errors="ignore")


def require_portable(name: str) -> None:
    """Refuse a new file or folder name that Windows cannot hold, since a vault is synced there."""
    from pathvalidate import is_valid_filename

    if not is_valid_filename(name, platform="windows"):
        raise VergerError(
            Code.INVALID,
            f"Windows cannot hold the name '{name}', so the vault could not be copied there. "
            'Choose one without : * ? " < > | \\ or a final dot, and not aux, con, nul or com1.',
        )


def _free_name(given: str) -> str:
    kept = _UNUSABLE.sub("", name_of(_SEPARATOR.sub(" ", given).strip()))
    return unicodedata.normalize("NFC", " ".join(kept.split())).lstrip(". ")
