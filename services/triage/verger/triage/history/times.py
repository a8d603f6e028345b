"""Reading the times that history requests are given."""

from contextlib import suppress
from datetime import date, datetime

from verger.shared.errors import Code, VergerError


def unix_time(text: str) -> float:
    """Parse an ISO time. One with no zone is the owner's local time."""
    try:
        return datetime.fromisoformat(text).timestamp()
    except (ValueError, OverflowError, OSError):
        raise VergerError(
            Code.INVALID,
            f"'{text[:80]}' is not a time. Write it as 2031-02-03 or 2031-02-03T10:15:00Z; "
            "in a URL, a + must be written %2B.",
        ) from None


def last_unix_time(text: str) -> float:
    """As `unix_time`, but a day with no time means that day's end."""
    with suppress(ValueError):
        text = f"{date.fromisoformat(text)}T23:59:59.999999"
    return unix_time(text)
