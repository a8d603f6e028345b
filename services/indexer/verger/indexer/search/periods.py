"""The periods that a query names."""

import calendar
import re
from datetime import date, timedelta
from typing import NamedTuple

from verger.indexer.search.dates import MONTH, MONTH_NUMBERS

_UNIT = "day|week|month|year"
_CALENDAR = re.compile(
    rf"\b(?P<lead>(?:in|during|last|this|of|early|late|mid)[ -])?"
    rf"(?:(?P<day>[0-9]{{1,2}})(?:st|nd|rd|th)? (?:of )?)?(?P<month>{MONTH})\b"
    r"(?: (?P<later_day>[0-9]{1,2})(?:st|nd|rd|th)?\b)?(?:,? ?(?P<year>[0-9]{4})\b)?"
)
_NUMERIC = re.compile(
    r"\b(?:in |during |(?=[0-9]{4}-))([0-9]{4})(?:-([0-9]{2}))?(?:-([0-9]{2}))?\b"
)
_RELATIVE = re.compile(
    rf"\b(?:(today|yesterday)|(this|last|past) (?:([0-9]{{1,3}}) )?({_UNIT})s?"
    rf"|([0-9]{{1,3}}) ({_UNIT})s? ago)\b",
    re.IGNORECASE,
)
_MAY_NAME_ONE = re.compile(rf"[0-9]|{_UNIT}|[ -](?:{'|'.join(MONTH_NUMBERS)})")
_DAYS_IN = {"day": 1, "week": 7, "month": 31, "year": 366}
_MOST_DAYS = 100
_DIGIT = "[0123456789]"
"""Has no dash for `Period.indexed` to replace. A dot would have tantivy try every term."""


class Period(NamedTuple):
    pattern: str
    """A regular expression that matches each of its days, written `YYYY-MM-DD`."""
    rest: str
    """The query, less words such as "last week" that no note would have."""
    written: str = ""
    """The words that name it, if a note may have them too."""

    @property
    def indexed(self) -> str:
        """The same pattern for days as the index holds them."""
        return self.pattern.replace("-", "x")

    def holds(self, day: str | None) -> bool:
        return bool(day and re.match(self.pattern, day))


def named_period(query: str, today: date) -> Period | None:
    """Read a period such as "in March", "25 August 2023", "2026-01" or "last week"."""
    lowered = query.lower()
    if not _MAY_NAME_ONE.search(lowered):
        return None
    for found in _CALENDAR.finditer(lowered):
        day = found["day"] or found["later_day"]
        # Alone, "may" and "march" are verbs.
        if day or found["year"] or found["lead"]:
            month = MONTH_NUMBERS[found["month"][:3]]
            return Period(_pattern(found["year"], month, day), query, found[0])
    if numeric := _NUMERIC.search(lowered):
        return Period(_pattern(*numeric.groups()), query, numeric[0])
    if relative := _RELATIVE.search(query):
        first, last = _relative_days(relative, today)
        days = [first + timedelta(n) for n in range((last - first).days + 1)]
        months = {_pattern(day.year, day.month, None) for day in days}
        options = sorted(months) if len(days) > _MOST_DAYS else map(str, days)
        return Period(f"({'|'.join(options)})", _RELATIVE.sub(" ", query, count=1))
    return None


def _pattern(year: str | int | None, month: str | int | None, day: str | int | None) -> str:
    return "-".join(
        str(value).zfill(width) if value else _DIGIT * width
        for value, width in ((year, 4), (month, 2), (day, 2))
    )


def _relative_days(found: re.Match[str], today: date) -> tuple[date, date]:
    word, which, count, unit, ago, ago_unit = (each and each.lower() for each in found.groups())
    if word:
        return _calendar_unit("day", today, int(word == "yesterday"))
    if ago:
        return _calendar_unit(ago_unit, today, min(int(ago), 100))
    if count or which == "past":
        return today - timedelta(min(int(count or 1) * _DAYS_IN[unit], 3660)), today
    first, last = _calendar_unit(unit, today, int(which == "last"))
    # People also say "last week" for the last seven days.
    return first, max(last, today - timedelta(3)) if unit == "week" else last


def _calendar_unit(unit: str, today: date, back: int) -> tuple[date, date]:
    """Give the first and last day of the day, week, month or year that lies so many back."""
    if unit == "year":
        return date(today.year - back, 1, 1), date(today.year - back, 12, 31)
    if unit == "month":
        year, month = divmod(today.year * 12 + today.month - 1 - back, 12)
        first = date(year, month + 1, 1)
        return first, first.replace(day=calendar.monthrange(year, month + 1)[1])
    first = today - timedelta(back * _DAYS_IN[unit] + (today.weekday() if unit == "week" else 0))
    return first, first + timedelta(_DAYS_IN[unit] - 1)
