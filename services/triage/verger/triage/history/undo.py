"""Taking entries back: all of those asked for or none, and never over a later edit."""

from verger.shared.errors import Code, VergerError
from verger.shared.messages.base import Call
from verger.shared.messages.history import Undo, Undone
from verger.shared.notes.log import remove_entry
from verger.shared.notes.markdown import decode_note
from verger.shared.notes.names import name_of
from verger.triage.history.reading import LISTED_PATHS
from verger.triage.history.times import unix_time
from verger.triage.ledger.entries import OLD_ACTOR, EntryRow
from verger.triage.ledger.view import LedgerView
from verger.triage.plans import Change, Operation, Plan
from verger.triage.writing.state import Triage
from verger.triage.writing.view import VaultView
from verger.triage.writing.writer import write

_NAMED_OBSTACLES = 5


async def undo(triage: Triage, request: Undo, call: Call) -> Undone:
    return await write(triage, request, call, _plan)


class _Rewind:
    """The vault as it will be once the entries given so far, newest first, are taken back."""

    def __init__(self, view: VaultView) -> None:
        self._view, self._ledger = view, view.ledger
        self._changes: dict[str, Change] = {}
        self.undone: list[int] = []
        self.obstacles: dict[str, int] = {}
        """Each path that has changed since, and the entry that it blocks."""
        self.blocked: list[int] = []

    def take_back(self, row: EntryRow) -> None:
        row.require_content()
        changes = self._ledger.changes(row.id)
        changed = [change.path for change in changes if self._read(change.path) != change.after]
        if not changed:
            self._restore(row.id, changes)
        elif row.operation == Operation.APPEND:
            self._remove_bullet(row, changed[0])
        elif len(changes) > 1 or not self._is_discarded(changed[0]):
            self._block(row.id, changed)

    def changes(self) -> list[Change]:
        return [change for change in self._changes.values() if change.before != change.after]

    def _block(self, id: int, paths: list[str]) -> None:
        self.blocked.append(id)
        self.obstacles.update(dict.fromkeys(paths, id))

    def _read(self, path: str) -> bytes | None:
        return self._changes[path].after if path in self._changes else self._view.read(path)

    def _put(self, path: str, content: bytes | None, source: str | None, mode: int | None) -> None:
        earlier = self._changes.get(path) or Change(path, self._view.read(path), None)
        if source in self._changes:
            source = self._changes[source].moved_from or source
        if source in (None, path):
            source = earlier.moved_from if content is not None else None
        self._changes[path] = Change(path, earlier.before, content, source, mode)

    def _is_discarded(self, path: str) -> bool:
        """Whether a person has thrown the note away, and so all that was written to it."""
        standing = filter(_is_undoable, self._ledger.find(path=path))
        last = next((row for row in standing if row.id not in self.undone), None)
        return (
            bool(last and last.operation in (Operation.REJECT, Operation.DELETE))
            and self._read(path) is None
        )

    def _restore(self, id: int, changes: list[Change]) -> None:
        moved_to = {change.moved_from: change.path for change in changes}
        for change in sorted(changes, key=lambda change: change.before is None):
            self._put(change.path, change.before, moved_to.get(change.path), change.mode)
        self.undone.append(id)

    def _remove_bullet(self, row: EntryRow, path: str) -> None:
        if self._read(path) is None:
            path = self._ledger.moved_to(path, after=row.id)
        text = decode_note(self._read(path) or b"")
        if not text:
            if not self._is_discarded(path):
                self._block(row.id, [path])
        elif (
            less := remove_entry(text, self._view.schema.append_section, row.bullet or "")
        ) is not None:
            self._put(path, less.encode(), None, None)
            self.undone.append(row.id)


def _plan(view: VaultView, request: Undo) -> Plan[Undone]:
    rewind = _Rewind(view)
    for row in (rows := _chosen(view.ledger, request)):
        rewind.take_back(row)
    if rewind.blocked and not (request.skip_blocked and rewind.undone):
        raise _blocked(view.ledger, rewind)
    if not rewind.undone:
        raise VergerError(
            Code.CONFLICT, "Nothing is left to undo: what was written is already gone or reworded."
        )
    changes = rewind.changes()
    paths = [change.path for change in sorted(changes, key=lambda change: change.after is None)]
    what = rows[0].operation if len(rows) == 1 else f"{len(rewind.undone)} writes"
    what += f" {name_of(paths[0])}" if len(rows) == 1 and paths else ""
    reply = Undone(False, id=0, undone=rewind.undone, paths=paths, kept=rewind.blocked)
    return Plan(
        reply,
        Operation.UNDO,
        changes,
        message=f"vault: undo {what}",
        summary=what,
        undoes=rewind.undone,
    )


def _chosen(ledger: LedgerView, request: Undo) -> list[EntryRow]:
    match request:
        case Undo(id=int(id), run=None, actor=None, since=None):
            row = ledger.get(id)
            if row.undone:
                raise VergerError(Code.CONFLICT, f"Entry {id} is already undone.")
            if row.operation == Operation.SETUP:
                raise VergerError(Code.CONFLICT, "That made the vault. Delete the vault instead.")
            return [row]
        case Undo(id=None, run=str(), actor=None) | Undo(id=None, actor=str(), since=str()):
            since = unix_time(request.since) if request.since else None
            rows = ledger.find(run=request.run, actor=request.actor, since=since)
            if not rows:
                raise VergerError(Code.NOT_FOUND, "No such writes. `verger activity` lists them.")
            rows = list(filter(_is_undoable, rows))
            if request.actor:
                _refuse_namesakes(request.actor, rows)
            return rows
    raise VergerError(Code.INVALID, "Give an entry's `id`, a `run`, or an `actor` with `since`.")


def _refuse_namesakes(name: str, rows: list[EntryRow]) -> None:
    """Refuse to take back the work of two tokens that share a name.

    An entry from before the ledger kept ids is only known to be an agent's or a person's.
    """
    kinds = {row.actor_id: "an agent" if row.by_agent else "a person" for row in rows}
    tokens = [id for id in kinds if not id.startswith(OLD_ACTOR)]
    if len(tokens) > 1 or len(set(kinds.values())) > 1:
        listed = ", ".join(f"{id} ({kind})" for id, kind in kinds.items())
        raise VergerError(
            Code.AMBIGUOUS,
            f"Nothing was undone, since more than one token wrote as '{name}': {listed}. "
            "Give one of those ids as the actor.",
            actors=list(kinds),
        )


def _is_undoable(row: EntryRow) -> bool:
    """Whether a bulk undo takes it back. An undo is taken back only by its own id."""
    return not row.undone and row.operation not in (Operation.SETUP, Operation.UNDO)


def _blocked(ledger: LedgerView, rewind: _Rewind) -> VergerError:
    causes, blockers = [], []
    for path, id in list(rewind.obstacles.items())[:_NAMED_OBSTACLES]:
        later = [
            row
            for row in ledger.find(_NAMED_OBSTACLES, path=path)
            if row.id > id and not row.undone and row.id not in rewind.undone
        ]
        blockers += [row.id for row in later]
        named = ", ".join(f"entry {r.id} ({r.operation} by {r.actor})" for r in later)
        causes.append(f"'{path}' was changed by {named or 'an edit outside Verger'}")
    rest = ", or pass `--skip-blocked` to take back the rest" if rewind.undone else ""
    return VergerError(
        Code.CONFLICT,
        f"Nothing was undone, since later work would be lost: {'; '.join(causes)}. "
        f"Undo that first, or edit the note{rest}.",
        path=next(iter(rewind.obstacles)),
        paths=list(rewind.obstacles)[:LISTED_PATHS],
        entries=sorted(set(blockers), reverse=True),
    )
