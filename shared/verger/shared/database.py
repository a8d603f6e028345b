"""Opening a service's SQLite database, and bringing its tables up to date. Everything blocks."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path

from verger.shared.errors import Code, VergerError
from verger.shared.state_files import check_version

_CHECK_DISK = "Check the free space and permissions of VERGER_HOME."


def connect(file: Path) -> sqlite3.Connection:
    """Open a database that only its owner can read. Transactions are the caller's to begin."""
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not file.exists():
        # Closing a file drops the locks of every connection that this process has to it.
        file.touch(mode=0o600)
    db = sqlite3.connect(file, isolation_level=None, check_same_thread=False)
    db.row_factory = sqlite3.Row
    try:
        db.executescript("PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON")
    except sqlite3.DatabaseError as error:
        db.close()
        intact = isinstance(error, sqlite3.OperationalError)
        remedy = _CHECK_DISK if intact else "Restore it from a backup."
        raise VergerError(
            Code.UNAVAILABLE, f"{file.name} cannot be opened ({error}). {remedy}"
        ) from error
    return db


def migrations_of(package: str) -> list[str]:
    """The scripts in a package's `migrations` folder: `001_name.sql`, `002_name.sql` and so on."""
    scripts = files(package).joinpath("migrations").iterdir()
    return [script.read_text() for script in sorted(scripts, key=lambda script: script.name)]


def migrate(db: sqlite3.Connection, file: Path, migrations: Sequence[str]) -> None:
    """Run the scripts that the database has not had yet.

    Each is one transaction that also sets the version, so a crash leaves it whole or undone.
    """
    (version,) = db.execute("PRAGMA user_version").fetchone()
    check_version(file, version, len(migrations))
    for number, script in enumerate(migrations[version:], version + 1):
        with database_errors(f"{file.name} cannot be upgraded"), db:
            db.executescript(f"BEGIN IMMEDIATE;\n{script}\nPRAGMA user_version = {number};")


@contextmanager
def database_errors(what_failed: str) -> Iterator[None]:
    """Report a full or failing disk as STORAGE_FAILED."""
    try:
        yield
    except sqlite3.OperationalError as error:
        raise VergerError(Code.STORAGE_FAILED, f"{what_failed} ({error}). {_CHECK_DISK}") from error
