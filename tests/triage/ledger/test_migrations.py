"""The ledger of release 0.1.0, upgraded by a process that is killed on the way."""

import shutil
import sqlite3
import subprocess
import sys
import tarfile
from contextlib import closing

from tests.system.upgrade.test_stored_state import STATE
from verger.triage.ledger.ledger import Ledger

# Opens the ledger once in a child for each statement, and kills that child at that statement.
KILLED_AT_EACH_STATEMENT = """
import os, shutil, signal, sys
from itertools import count
from pathlib import Path
from verger.shared.database import connect, migrate, migrations_of

source, migrations = Path(sys.argv[1]), migrations_of("verger.triage.ledger")
for fatal in count():
    file = shutil.copytree(source, source.with_name(f"killed-{fatal}")) / "ledger.sqlite"
    if not os.fork():
        db, statements = connect(file), count()
        db.execute("PRAGMA cache_size = 1")
        db.set_trace_callback(
            lambda _: next(statements) == fatal and os.kill(os.getpid(), signal.SIGKILL)
        )
        migrate(db, file, migrations)
        os._exit(0)
    if os.wait()[1] != signal.SIGKILL:
        break
"""


def upgraded(folder):
    Ledger(folder / "ledger.sqlite").close()
    with closing(sqlite3.connect(folder / "ledger.sqlite")) as db:
        return list(db.iterdump())


def test_a_migration_that_is_killed_at_any_statement_loses_nothing(tmp_path):
    with tarfile.open(STATE) as files:
        files.extractall(tmp_path, filter="tar")
    old = shutil.copytree(tmp_path / "state/triage", tmp_path / "old")
    subprocess.run([sys.executable, "-c", KILLED_AT_EACH_STATEMENT, old], check=True)
    expected, killed = upgraded(old), list(tmp_path.glob("killed-*"))
    assert len(killed) > 10
    assert any("Not a contact." in line for line in expected)
    assert all(upgraded(folder) == expected for folder in killed)
