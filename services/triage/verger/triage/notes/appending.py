"""Adding a line to a note's Log: an agent's `append_log`, and a person's append."""

from verger.shared import clock, limits
from verger.shared.errors import Code, VergerError
from verger.shared.messages.agents import AppendLog, ToolReply
from verger.shared.messages.base import Call
from verger.shared.messages.writes import Appended, AppendToNote
from verger.shared.notes.log import append_entry
from verger.shared.notes.validate import size_warnings
from verger.shared.paths import note_path
from verger.triage.notes.agent_rules import prepare_write
from verger.triage.plans import Change, Operation, Plan
from verger.triage.writing.state import Triage
from verger.triage.writing.view import VaultView
from verger.triage.writing.writer import write

_CONTINUE_ELSEWHERE = "Propose a new note that continues it and links to it, and append there."


async def append_log(triage: Triage, request: AppendLog, call: Call) -> ToolReply:
    return await write(triage, request, call, _plan_for_agent)


async def append_to_note(triage: Triage, request: AppendToNote, call: Call) -> Appended:
    return await write(triage, request, call, _plan_for_person)


def _plan_for_agent(view: VaultView, request: AppendLog) -> Plan[ToolReply]:
    entry = prepare_write(view, request.note, " ".join(request.entry.split()))
    section = view.vault.rules.agent_schema.append_section
    try:
        plan = _plan_append(
            view, section, entry.path, entry.read_note(), entry.text, request.dry_run
        )
    except VergerError as error:
        if error.code is not Code.TOO_LARGE or len(entry.text) > limits.ENTRY_CHARS:
            raise
        raise VergerError(
            Code.TOO_LARGE,
            f"{entry.path} is full: a note holds {limits.NOTE_BYTES // limits.KB} KB. "
            f"{_CONTINUE_ELSEWHERE}",
            path=entry.path,
        ) from None
    done = plan.reply
    advice = f"\nThe note is nearly full. {_CONTINUE_ELSEWHERE}" if done.warnings else ""
    reply = ToolReply(done.text + advice, done.path, done.wrote)
    return Plan(reply, plan.operation, plan.changes, bullet=plan.bullet)


def _plan_for_person(view: VaultView, request: AppendToNote) -> Plan[Appended]:
    path = note_path(request.path)
    return _plan_append(
        view, view.schema.append_section, path, view.text(path), request.entry, dry_run=False
    )


def _plan_append(
    view: VaultView, section: str, path: str, before: str, entry: str, dry_run: bool
) -> Plan[Appended]:
    appended = append_entry(before, section, entry, view.call.actor, clock.now())
    if appended is None:
        return Plan(Appended(f"The {section} of {path} already has that entry today.", path, False))
    if dry_run:
        return Plan(Appended(f"Would append to {path}: {appended.bullet}", path, False))
    after, bullet = appended.text.encode(), appended.bullet
    reply = Appended(f"Appended to {path}: {bullet}", path, True, bullet, size_warnings(len(after)))
    return Plan(reply, Operation.APPEND, [Change(path, before.encode(), after)], bullet=bullet)
