"""The days that notes and their lines are from, in the forms that people write."""

import re
from datetime import date
from functools import lru_cache

from verger.shared.notes.dates import read_day
from verger.shared.notes.parse import Parsed

_MONTHS = "january february march april may june july august september october november december"
MONTH_NUMBERS = {name[:3]: number for number, name in enumerate(_MONTHS.split(), 1)}
MONTH = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in _MONTHS.split())

_YEAR = "(?:19|20)[0-9]{2}"
_NTH = "[0-9]{1,2}(?:st|nd|rd|th)?"
# `03/04/2026` is not among them, since its month may be either number.
DAY = (
    rf"(?i:(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{{0,6}}+,? )?(?P<day>"
    rf"{_YEAR}(?:[-_./][0-9]{{2}}){{2}}|[0-9]{{1,2}}\.[0-9]{{1,2}}\.{_YEAR}"
    rf"|(?:{_NTH}\.? (?:{MONTH})|(?:{MONTH}) {_NTH}),? {_YEAR}))(?![0-9])"
)
_LEADING = re.compile(rf"(?:[^\w\n]|\w(?!\w)){{0,10}}?{DAY}")
_STARTING_A_LINE = re.compile(rf"\n[-#*\[ \t]*+{DAY}")
_IN_NAME = re.compile(rf"(?<![^\W_]){DAY}|^{_YEAR}[0-9]{{4}}(?:[0-9]{{4,6}})?(?![0-9])")
_FIRST_CHARS = 45


def note_date(note: Parsed) -> str | None:
    """Find the day that a note is from: `date:`, its name, `updated:`, or else `created:`."""
    properties = note.frontmatter
    for value in (
        properties.get("date"),
        _day_in_name(note.name),
        note.updated,
        properties.get("created"),
    ):
        if value and isinstance(value, str) and (day := _day_of(value)):
            return day
    return None


def local_day(seconds: float) -> date:
    """Give the owner's date at a time in seconds since 1970."""
    return date.fromtimestamp(seconds)  # noqa: DTZ012


def leading_date(text: str) -> str | None:
    """Find a day at the start of a line, behind a list marker or a checkbox."""
    found = _may_have_year(text[:_FIRST_CHARS]) and _LEADING.match(text)
    return _day_of(found["day"]) if found else None


def without_leading_date(text: str) -> str:
    found = _LEADING.match(text)
    return text[found.end() :] if found else text


def days_in_other_forms(name: str, text: str) -> list[str]:
    """List as `YYYY-MM-DD` the days that a name has, or that start a line, in another form."""
    written = _STARTING_A_LINE.findall(f"\n{text}") if _may_have_year(text) else []
    days = ((each, _day_of(each)) for each in (*written, _day_in_name(name)) if each)
    return [day for each, day in days if day and day != each]


def _may_have_year(text: str) -> bool:
    return "20" in text or "19" in text


def _day_in_name(name: str) -> str | None:
    found = _may_have_year(name) and _IN_NAME.search(name)
    return (found["day"] or found[0][:8]) if found else None


@lru_cache(maxsize=2048)
def _day_of(value: str) -> str | None:
    if not (day := read_day(value.replace("_", "-"))) and (found := _LEADING.match(value)):
        written = found["day"].lower()
        if month := re.search(MONTH, written):
            nth, year = re.findall("[0-9]+", written)
            day = read_day(f"{nth}.{MONTH_NUMBERS[month[0][:3]]}.{year}")
    return day.isoformat() if day else None
