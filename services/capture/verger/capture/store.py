"""Runs on disk. Every method blocks.

`runs/<id>/` is for people, and has secrets redacted. `records/<id>.json` is private, and holds the
text and the calls exactly. `keys/` leads from an idempotency key to its run.
"""

import hashlib
import shutil
from collections.abc import Iterator
from pathlib import Path

import structlog

from verger.capture.record import VERSION, Record
from verger.capture.run_log import RunLog
from verger.capture.runvault import RunVault
from verger.shared.access import Principal, Role
from verger.shared.clock import timestamp
from verger.shared.errors import Code, VergerError
from verger.shared.messages.base import Call
from verger.shared.messages.runs import Capture
from verger.shared.state_files import fsync_path, load_json, save_bytes, save_json

log = structlog.get_logger()


class RunStore:
    def __init__(self, state: Path) -> None:
        self._runs, self._records, self._keys = state / "runs", state / "records", state / "keys"

    def create(self, request: Capture, call: Call, vault_uid: str | None) -> Record:
        """Save a new run. Once this returns, its text survives a power cut."""
        for folder in (self._runs.parent, self._runs, self._records):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        fsync_path(self._runs.parent)
        id = Path(RunVault(self._runs).create_run_dir(request.text)).name
        record = Record(
            id=id,
            time=timestamp(),
            request=request,
            vault=request.vault,
            vault_uid=vault_uid,
            key=call.key,
            editor=call.actor if call.principal.role is Role.EDITOR else None,
        )
        self.save(record)
        if call.key:
            save_bytes(self._key_file(call.key), id.encode())
        self.log_of(record).save_text()
        return record

    def save(self, record: Record) -> None:
        record.version = VERSION
        save_json(self._record_file(record.id), record)

    def load(self, id: str) -> Record:
        is_name = id.isprintable() and "/" not in id and len(id.encode()) < 250
        if is_name and (record := load_json(self._record_file(id), Record, VERSION)):
            return record
        raise _unknown(id)

    def load_for(self, id: str, caller: Principal) -> Record:
        """A run, if it is in one of the caller's vaults."""
        if caller.reaches((record := self.load(id)).vault_uid):
            return record
        raise _unknown(id)

    def find(self, key: str) -> Record | None:
        """The run that was made under an idempotency key."""
        file = self._key_file(key)
        return self.load(file.read_text("utf-8")) if file.exists() else None

    def newest_first(self) -> Iterator[Record]:
        """Every run. A record that cannot be read is logged and skipped."""
        for file in sorted(self._records.glob("[0-9]*.json"), reverse=True):
            try:
                yield self.load(file.stem)
            except VergerError as error:
                log.warning("a run cannot be read", error=error.message)

    def log_of(self, record: Record) -> RunLog:
        vault = RunVault(self._runs)
        vault.run_dir = self._runs / record.id
        return RunLog(vault, record)

    def files(self, id: str) -> list[str]:
        folder = self._runs / id
        found = (file for file in folder.rglob("*.md") if file.is_file() and not file.is_symlink())
        return sorted(file.relative_to(folder).as_posix() for file in found)

    def read(self, id: str, path: str, caller: Principal) -> str:
        if path not in self.files(self.load_for(id, caller).id):
            raise VergerError(Code.NOT_FOUND, "The run has no such file. Its `files` lists them.")
        return (self._runs / id / path).read_text("utf-8", errors="replace")

    def remove(self, record: Record) -> None:
        folder = self._runs / record.id
        if folder.is_dir() and not folder.is_symlink():
            shutil.rmtree(folder)
        if record.key:
            self._key_file(record.key).unlink(missing_ok=True)
        self._record_file(record.id).unlink(missing_ok=True)

    def strays(self) -> list[str]:
        """The names, among the run directories, of whatever is not a run."""
        names = (entry.name for entry in self._runs.glob("*"))
        return sorted(name for name in names if not self._record_file(name).exists())

    def _record_file(self, id: str) -> Path:
        return self._records / f"{id}.json"

    def _key_file(self, key: str) -> Path:
        return self._keys / hashlib.sha256(key.encode()).hexdigest()


def _unknown(id: str) -> VergerError:
    return VergerError(
        Code.NOT_FOUND, f"No run is called {id[:200]!r}. `verger runs list` shows them all."
    )
