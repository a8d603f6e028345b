"""Reading one vault's part of the ledger."""

import sqlite3
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from typing import IO, NamedTuple

from verger.shared.errors import Code, VergerError
from verger.triage.ledger import contents
from verger.triage.ledger.database import Database, Values
from verger.triage.ledger.entries import COLUMNS, IS_UNDONE, IS_UNSEEN, NEWEST, ChangeRow, EntryRow
from verger.triage.ledger.files import StoredFiles
from verger.triage.plans import FROM_REMOTES, Change, Operation
from verger.triage.streamed import Content, Streamed

OpenBlob = Callable[[str], AbstractContextManager[IO[bytes]]]
"""Opens a blob of the vault's repository, given its id."""


_IS_NOT_MOVED_AWAY = """NOT EXISTS (
    SELECT 1 FROM changes WHERE entry = change.entry AND moved_from = change.path
)"""
_LISTED_PATHS = f"""
    SELECT path FROM changes AS change WHERE entry = ? AND {_IS_NOT_MOVED_AWAY}
    ORDER BY after IS NULL, moved_from IS NULL LIMIT ?
"""
_DIFF_ROWS = f"""
    SELECT change.path, coalesce(source.before, change.before), change.after, change.moved_from,
        change.mode
    FROM changes AS change
    LEFT JOIN changes AS source ON source.entry = change.entry AND source.path = change.moved_from
    WHERE change.entry = :entry AND {_IS_NOT_MOVED_AWAY}
        AND (:path IS NULL OR :path IN (change.path, change.moved_from))
    LIMIT :limit
"""
_VERSIONS = """
    SELECT entry, moved_from FROM changes CROSS JOIN entries ON id = entry
    WHERE path = ? AND entry < ? AND vault = ? AND state = 'done' ORDER BY entry DESC
"""
_REMOVALS = """
    SELECT gone.entry, moved.path, operation FROM changes AS gone INDEXED BY changes_deleting
    CROSS JOIN entries ON id = gone.entry
    LEFT JOIN changes AS moved ON moved.entry = gone.entry AND moved.moved_from = gone.path
    WHERE gone.path = ? AND gone.entry > ? AND gone.after IS NULL AND vault = ? AND state = 'done'
    ORDER BY gone.entry
"""
_STANDING_CHANGES = f"""
    SELECT actor, run, merged_into, path, moved_from, after IS NULL
    FROM entries AS entry CROSS JOIN changes ON changes.entry = id
    WHERE vault = ? AND state = 'done' AND operation NOT IN (?, ?) AND NOT {IS_UNDONE}
    ORDER BY id DESC, after IS NULL DESC LIMIT ?
"""
_LAST_REJECTION = f"""
    SELECT reason FROM changes CROSS JOIN entries AS entry ON id = changes.entry
    WHERE path = ? AND vault = ? AND operation = ? AND state = 'done' AND reason IS NOT NULL
        AND NOT {IS_UNDONE}
    ORDER BY changes.entry DESC LIMIT 1
"""
_PENDING_COMMITS = """
    SELECT entry, message, everything, time, actor
    FROM owed_commits CROSS JOIN entries ON id = entry
    WHERE vault = ? AND state = 'done' ORDER BY entry
"""
_INTERRUPTED = """
    SELECT actor, operation, path FROM entries CROSS JOIN changes AS cut ON cut.entry = id
    WHERE vault = :vault AND state = 'unsure' AND NOT pruned AND NOT EXISTS (
        SELECT 1 FROM changes AS later CROSS JOIN entries AS its ON its.id = later.entry
        WHERE later.path = cut.path AND later.entry > cut.entry AND its.vault = :vault
    ) ORDER BY id DESC
"""


class PendingCommit(NamedTuple):
    entry: int
    message: str
    everything: bool
    """Whether it takes every uncommitted change, and not only the entry's paths."""
    time: float
    actor: str


class InterruptedWrite(NamedTuple):
    actor: str
    operation: str
    path: str


class StandingChange(NamedTuple):
    actor: str
    run: str | None
    merged_into: str | None
    path: str
    moved_from: str | None
    deleted: bool


class LedgerView:
    def __init__(
        self, database: Database, files: StoredFiles, uid: str, open_blob: OpenBlob | None
    ) -> None:
        self.uid = uid
        self._database, self._files, self._open_blob = database, files, open_blob

    def query(self, sql: str, values: Values = ()) -> list[sqlite3.Row]:
        """For the modules of this package. The connection cannot write."""
        return self._database.query(sql, values)

    def find(
        self,
        limit: int = -1,
        *,
        id: int | None = None,
        actor: str | None = None,
        run: str | None = None,
        operation: str | None = None,
        path: str | None = None,
        since: float | None = None,
        until: float | None = None,
        before: int | None = None,
        unseen_after: int | None = None,
    ) -> list[EntryRow]:
        """The finished entries that meet every condition given, newest first.

        `actor` is a name or an id. `path` is followed back across moves. `before` is an entry.
        """
        conditions = {
            "vault = ?": self.uid,
            "state = ?": "done",
            "id = ?": id,
            "id < ?": before,
            "? IN (actor, actor_id)": actor,
            IS_UNSEEN: unseen_after,
            "run = ?": run,
            "operation = ?": operation,
            "time >= ?": since,
            "time <= ?": until,
            "id IN (SELECT value FROM json_each(?))": path and str(self._versions(path)),
        }
        given = {test: value for test, value in conditions.items() if value is not None}
        where = " AND ".join(given)
        sql = f"SELECT {COLUMNS} FROM entries AS entry WHERE {where} ORDER BY id DESC LIMIT ?"
        return [EntryRow.of(row) for row in self.query(sql, [*given.values(), limit])]

    def get(self, id: int) -> EntryRow:
        if rows := self.find(id=id):
            return rows[0]
        raise VergerError(
            Code.NOT_FOUND, f"This vault has no entry {id}. `verger activity` lists its entries."
        )

    def paths(self, entry: int) -> list[str]:
        return [change.path for change in self.change_rows(entry)]

    def listed_paths(self, entry: int, limit: int) -> list[str]:
        """An entry's paths for people: a moved file under its new one alone, deleted files last."""
        return [path for (path,) in self.query(_LISTED_PATHS, (entry, limit))]

    def change_rows(self, entry: int) -> list[ChangeRow]:
        sql = "SELECT path, before, after, moved_from, mode FROM changes WHERE entry = ?"
        return [ChangeRow(*row) for row in self.query(sql, (entry,))]

    def changes(self, entry: int) -> list[Change]:
        return [
            Change(path, self.content(before), self.content(after), moved_from, mode)
            for path, before, after, moved_from, mode in self.change_rows(entry)
        ]

    def diff_rows(self, entry: int, path: str | None, limit: int) -> list[ChangeRow]:
        """An entry's changes for a diff: a move is one change, from the old path's content."""
        rows = self.query(_DIFF_ROWS, {"entry": entry, "path": path, "limit": limit})
        return [ChangeRow(*row) for row in rows]

    def content(self, hash: bytes | None) -> Content | None:
        if hash is None:
            return None
        if chain := self.query(contents.CHAIN_DATA, (hash,)):
            return contents.rebuild(chain)
        if file := self._files.find(hash):
            return file
        sql = "SELECT id, size FROM git_blobs WHERE vault = ? AND hash = ?"
        if self._open_blob and (rows := self.query(sql, (self.uid, hash))):
            [(id, size)] = rows
            return Streamed(hash, size, partial(self._open_blob, id), id)
        raise VergerError(Code.CONFLICT, "That version was pruned from the ledger.")

    def moved_to(self, path: str, *, after: int) -> str:
        """Where Verger has moved a file since an entry."""
        while removals := self._removals(path, after):
            after, target, _ = removals[0]
            path = target or path
        return path

    def last_moved_to(self, path: str) -> str | None:
        """Where the last file that left this path is now, unless it was deleted.

        A move that came from a remote does not count, since it was only guessed from contents.
        """
        target = None
        removals = self._removals(path, 0)[-1:]
        while removals:
            entry, target, operation = removals[0]
            if target is None or operation in FROM_REMOTES:
                return None
            removals = self._removals(target, entry)
        return target

    def standing_changes(self, limit: int) -> list[StandingChange]:
        """The latest changes, newest first, without the setup, undos and what they took back."""
        rows = self.query(_STANDING_CHANGES, (self.uid, Operation.SETUP, Operation.UNDO, limit))
        return [StandingChange(*row) for row in rows]

    def last_rejection_reason(self, path: str) -> str | None:
        rows = self.query(_LAST_REJECTION, (path, self.uid, Operation.REJECT))
        return rows[0]["reason"] if rows else None

    def pending_entries(self) -> list[int]:
        """The entries that were recorded and neither finished nor dropped."""
        sql = "SELECT id FROM entries WHERE vault = ? AND state = 'pending' ORDER BY id"
        return [id for (id,) in self.query(sql, (self.uid,))]

    def pending_commits(self) -> list[PendingCommit]:
        return [PendingCommit(*row) for row in self.query(_PENDING_COMMITS, (self.uid,))]

    def interrupted_writes(self) -> list[InterruptedWrite]:
        """The files that recovery left as they were, and that Verger has not written since."""
        return [InterruptedWrite(*row) for row in self.query(_INTERRUPTED, {"vault": self.uid})]

    def _removals(self, path: str, after: int) -> list[sqlite3.Row]:
        """Each later entry that took a file from this path, with where to, and its operation."""
        return self.query(_REMOVALS, (path, after, self.uid))

    def _versions(self, path: str) -> list[int]:
        """The entries that wrote a note, under this path and those that it had before."""
        found: list[int] = []
        earlier: str | None = path
        while earlier:
            rows = self.query(_VERSIONS, (earlier, min(found, default=NEWEST), self.uid))
            earlier = None
            for entry, earlier in rows:
                found.append(entry)
                if earlier:
                    break
        return found
