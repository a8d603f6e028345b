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
    Saved,
    SaveNote,
    WriteResult,
)
from verger.shared.notes.draft import draft, require_text
from verger.shared.notes.names import name_of
from verger.shared.notes.parse import parse_note
from verger.shared.notes.validate import warnings
from verger.shared.paths import note_path
from verger.triage.notes.duplicates import refuse_duplicate
from verger.triage.plans import Change, Operation, Plan
from verger.triage.writing.commits import commit_pending
from verger.triage.writing.state import Triage
from verger.triage.writing.view import VaultView
from verger.triage.writing.writer import write, write_with


async def save_note(triage: Triage, request: SaveNote, call: Call) -> Saved:
    return await write(triage, request, call, _plan_save)


async def create_note(triage: Triage, request: CreateNote, call: Call) -> Filed:
    return await write(triage, request, call, _plan_create)


async def delete_note(triage: Triage, request: DeleteNote, call: Call) -> WriteResult:
    return await write(triage, request, call, _plan_delete)


async def commit(triage: Triage, request: Commit, call: Call) -> Committed:
    return await write_with(triage, request, call, lambda writer: commit_pending(writer.vault))


def _plan_save(view: VaultView, request: SaveNote) -> Plan[Saved]:
    path = note_path(request.path)
    require_text(request.content)
    before, after = view.existing(path), request.content.encode()
    if request.if_match is not None and not etag_matches(request.if_match, etag(before)):
        raise VergerError(
            Code.STALE,
            f"'{path}' has changed since you read it. Read it again, and redo your edit.",
            path=path,
        )
    found = warnings(view.schema, parse_note(path, request.content), path)
    return Plan(Saved(path, found, etag(after)), Operation.SAVE, [Change(path, before, after)])


def _plan_create(view: VaultView, request: CreateNote) -> Plan[Filed]:
    note = draft(
        view.schema,
        request.name,
        request.type,
        request.content,
        view.call.actor,
        clock.today(),
    )
    path = f"{view.schema.folder_for(note.type)}/{note.file_name}"
    refuse_duplicate(view, path, note.aliases, force=request.force)
    return Plan(Filed(path), Operation.CREATE, [Change(path, None, note.text.encode())])


def _plan_delete(view: VaultView, request: DeleteNote) -> Plan[WriteResult]:
    path = note_path(request.path)
    changes = [Change(path, view.existing(path), None)]
    message = f"vault: delete {name_of(path)}"
    return Plan(WriteResult(False, path=path), Operation.DELETE, changes, message=message)
