"""The tool's `propose`: staging a new note in the inbox."""

from verger.shared import clock
from verger.shared.errors import Code, VergerError
from verger.shared.messages.agents import Propose, ToolReply
from verger.shared.messages.base import Call
from verger.shared.messages.events import InboxProposed
from verger.shared.messages.peer import FindNameClashes, NameClashes
from verger.shared.notes.authorship import sign_bullets
from verger.shared.notes.draft import draft, require_text, title_of, untyped_draft
from verger.shared.notes.parse import parse_note
from verger.triage.inbox import checks
from verger.triage.notes.agent_rules import prepare_write, refuse_keys
from verger.triage.notes.duplicates import is_taken, require_portable_path
from verger.triage.notes.templates import template_for
from verger.triage.plans import Change, Operation, Plan
from verger.triage.writing.state import Triage
from verger.triage.writing.view import VaultView
from verger.triage.writing.writer import write


async def propose(triage: Triage, request: Propose, call: Call) -> ToolReply:
    return await write(triage, request, call, _plan_proposal)


def _plan_proposal(view: VaultView, request: Propose) -> Plan[ToolReply]:
    schema, actor, today = view.vault.rules.agent_schema, view.call.actor, clock.today()
    require_text(request.content)
    refuse_keys(request.name)
    content = prepare_write(view, None, request.content)
    visibility = content.visibility

    def may_copy(path: str, text: str) -> bool:
        template = parse_note(path, text)
        return visibility.can_read(path, template) and not checks.has_owners_keys(template)

    signed = sign_bullets(content.text, schema.append_section, actor)
    if request.type is None:
        note = untyped_draft(schema, request.name, signed, actor, today)
    else:
        template = template_for(view, request.type, title_of(request.name), may_copy)
        note = draft(
            schema, request.name, request.type, signed, actor, today, template, strict=True
        )
    path = f"{schema.inbox_dir}/{note.file_name}"
    parsed = parse_note(path, note.text)
    checks.refuse_owners_keys(None, parsed)
    if not (visibility.can_write(path, None) and visibility.can_read(path, parsed)):
        raise VergerError(
            Code.FORBIDDEN,
            f"Agents may not write {path}: the vault hides or protects "
            "a note with that name or `source`. Choose another.",
        )
    names = view.ask(
        FindNameClashes(
            view.vault.id, path, list(note.aliases), as_agent=True, fingerprint=parsed.fingerprint
        )
    )
    checks.refuse_taken_name(names.clashes)
    require_portable_path(view, path)
    if is_taken(view, path):
        raise checks.duplicate(note.name, path)
    checks.refuse_full_inbox(view, names)
    advice = _advice(view, path, names)
    if request.dry_run:
        return Plan(ToolReply(f"Would propose {path}.{advice}", path))
    return Plan(
        ToolReply(f"Proposed {path}. A person will review it.{advice}", path, wrote=True),
        Operation.PROPOSE,
        [Change(path, None, note.text.encode())],
        events=[InboxProposed(path, vault=view.vault.id)],
    )


def _advice(view: VaultView, path: str, names: NameClashes) -> str:
    reason = view.ledger.last_rejection_reason(path)
    lines = [f"\nA person rejected this name before: {reason}"] if reason else []
    if names.similar:
        lines.append("\nIf one of these is the same thing, use append_log on it from now on:")
        lines += [f"\n- {note.path} ({note.reason})" for note in names.similar]
    return "".join(lines)
