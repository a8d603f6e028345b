"""Merging one note into another."""

from collections.abc import Sequence
from typing import TypeVar

from verger.shared import clock
from verger.shared.errors import Code, VergerError
from verger.shared.messages.base import Call
from verger.shared.messages.events import Event, NoteMerged, NoteRefiled
from verger.shared.messages.peer import FindNote
from verger.shared.messages.writes import MergeNotes, WriteResult
from verger.shared.notes.merge import merge_into
from verger.shared.notes.names import name_of
from verger.shared.notes.parse import parse_note
from verger.shared.paths import is_markdown, note_path, real_path
from verger.shared.visibility import Reason
from verger.triage.notes.change_set import ChangeSet
from verger.triage.notes.relinking import LinkUpdater, rewrites_links
from verger.triage.plans import Operation, Plan
from verger.triage.writing.state import Triage
from verger.triage.writing.view import VaultView
from verger.triage.writing.writer import write

Reply = TypeVar("Reply", bound=WriteResult)


async def merge_notes(triage: Triage, request: MergeNotes, call: Call) -> WriteResult:
    return await write(triage, request, call, _plan_merge)


def _plan_merge(view: VaultView, request: MergeNotes) -> Plan[WriteResult]:
    source, files, vault = note_path(request.path), ChangeSet(view), view.vault.id
    done = merge(files, source, request)
    events = [
        NoteMerged(done.path, source, vault=vault),
        NoteRefiled(done.path, source, vault=vault),
    ]
    return merge_plan(files, source, done, events)


def merge_plan(files: ChangeSet, source: str, reply: Reply, events: Sequence[Event]) -> Plan[Reply]:
    """The plan for the changes that `merge` has added to `files`."""
    return Plan(
        reply,
        Operation.MERGE,
        files.changes(),
        message=f"vault: merge {name_of(source)} into {name_of(reply.path)}",
        merged_into=reply.path,
        records=files.records,
        events=events,
    )


def merge(files: ChangeSet, source: str, request: MergeNotes) -> WriteResult:
    """Add a merge's changes to `files`."""
    view, etags = files.view, request.etags or {}
    into = _destination(view, request.into, source)
    _refuse_unsafe(view, source, into, {path: files.text(path) for path in (source, into)})
    files.require_version(source, request.if_match, etags.get(source))
    files.require_version(into, etags.get(into))
    links = LinkUpdater(files, {source: into})
    links.update_own()
    if rewrites := rewrites_links(view, request.rewrite_links):
        links.update_others(spare_immutable=True)
    warnings = links.warnings() if rewrites else links.warn_of_old_links()
    text = merge_into(
        view.schema,
        files.text(into),
        files.text(source),
        name_of(source),
        clock.now(),
        into_name=name_of(into),
    )
    files.write(into, text)
    files.delete(source)
    others = [path for path in links.changed if path != into]
    return WriteResult(
        False, path=into, paths=[into, *others] if others else None, warnings=warnings
    )


def _destination(view: VaultView, given: str, source: str) -> str:
    """Find the note to merge into, by its path or by a name that a note besides `source` has."""
    if is_markdown(given) and view.read(path := note_path(given)) is not None:
        return path
    return view.ask(FindNote(view.vault.id, given, [source])).path


def _refuse_unsafe(view: VaultView, source: str, into: str, texts: dict[str, str]) -> None:
    real_source, real_into = (real_path(view.vault.root, path) for path in (source, into))
    if (view.vault.root / real_source).samefile(view.vault.root / real_into):
        raise VergerError(Code.INVALID, "A note cannot be merged into itself. Name another.")
    notes = {path: parse_note(path, text) for path, text in texts.items()}
    for path, note in notes.items():
        is_only_proposed = path == source and view.schema.in_inbox(path)
        if view.guard.is_immutable(note.type) and not is_only_proposed:
            raise VergerError(
                Code.IMMUTABLE,
                f"'{path}' is a {note.type}, which no merge may change. Edit it by hand.",
                path=path,
            )
    # A conflict copy is there to be merged, and is hidden only because nobody has reviewed it.
    reason = view.visibility.why_hidden(source, notes[source])
    if reason not in (None, Reason.CONFLICT_COPY) and view.visibility.can_read(into, notes[into]):
        raise VergerError(
            Code.CONFLICT,
            f"Agents may not see '{source}', and would see its text in '{into}'. "
            "Merge the other way, or copy what you want by hand.",
            path=source,
        )
