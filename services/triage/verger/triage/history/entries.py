"""Finding a vault's entries in the ledger. Everything here blocks."""

import sqlite3
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from verger.shared.errors import Code, VergerError
from verger.shared.messages.history import Entry
from verger.triage.ledger.ledger import Ledger

LISTED_PATHS = 100
_NEWEST = 2**62

# An undo can itself be undone, so it is the length of the chain that tells.
IS_UNDONE = """(
    WITH RECURSIVE chain (id) AS (
        SELECT entry.undone_by
        UNION ALL SELECT undone_by FROM chain JOIN entries USING (id)
    ) SELECT count(id) % 2 FROM chain
)"""
_SELECT = f"""
    SELECT id, time, actor, run, operation, detail, pruned, {IS_UNDONE} AS undone
    FROM entries AS entry WHERE {{}} ORDER BY id DESC LIMIT ?
"""
_PATHS = """
    SELECT path FROM changes WHERE entry = :entry AND path NOT IN
        (SELECT moved_from FROM changes WHERE entry = :entry AND moved_from IS NOT NULL)
    ORDER BY after IS NULL, moved_from IS NULL LIMIT :limit
"""
_VERSIONS = """
    SELECT entry, moved_from FROM changes CROSS JOIN entries ON id = entry
    WHERE path = ? AND entry < ? AND vault = ? AND state = 'done' ORDER BY entry DESC
"""
_NEXT_MOVE = """
    SELECT gone.entry, moved.path FROM changes AS gone
    CROSS JOIN entries ON id = gone.entry
    LEFT JOIN changes AS moved ON moved.entry = gone.entry AND moved.moved_from = gone.path
    WHERE gone.path = ? AND gone.entry > ? AND gone.after IS NULL AND vault = ? AND state = 'done'
    ORDER BY gone.entry LIMIT 1
"""


@dataclass(frozen=True)
class Entries:
    ledger: Ledger
    uid: str

    def find(
        self,
        limit: int = -1,
        *,
        path: str | None = None,
        since: str | None = None,
        until: str | None = None,
        before: int | None = None,
        **equal: str | int | None,
    ) -> list[sqlite3.Row]:
        """The finished entries that meet every condition given, newest first."""
        conditions: dict[str, Any] = {
            "vault = ?": self.uid,
            "state = ?": "done",
            "id < ?": before,
            "time >= ?": since and unix_time(since),
            "time <= ?": until and unix_time(_day_inclusive(until)),
            "id IN (SELECT value FROM json_each(?))": path and str(self._versions(path)),
            **{f"{column} = ?": value for column, value in equal.items()},
        }
        given = {test: value for test, value in conditions.items() if value is not None}
        return self.ledger.query(_SELECT.format(" AND ".join(given)), [*given.values(), limit])

    def get(self, id: int) -> sqlite3.Row:
        if rows := self.find(id=id):
            return rows[0]
        raise VergerError(
            Code.NOT_FOUND, f"This vault has no entry {id}. `verger activity` lists its entries."
        )

    @staticmethod
    def require_content(row: sqlite3.Row) -> None:
        """Content is shared, so some outlives a pruned entry. That must make no difference."""
        if row["pruned"]:
            raise VergerError(Code.CONFLICT, f"Entry {row['id']} was pruned from the ledger.")

    def describe(self, row: sqlite3.Row) -> Entry:
        listed = self.ledger.query(_PATHS, {"entry": row["id"], "limit": LISTED_PATHS})
        time = datetime.fromtimestamp(row["time"]).astimezone().isoformat(timespec="milliseconds")
        return Entry(
            row["id"],
            time,
            row["actor"],
            row["operation"],
            [path for (path,) in listed],
            bool(row["undone"]),
            row["run"],
            row["detail"],
        )

    def moved_to(self, path: str, *, after: int) -> str:
        """Where Verger has moved a file since an entry."""
        while rows := self.ledger.query(_NEXT_MOVE, (path, after, self.uid)):
            after, target = rows[0]
            path = target or path
        return path

    def _versions(self, path: str) -> list[int]:
        """The entries that wrote a note, under this path and those that it had before."""
        found: list[int] = []
        earlier: str | None = path
        while earlier:
            rows = self.ledger.query(_VERSIONS, (earlier, min(found, default=_NEWEST), self.uid))
            earlier = None
            for entry, earlier in rows:
                found.append(entry)
                if earlier:
                    break
        return found


def _day_inclusive(text: str) -> str:
    """A day with no time lasts to its end."""
    try:
        return f"{date.fromisoformat(text)}T23:59:59.999999"
    except ValueError:
        return text


def unix_time(text: str) -> float:
    """A time with no zone is the owner's local time."""
    try:
        return datetime.fromisoformat(text).timestamp()
    except (ValueError, OverflowError, OSError):
        raise VergerError(
            Code.INVALID,
            f"'{text[:80]}' is not a time. Write it as 2031-02-03 or 2031-02-03T10:15:00Z; "
            "in a URL, a + must be written %2B.",
        ) from None
