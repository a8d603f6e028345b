"""The ledger's part of the inbox's list: who wrote each proposal, and the edits that wait."""

import asyncio

from verger.shared.errors import VergerError
from verger.shared.messages.base import Call
from verger.shared.messages.inbox import Authorship, Edit, GetInboxRecords, InboxRecords
from verger.shared.notes.edits import apply_edit, edit_warnings, text_around
from verger.shared.notes.word_diff import diff_pieces, word_diff
from verger.triage.inbox.retiring import newly_superseded
from verger.triage.inbox.selecting import follow_outside_renames
from verger.triage.ledger.authors import authors_of
from verger.triage.ledger.edits import EditRow, waiting_edits
from verger.triage.ledger.entries import iso_time
from verger.triage.writing.state import Triage
from verger.triage.writing.view import VaultView


async def get_inbox_records(triage: Triage, request: GetInboxRecords, call: Call) -> InboxRecords:
    vault = triage.resolve(request.vault, call)
    view = VaultView(vault, vault.history, call, asyncio.get_running_loop())

    def read() -> InboxRecords:
        waiting = waiting_edits(view.ledger)
        page = follow_outside_renames(view, waiting[request.offset :][: request.limit])
        authors = {path: _authorship(view, path) for path in request.paths}
        return InboxRecords(authors, [_describe(view, row) for row in page], len(waiting))

    return await asyncio.to_thread(read)


def _authorship(view: VaultView, path: str) -> Authorship:
    creation, by_others, _ = authors_of(view.ledger, path)
    contributors = list(dict.fromkeys(entry.actor for entry in by_others))
    if creation is None:
        return Authorship(None, None, contributors)
    return Authorship(creation.actor, iso_time(creation.time), contributors)


def _describe(view: VaultView, row: EditRow) -> Edit:
    edit = Edit(
        path=row.path,
        actor=row.actor,
        time=iso_time(row.time),
        warnings=[],
        retires=[],
        id=row.id,
        reason=row.reason,
        old=row.old,
        new=row.new,
        diff=word_diff(row.old, row.new),
        pieces=tuple(diff_pieces(row.old, row.new)),
        before="",
        after="",
        stale=False,
    )
    try:
        text = view.text(row.path)
        edited = apply_edit(text, view.schema.append_section, row.old, row.new)
    except (VergerError, OSError):
        edit.stale = True
        return edit
    if row.old:
        edit.before, edit.after = text_around(text, row.old)
    edit.warnings = edit_warnings(text, edited, row.new)
    edit.retires = newly_superseded(view, row.path, text, edited)
    return edit
