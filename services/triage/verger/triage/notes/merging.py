"""Merging a proposal or a note into another note."""

from dataclasses import replace

from verger.shared import clock
from verger.shared.errors import Code, VergerError
from verger.shared.messages.base import Call
from verger.shared.messages.events import InboxAccepted, NoteRefiled
from verger.shared.messages.peer import FindNote
from verger.shared.messages.writes import MergeNotes, MergeProposal, WriteResult
from verger.shared.notes.merge import merge_into
from verger.shared.notes.names import name_of
from verger.shared.notes.parse import parse_note
from verger.shared.paths import is_markdown, note_path, real_path
from verger.shared.visibility import Reason
from verger.triage.notes.inbox import find_proposal
from verger.triage.notes.relinking import LinkUpdater
from verger.triage.plans import Change, Operation, Plan
from verger.triage.writing.state import Triage
from verger.triage.writing.view import VaultView
from verger.triage.writing.writer import write


async def merge_proposal(triage: Triage, request: MergeProposal, call: Call) -> WriteResult:
    return await write(triage, request, call, _plan_proposal_merge)


async def merge_notes(triage: Triage, request: MergeNotes, call: Call) -> WriteResult:
    return await write(triage, request, call, _plan_merge)


def _plan_proposal_merge(view: VaultView, request: MergeProposal) -> Plan[WriteResult]:
    source = find_proposal(view, request.file)
    plan = _plan_merge(view, MergeNotes(request.vault, source, request.into))
    return replace(plan, events=[InboxAccepted(plan.reply.path, source, vault=view.vault.id)])


def _plan_merge(view: VaultView, request: MergeNotes) -> Plan[WriteResult]:
    source = note_path(request.path)
    into = _destination(view, request.into, source)
    texts = {path: view.text(path) for path in (source, into)}
    _refuse_unsafe(view, source, into, texts)
    links = LinkUpdater(view, source, into, view.guard)
    text = merge_into(
        view.schema,
        texts[into],
        links.rebase(texts[source]),
        name_of(source),
        clock.today(),
        into_name=name_of(into),
    )
    if request.rewrite_links:
        text = links.relink(text)
    changes = [
        Change(into, texts[into].encode(), text.encode()),
        Change(source, texts[source].encode(), None),
        *links.changes,
    ]
    return Plan(
        WriteResult(False, path=into, paths=links.paths, warnings=links.warnings),
        Operation.MERGE,
        changes,
        message=f"vault: merge {name_of(source)} into {name_of(into)}",
        merged_into=into,
        events=[NoteRefiled(into, source, vault=view.vault.id)],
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
    visibility = view.visibility
    # A conflict copy is there to be merged, and is hidden only because nobody has reviewed it.
    reason = visibility.why_hidden(source, notes[source])
    if reason not in (None, Reason.CONFLICT_COPY) and visibility.can_read(into, notes[into]):
        raise VergerError(
            Code.CONFLICT,
            f"Agents may not see '{source}', and would see its text in '{into}'. "
            "Merge the other way, or copy what you want by hand.",
            path=source,
        )
