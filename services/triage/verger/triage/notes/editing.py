"""A person's own writes: save, create, delete, and commit."""

from verger.shared import clock, limits
from verger.shared.etags import etag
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
from verger.shared.notes.draft import draft, require_text, title_of
from verger.shared.notes.names import name_of
from verger.shared.notes.parse import parse_note
from verger.shared.notes.validate import size_warnings, warnings
from verger.shared.paths import note_path
from verger.triage.notes.change_set import ChangeSet
from verger.triage.notes.duplicates import refuse_duplicate
from verger.triage.notes.templates import template_for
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
    return await write_with(
        triage, request, call, lambda writer: commit_pending(writer.vault, call.actor)
    )


def _plan_save(view: VaultView, request: SaveNote) -> Plan[Saved]:
    path = note_path(request.path)
    require_text(request.content)
    files, after = ChangeSet(view), request.content.encode()
    files.require_version(path, request.if_match)
    files.write(path, request.content)
    found = warnings(view.schema, parse_note(path, request.content), path)
    return Plan(
        Saved(path, [*found, *size_warnings(len(after))], etag(after)),
        Operation.SAVE,
        files.changes(),
    )


def _plan_create(view: VaultView, request: CreateNote) -> Plan[Filed]:
    note = draft(
        view.schema,
        request.name,
        request.type,
        request.content,
        view.call.actor,
        clock.today(),
        template_for(view, request.type, title_of(request.name)),
    )
    path = f"{view.schema.folder_for(note.type)}/{note.file_name}"
    refuse_duplicate(view, path, note.aliases, force=request.force)
    return Plan(Filed(path), Operation.CREATE, [Change(path, None, note.text.encode())])


def _plan_delete(view: VaultView, request: DeleteNote) -> Plan[WriteResult]:
    path = note_path(request.path)
    files, file = ChangeSet(view), view.file(path)
    files.require_version(path, request.if_match)
    is_large = file is not None and file.size > limits.NOTE_BYTES and request.if_match is None
    changes = [Change(path, file if is_large else files.read(path), None)]
    message = f"vault: delete {name_of(path)}"
    return Plan(WriteResult(False, path=path), Operation.DELETE, changes, message=message)
