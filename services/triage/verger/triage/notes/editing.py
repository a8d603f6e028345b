"""A person's own writes: save, create, delete, and commit."""

from verger.shared import clock
from verger.shared.errors import Code, VergerError
from verger.shared.etags import etag, etag_matches
from verger.shared.messages.base import Call
from verger.shared.messages.writes import (
    Commit,
    Committed,
    CreateNote,
    DeleteNote,
    Filed,
    Gesture,
    Saved,
    SaveNote,
)
from verger.shared.notes.draft import draft, require_text
from verger.shared.notes.names import name_of
from verger.shared.notes.parse import parse_note
from verger.shared.notes.validate import warnings
from verger.shared.paths import note_path
from verger.triage.core.commits import commit_pending
from verger.triage.core.desk import Desk
from verger.triage.core.plans import Change, Plan
from verger.triage.core.state import Triage
from verger.triage.core.writer import write
from verger.triage.notes.duplicates import refuse_duplicate

DELETE = "delete"


async def save_note(triage: Triage, request: SaveNote, call: Call) -> Saved:
    return await write(triage, request, call, _plan_save)


async def create_note(triage: Triage, request: CreateNote, call: Call) -> Filed:
    return await write(triage, request, call, _plan_create)


async def delete_note(triage: Triage, request: DeleteNote, call: Call) -> Gesture:
    return await write(triage, request, call, _plan_delete)


async def commit(triage: Triage, request: Commit, call: Call) -> Committed:
    return await write(triage, request, call, lambda desk, _: Plan(commit_pending(desk)))


def _plan_save(desk: Desk, request: SaveNote) -> Plan[Saved]:
    path = note_path(request.path)
    require_text(request.content)
    before, after = desk.existing(path), request.content.encode()
    if request.if_match is not None and not etag_matches(request.if_match, etag(before)):
        raise VergerError(
            Code.STALE,
            f"'{path}' has changed since you read it. Read it again, and redo your edit.",
            path=path,
        )
    found = warnings(desk.schema, parse_note(path, request.content), path)
    return Plan(Saved(path, found, etag(after)), "save", [Change(path, before, after)])


def _plan_create(desk: Desk, request: CreateNote) -> Plan[Filed]:
    note = draft(
        desk.schema, request.name, request.type, request.content, desk.call.actor, clock.today()
    )
    path = f"{desk.schema.folder_for(note.type)}/{note.file_name}"
    refuse_duplicate(desk, path, note.aliases, force=request.force)
    return Plan(Filed(path), "create", [Change(path, None, note.text.encode())])


def _plan_delete(desk: Desk, request: DeleteNote) -> Plan[Gesture]:
    path = note_path(request.path)
    changes = [Change(path, desk.existing(path), None)]
    message = f"vault: delete {name_of(path)}"
    return Plan(Gesture(False, path=path), DELETE, changes, message=message)
