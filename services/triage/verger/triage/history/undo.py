"""Undoing writes: all of those asked for or none, and never over a later edit."""

from verger.shared.access import Permission, authorize
from verger.shared.errors import Code, VergerError
from verger.shared.messages.base import Call
from verger.shared.messages.history import Undo, Undone
from verger.shared.notes.names import name_of
from verger.shared.paths import VAULT_JSON, caseless
from verger.triage.history.reading import LISTED_PATHS
from verger.triage.history.rewind import Rewind, is_undoable
from verger.triage.history.times import unix_time
from verger.triage.ledger.entries import OLD_ACTOR, EntryRow
from verger.triage.ledger.view import LedgerView
from verger.triage.plans import Operation, Plan
from verger.triage.writing.state import Triage
from verger.triage.writing.view import VaultView
from verger.triage.writing.writer import write

_NAMED_OBSTACLES = 5


async def undo(triage: Triage, request: Undo, call: Call) -> Undone:
    return await write(triage, request, call, _plan)


def _plan(view: VaultView, request: Undo) -> Plan[Undone]:
    rewind = Rewind(view)
    for row in (rows := _chosen(view.ledger, request)):
        rewind.take_back(row)
    if rewind.blocked and not (request.skip_blocked and rewind.undone):
        raise _blocked(view.ledger, rewind)
    if not rewind.undone:
        raise VergerError(
            Code.CONFLICT, "Nothing is left to undo: what was written is already gone or reworded."
        )
    changes = rewind.changes()
    if any(caseless(change.path) == VAULT_JSON for change in changes):
        authorize(view.call.principal, Permission.MANAGE)
    paths = [change.path for change in sorted(changes, key=lambda change: change.after is None)]
    what = rows[0].operation if len(rows) == 1 else f"{len(rewind.undone)} writes"
    what += f" {name_of(paths[0])}" if len(rows) == 1 and paths else ""
    reply = Undone(False, id=0, undone=list(rewind.undone), paths=paths, kept=rewind.blocked)
    return Plan(
        reply,
        Operation.UNDO,
        changes,
        message=f"vault: undo {what}",
        summary=what,
        undoes=reply.undone,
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
            rows = list(filter(is_undoable, rows))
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


def _blocked(ledger: LedgerView, rewind: Rewind) -> VergerError:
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
