"""The forms in which people and their editors write `updated:`."""

import re
from datetime import UTC, date, datetime

_UNIX_TIME = re.compile(r"1[0-9]{9}([0-9]{3})?")
_YEAR_FIRST = re.compile(
    r"(?<![0-9])[12][0-9]{3}(?P<dash>[-/.]?)[01][0-9](?P=dash)[0-3][0-9]"
    r"(?:(?P<gap>[T ,_-]*)[0-2][0-9](?P<colon>:?)[0-5][0-9]"
    r"(?P<seconds>(?P=colon)[0-5][0-9](?P<fraction>\.[0-9]+)?)?"
    r"(?P<zone> ?(?:Z|[+-][0-9]{2}:?[0-9]{2}))?)?(?![0-9])"
)
_DAY_FIRST = re.compile(r"[0-3]?[0-9]\.[01]?[0-9]\.[12][0-9]{3}")


def in_form_of(old: str, now: datetime) -> str | None:
    """`now`, written as `old` is. None if that form is unknown or ambiguous, as `01/02/2024` is."""
    if not old:
        return str(now.date())
    if unix_time := _UNIX_TIME.fullmatch(old):
        return str(int(now.timestamp() * (1000 if unix_time[1] else 1)))
    if _DAY_FIRST.fullmatch(old):
        return f"{now:%d.%m.%Y}"
    found = _YEAR_FIRST.search(old)
    # Words beside the date, such as a weekday or `pm`, would no longer be true.
    if found and not re.search(r"\w", old.replace(found[0], "")):
        return old.replace(found[0], _year_first(found, now))
    return None


def read_day(text: str) -> date | None:
    """The day that `text` gives in any form that `in_form_of` knows."""
    try:
        if _UNIX_TIME.fullmatch(text):
            return datetime.fromtimestamp(int(text[:10]), UTC).astimezone().date()
        if _DAY_FIRST.fullmatch(text):
            return date(*map(int, reversed(text.split("."))))
        found = _YEAR_FIRST.search(text)
        return date.fromisoformat(re.sub(r"\D", "", found[0])[:8]) if found else None
    except ValueError:
        return None


def _year_first(form: re.Match[str], now: datetime) -> str:
    zone = form["zone"] or ""
    if zone.endswith("Z"):
        now = now.astimezone(UTC)
    elif zone:
        offset = f"{now:%z}"
        zone = zone[: zone.startswith(" ")] + offset[:3] + ":" * (":" in zone) + offset[3:]
    written = now.strftime(form["dash"].join(("%Y", "%m", "%d")))
    if form["gap"] is not None:
        parts = ("%H", "%M", "%S") if form["seconds"] else ("%H", "%M")
        written += form["gap"] + now.strftime(form["colon"].join(parts))
    return written + f".{now:%f}"[: len(form["fraction"] or "")] + zone
