"""Reporting a failing disk without the absolute path, which an agent must not see."""

from collections.abc import Iterator
from contextlib import contextmanager

from verger.shared.errors import Code, VergerError
from verger.triage.storage.disk import HalfDoneError


@contextmanager
def vault_disk_errors() -> Iterator[None]:
    """For work in a vault's folder."""
    try:
        yield
    except OSError as error:
        raise VergerError(
            Code.STORAGE_FAILED,
            f"The vault's folder cannot be used ({error.strerror}), so nothing was written. "
            "Check its free space and its permissions.",
        ) from error
    except HalfDoneError as error:
        raise VergerError(
            Code.OUTCOME_UNKNOWN,
            f"The disk failed midway ({error}). Verger finishes this write once the disk works.",
        ) from error


@contextmanager
def home_disk_errors(what_failed: str) -> Iterator[None]:
    """For work under VERGER_HOME."""
    try:
        yield
    except OSError as error:
        raise VergerError(
            Code.STORAGE_FAILED,
            f"{what_failed} ({error.strerror}). "
            "Check the free space and permissions of VERGER_HOME.",
        ) from error
