"""Giving a note a new type, name or folder."""

from verger.shared import clock
from verger.shared.messages.base import Call
from verger.shared.messages.events import NoteRefiled
from verger.shared.messages.writes import DRY_RUN, NOTHING_CHANGED, Refile, Refiled
from verger.shared.notes.names import name_of
from verger.shared.notes.parse import parse_note
from verger.shared.notes.refile import refile as refiled
from verger.shared.paths import clean_path, note_path
from verger.triage.notes.change_set import ChangeSet
from verger.triage.notes.duplicates import refuse_duplicate
from verger.triage.notes.relinking import LinkUpdater, list_warnings, rewrites_links
from verger.triage.plans import Operation, Plan
from verger.triage.writing.state import Triage
from verger.triage.writing.view import VaultView
from verger.triage.writing.writer import write


async def refile(triage: Triage, request: Refile, call: Call) -> Refiled:
    return await write(triage, request, call, _plan_refile)


def _plan_refile(view: VaultView, request: Refile) -> Plan[Refiled]:
    old, files = note_path(request.path), ChangeSet(view)
    before = files.text(old)
    files.require_version(old, request.if_match)
    note = refiled(
        view.schema,
        old,
        before,
        request.type,
        request.name,
        clock.now(),
        source=view.call.actor,
        folder=request.folder and clean_path(request.folder),
    )
    files.write(old, note.text)
    reply = Refiled(
        False,
        path=note.path,
        alias_added=note.alias_added,
        status_dropped=note.status_dropped,
        rewrite_links=rewrites_links(view, request.rewrite_links),
    )
    if note.path != old:
        # Aliases are not checked: a rename is how people resolve a clash that the note has.
        refuse_duplicate(view, note.path, [], force=request.force, source=old)
        files.move(old, note.path)
        _follow_links(files, reply)
    can_read = view.visibility.can_read
    if not can_read(old, parse_note(old, before)) and can_read(
        note.path, parse_note(note.path, note.text)
    ):
        shown = f"'{old}' is hidden from agents, but they can read it as '{note.path}'."
        reply.warnings = (shown, *reply.warnings)
    if request.dry_run or (note.path, note.text) == (old, before):
        reply.reason = DRY_RUN if request.dry_run else NOTHING_CHANGED
        return Plan(reply)
    names = dict.fromkeys((name_of(old), name_of(note.path)))
    return Plan(
        reply,
        Operation.REFILE,
        files.changes(),
        message=f"vault: refile {' as '.join(names)}",
        records=files.records,
        events=[NoteRefiled(note.path, old, vault=view.vault.id)],
    )


def _follow_links(files: ChangeSet, reply: Refiled) -> None:
    """Update the links that the move affects or, if that is not wanted, warn of them."""
    links = LinkUpdater(files, files.moves)
    if reply.rewrite_links:
        links.update_own()
        links.update_others()
        reply.paths = [reply.path, *links.changed] if links.changed else None
        reply.warnings = links.warnings()
    else:
        broken = list({link.target: None for _, link, _ in links.broken_own_links()})
        problem = "Its links no longer lead to their files, as they would with `--rewrite-links`"
        reply.warnings = (*list_warnings({problem: broken}), *links.warn_of_old_links())
