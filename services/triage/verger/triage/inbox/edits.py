"""The tool's `propose_edit`: staging a correction to a note, which stays as it is."""

from verger.shared.errors import Code, VergerError
from verger.shared.etags import etag
from verger.shared.messages.agents import ProposeEdit, ToolReply
from verger.shared.messages.base import Call, R
from verger.shared.messages.events import InboxProposed
from verger.shared.messages.peer import FindNameClashes, NameClashes
from verger.shared.notes.authorship import sign_bullets
from verger.shared.notes.edits import apply_edit
from verger.shared.notes.parse import parse_note
from verger.shared.notes.validate import require_no_worse
from verger.triage.inbox import checks
from verger.triage.ledger.authors import authors_of
from verger.triage.ledger.edits import (
    ProposedEdit,
    last_edit_rejection,
    next_edit_id,
    same_waiting_edit,
)
from verger.triage.notes.agent_rules import AgentWrite, prepare_write, refuse_keys
from verger.triage.plans import Change, Operation, Plan
from verger.triage.streamed import hash_of
from verger.triage.writing.state import Triage
from verger.triage.writing.view import VaultView
from verger.triage.writing.writer import write


async def propose_edit(triage: Triage, request: ProposeEdit, call: Call) -> ToolReply:
    return await write(triage, request, call, _plan_edit)


def _plan_edit(view: VaultView, request: ProposeEdit) -> Plan[ToolReply]:
    refuse_keys(request.reason)
    edit = prepare_write(view, request.note, request.new, kept=request.old)
    path, old, new = edit.path, request.old, edit.text
    before = edit.read_note()
    after = apply_edit(before, view.vault.rules.agent_schema.append_section, old, new)
    names = _check_result(edit, before, after)
    if _is_own_proposal(view, path, before):
        return _plan_own_edit(view, path, before, after, request.dry_run)

    rejection = last_edit_rejection(view.ledger, path, old, new)
    advice = f"\nA person rejected such an edit before: {rejection}" if rejection else ""
    if id := same_waiting_edit(view.ledger, path, old, new):
        return Plan(
            ToolReply(f"That edit to {path} already waits, as edit {id}.{advice}", path, edit=id)
        )
    checks.refuse_full_inbox(view, names)
    if request.dry_run:
        return Plan(ToolReply(f"Would propose an edit to {path}.{advice}", path))
    id, reason = next_edit_id(view.ledger), " ".join(request.reason.split())
    text = f"Proposed edit {id} to {path}. The note is unchanged until a person accepts it.{advice}"
    record = ProposedEdit(id, path, etag(before.encode()), reason, old, new)
    return plan_staging(view, record, ToolReply(text, path, wrote=True, edit=id))


def plan_staging(view: VaultView, edit: ProposedEdit, reply: R) -> Plan[R]:
    """Put an edit in the inbox."""
    return Plan(
        reply,
        Operation.PROPOSE_EDIT,
        records=[edit],
        always_an_entry=True,
        summary=f"edit {edit.id} to {edit.path}",
        events=[InboxProposed(edit.path, edit=edit.id, vault=view.vault.id)],
    )


def _check_result(edit: AgentWrite, before: str, after: str) -> NameClashes:
    """Refuse an edit that does nothing, or that gives the note what a proposal could not have."""
    view, path = edit.view, edit.path
    if after == before:
        raise VergerError(
            Code.INVALID, f"The edit would leave {path} as it is. Make `new` differ from `old`."
        )
    old, new = parse_note(path, before), parse_note(path, after)
    checks.refuse_owners_keys(old, new)
    if not edit.visibility.can_read(path, new):
        raise VergerError(
            Code.FORBIDDEN, "The edit would hide the note, which only a person may do."
        )
    require_no_worse(view.vault.rules.agent_schema, old, new)
    added = [alias for alias in new.aliases if alias not in old.aliases]
    names = view.ask(FindNameClashes(view.vault.id, path, added, [path], as_agent=True))
    checks.refuse_taken_name([clash for clash in names.clashes if clash.name in added])
    return names


def _is_own_proposal(view: VaultView, path: str, text: str) -> bool:
    """Whether the caller proposed this note, and nobody else has done more than append to it."""
    if not view.vault.rules.agent_schema.in_inbox(path):
        return False
    creation, by_others, last_hash = authors_of(view.ledger, path)
    return (
        creation is not None
        and (creation.operation, creation.actor_id) == (Operation.PROPOSE, view.call.principal.id)
        and all(entry.operation == Operation.APPEND for entry in by_others)
        and last_hash == hash_of(text.encode())
    )


def _plan_own_edit(
    view: VaultView, path: str, before: str, after: str, dry_run: bool
) -> Plan[ToolReply]:
    if dry_run:
        return Plan(ToolReply(f"Would change your proposal {path}.", path))
    refuse_keys(after)
    signed = sign_bullets(
        after, view.vault.rules.agent_schema.append_section, view.call.actor, in_log=False
    )
    reply = ToolReply(f"Changed your proposal {path}. A person will review it.", path, wrote=True)
    return Plan(reply, Operation.PROPOSE_EDIT, [Change(path, before.encode(), signed.encode())])
