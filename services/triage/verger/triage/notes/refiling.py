"""Giving a note a new type or name, and pointing links at it."""

import posixpath
from collections.abc import Sequence
from functools import partial

from verger.shared import clock
from verger.shared.messages.base import Call
from verger.shared.messages.events import NoteRefiled
from verger.shared.messages.peer import FindInbound, SweepNames
from verger.shared.messages.writes import NOTHING_CHANGED, Refile, Refiled
from verger.shared.notes.links import Link, rewrite_links
from verger.shared.notes.names import key, name_of
from verger.shared.notes.refile import refile as refiled
from verger.shared.paths import note_path
from verger.triage.core.desk import Desk
from verger.triage.core.plans import Change, Plan, move
from verger.triage.core.state import Triage
from verger.triage.core.writer import write
from verger.triage.notes.duplicates import refuse_duplicate


async def refile(triage: Triage, request: Refile, call: Call) -> Refiled:
    return await write(triage, request, call, _plan)


def relink(desk: Desk, old: str, new: str, text: str) -> tuple[str, list[Change]]:
    """Point the links that name the file `old` at `new`, whose text is to be `text`.

    Returns that text with its own such links rewritten, and the changes to all other notes.
    """
    inbound = desk.ask(FindInbound(desk.vault.id, old)).targets
    rivals = desk.ask(SweepNames(desk.vault.id, new, [], [old, new])).clashes

    def rewritten(source: str, content: str, targets: Sequence[str]) -> str:
        return rewrite_links(content, partial(_retarget, source, targets, old, new, bool(rivals)))

    changes = []
    for source in sorted(inbound.keys() - {old, new}):
        if desk.read(source) is not None:
            before = desk.text(source)
            if (after := rewritten(source, before, inbound[source])) != before:
                changes.append(Change(source, before.encode(), after.encode()))
    return rewritten(new, text, [*inbound.get(old, ()), *inbound.get(new, ())]), changes


def _retarget(
    source: str, targets: Sequence[str], old: str, new: str, contested: bool, link: Link
) -> str | None:
    """A link by alias or title is left alone: the note keeps both."""
    if link.target not in targets or key(name_of(link.target)) != key(name_of(old)):
        return None
    if not link.wiki:
        return posixpath.relpath(f"/{new}", f"/{posixpath.dirname(source)}")
    if "/" in link.target or contested:
        return new[: -len(".md")]
    return None if name_of(new) == name_of(old) else name_of(new)


def _plan(desk: Desk, request: Refile) -> Plan[Refiled]:
    old = note_path(request.path)
    before = desk.text(old)
    note = refiled(
        desk.schema, old, before, request.type, request.name, clock.today(), source=desk.call.actor
    )
    text, linkers = note.text, list[Change]()
    if note.path != old:
        # Only the new name is swept: a clash that the old one had is what a rename is for.
        refuse_duplicate(desk, note.path, [], force=request.force, source=old)
        if request.rewrite_links:
            text, linkers = relink(desk, old, note.path, text)
    reply = Refiled(
        False,
        path=note.path,
        paths=[note.path, *(change.path for change in linkers)] if linkers else None,
        alias_added=note.alias_added,
        status_dropped=note.status_dropped,
    )
    if request.dry_run or (note.path, text) == (old, before):
        reply.reason = "This is a dry run." if request.dry_run else NOTHING_CHANGED
        return Plan(reply)
    names = dict.fromkeys((name_of(old), name_of(note.path)))
    return Plan(
        reply,
        "refile",
        [*move(old, note.path, before.encode(), text.encode()), *linkers],
        message=f"vault: refile {' as '.join(names)}",
        events=[NoteRefiled(note.path, old, vault=desk.vault.id)],
    )
