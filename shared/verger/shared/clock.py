"""The owner's local time, as `TZ` sets it."""

from datetime import date, datetime


def now() -> datetime:
    return datetime.now().astimezone()


def today() -> date:
    return now().date()


def timestamp() -> str:
    return now().isoformat(timespec="milliseconds")
