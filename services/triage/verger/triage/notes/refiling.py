"""Giving a note a new type or name."""

from verger.shared import clock
from verger.shared.messages.base import Call
from verger.shared.messages.events import NoteRefiled
from verger.shared.messages.writes import DRY_RUN, NOTHING_CHANGED, Refile, Refiled
from verger.shared.notes.names import name_of
from verger.shared.notes.parse import parse_note
from verger.shared.notes.refile import refile as refiled
from verger.shared.paths import note_path
from verger.triage.notes.duplicates import refuse_duplicate
from verger.triage.notes.relinking import LinkUpdater
from verger.triage.plans import Operation, Plan, move
from verger.triage.writing.state import Triage
from verger.triage.writing.view import VaultView
from verger.triage.writing.writer import write


async def refile(triage: Triage, request: Refile, call: Call) -> Refiled:
    return await write(triage, request, call, _plan_refile)


def _plan_refile(view: VaultView, request: Refile) -> Plan[Refiled]:
    old = note_path(request.path)
    before = view.text(old)
    note = refiled(
        view.schema,
        old,
        before,
        request.type,
        request.name,
        clock.today(),
        source=view.call.actor,
    )
    text, links = note.text, LinkUpdater(view, old, note.path)
    if note.path != old:
        # Aliases are not checked: a rename is how people resolve a clash that the note has.
        refuse_duplicate(view, note.path, [], force=request.force, source=old)
        if request.rewrite_links:
            text = links.relink(links.rebase(text))
        else:
            links.find_broken_relative_links(text)
    reply = Refiled(
        False,
        path=note.path,
        paths=links.paths,
        warnings=(*_visibility_warnings(view, old, before, note.path, text), *links.warnings),
        alias_added=note.alias_added,
        status_dropped=note.status_dropped,
    )
    if request.dry_run or (note.path, text) == (old, before):
        reply.reason = DRY_RUN if request.dry_run else NOTHING_CHANGED
        return Plan(reply)
    names = dict.fromkeys((name_of(old), name_of(note.path)))
    return Plan(
        reply,
        Operation.REFILE,
        [*move(old, note.path, before.encode(), text.encode()), *links.changes],
        message=f"vault: refile {' as '.join(names)}",
        events=[NoteRefiled(note.path, old, vault=view.vault.id)],
    )


def _visibility_warnings(view: VaultView, old: str, before: str, new: str, after: str) -> list[str]:
    can_read = view.visibility.can_read
    if not can_read(old, parse_note(old, before)) and can_read(new, parse_note(new, after)):
        return [f"'{old}' is hidden from agents, but they can read it as '{new}'."]
    return []
