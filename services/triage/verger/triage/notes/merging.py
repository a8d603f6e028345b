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
from verger.triage.notes.visibility import for_person
from verger.triage.plans import Change, Plan
from verger.triage.writing.context import WriteContext
from verger.triage.writing.state import Triage
from verger.triage.writing.writer import write

MERGE = "merge"
MERGED_INTO = "into "
"""In a merge's detail, this precedes the path of the note that was kept."""


async def merge_proposal(triage: Triage, request: MergeProposal, call: Call) -> WriteResult:
    return await write(triage, request, call, _plan_proposal_merge)


async def merge_notes(triage: Triage, request: MergeNotes, call: Call) -> WriteResult:
    return await write(triage, request, call, _plan_merge)


def _plan_proposal_merge(context: WriteContext, request: MergeProposal) -> Plan[WriteResult]:
    source = find_proposal(context, request.file)
    plan = _plan_merge(context, MergeNotes(request.vault, source, request.into))
    return replace(plan, events=[InboxAccepted(plan.reply.path, source, vault=context.vault.id)])


def _plan_merge(context: WriteContext, request: MergeNotes) -> Plan[WriteResult]:
    source = note_path(request.path)
    into = _destination(context, request.into, source)
    texts = {path: context.text(path) for path in (source, into)}
    _refuse_unsafe(context, source, into, texts)
    links = LinkUpdater(context, source, into, context.guard)
    text = merge_into(
        context.schema,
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
        MERGE,
        changes,
        message=f"vault: merge {name_of(source)} into {name_of(into)}",
        detail=f"{MERGED_INTO}{into}",
        events=[NoteRefiled(into, source, vault=context.vault.id)],
    )


def _destination(context: WriteContext, given: str, source: str) -> str:
    """Find the note to merge into, by its path or by a name that a note besides `source` has."""
    if is_markdown(given) and context.read(path := note_path(given)) is not None:
        return path
    return context.ask(FindNote(context.vault.id, given, [source])).path


def _refuse_unsafe(context: WriteContext, source: str, into: str, texts: dict[str, str]) -> None:
    real_source, real_into = (real_path(context.vault.root, path) for path in (source, into))
    if (context.vault.root / real_source).samefile(context.vault.root / real_into):
        raise VergerError(Code.INVALID, "A note cannot be merged into itself. Name another.")
    notes = {path: parse_note(path, text) for path, text in texts.items()}
    for path, note in notes.items():
        is_only_proposed = path == source and context.schema.in_inbox(path)
        if context.guard.is_immutable(note.type) and not is_only_proposed:
            raise VergerError(
                Code.IMMUTABLE,
                f"'{path}' is a {note.type}, which no merge may change. Edit it by hand.",
                path=path,
            )
    visibility = for_person(context)
    # A conflict copy is there to be merged, and is hidden only because nobody has reviewed it.
    reason = visibility.why_hidden(source, notes[source])
    if reason not in (None, Reason.CONFLICT_COPY) and visibility.can_read(into, notes[into]):
        raise VergerError(
            Code.CONFLICT,
            f"Agents may not see '{source}', and would see its text in '{into}'. "
            "Merge the other way, or copy what you want by hand.",
            path=source,
        )
