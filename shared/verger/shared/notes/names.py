"""Names of notes: the key that they are matched on, and the spelling that files get."""

import re
import unicodedata
from datetime import date

_ASCII_WORD = re.compile(r"[a-z0-9]+")
_ASCII_KEY = re.compile(r"[a-z0-9]++(?>(?:-[a-z0-9]++)*)")
_VARIATION_SELECTOR = re.compile("[\ufe00-\ufe0f\U000e0100-\U000e01ef]")
# Python lowers the Turkish capital İ to an i with a second dot on it.
_SECOND_DOT = re.compile("(?<=i)\u0307+")
_DATE_PREFIX = re.compile(r"([0-9]{4}-[0-9]{2}-[0-9]{2})[-_ ]+(?=[^-_ ])")
_FOLDER_NOTES = ("readme.md", "index.md", "_index.md", "_about_.md")
_DATE = re.compile(r"([0-9]{4}-[0-9]{2}-[0-9]{2})(?:[T ][0-9].*)?")


def key(text: str) -> str:
    """The form in which names are compared: `Jane Smith` and `jane_smith.md` give `jane-smith`.

    A slash separates words like any other punctuation, so pass a path's last part to get the
    key of its file name. A name with no letter or digit is keyed by its symbols. Never empty.
    """
    if _ASCII_KEY.fullmatch(text):
        return text
    lowered = text.strip().lower().removesuffix(".md")
    words = "-".join(_words(lowered) or _compose(lowered).split()) or "-"
    return words if words.isascii() else _compose(unicodedata.normalize("NFD", words).casefold())


def kebab(text: str) -> str:
    """The name as a file spells it, without `.md`; empty if it has no letter or digit."""
    return "-".join(_words(text.strip().lower().removesuffix(".md")))


def is_kebab(text: str) -> bool:
    """Whether this is lower-case letters and digits, of any script, joined by single dashes."""
    return bool(text) and kebab(text) == unicodedata.normalize("NFC", text)


def name_of(path: str) -> str:
    """A note's name as spelled: `people/Jane Smith.md` gives `Jane Smith`."""
    name = path.rpartition("/")[2]
    return name[:-3] if name[-3:].lower() == ".md" else name


def folder_note_name(path: str) -> str | None:
    """The folder that a note stands for: `tides/README.md` gives `tides`. None for other notes."""
    folder, _, file = path.rpartition("/")
    return folder.rpartition("/")[2] if folder and file.lower() in _FOLDER_NOTES else None


def split_date(name: str) -> tuple[date | None, str]:
    """Take a `YYYY-MM-DD-` prefix off a name. A name that is only a date has no prefix."""
    if (prefix := _DATE_PREFIX.match(name)) and (day := read_date(prefix[1])):
        return day, name[prefix.end() :]
    return None, name


def read_date(text: str) -> date | None:
    """The day of `YYYY-MM-DD`, which a time may follow; None for anything else."""
    found = _DATE.fullmatch(text)
    try:
        return date.fromisoformat(found[1]) if found else None
    except ValueError:
        return None


def _compose(text: str) -> str:
    bare = unicodedata.normalize("NFD", _VARIATION_SELECTOR.sub("", text))
    return unicodedata.normalize("NFC", _SECOND_DOT.sub("", bare))


def _words(lowered: str) -> list[str]:
    if lowered.isascii():
        return _ASCII_WORD.findall(lowered)
    kept = [" "]
    for char in _compose(lowered):
        # Thai, Devanagari and Arabic write vowels as marks, which `\w` would drop.
        is_mark = kept[-1] != " " and unicodedata.category(char) in ("Mn", "Mc")
        kept.append(char if is_mark or char.isalnum() else " ")
    return "".join(kept).split()
