"""Rejecting: deleting proposals, and dropping edits."""

from verger.shared.errors import Code, VergerError
from verger.shared.messages.base import Call
from verger.shared.messages.events import InboxRejected
from verger.shared.messages.writes import DecidedEdit, Decision, Reject
from verger.shared.wording import first_few
from verger.triage.inbox.selecting import InboxFile, commit_message, select
from verger.triage.ledger.authors import authors_of
from verger.triage.ledger.edits import EditDecision, EditRow
from verger.triage.notes.change_set import ChangeSet
from verger.triage.plans import Operation, Plan
from verger.triage.writing.state import Triage
from verger.triage.writing.view import VaultView
from verger.triage.writing.writer import write


async def reject(triage: Triage, request: Reject, call: Call) -> Decision:
    return await write(triage, request, call, _plan_reject)


def _plan_reject(view: VaultView, request: Reject) -> Plan[Decision]:
    files, items, vault = ChangeSet(view), select(view, request), view.vault.id
    edits = [item for item in items if isinstance(item, EditRow)]
    proposals = [item for item in items if isinstance(item, InboxFile)]
    for proposal in proposals:
        files.require_version(proposal.path, *proposal.etags)
        if not (proposal.etags or request.force):
            _refuse_losing_lines(files, proposal.path)
        files.delete(proposal.path)
    paths = list(dict.fromkeys(item.path for item in items))
    return Plan(
        Decision(
            False,
            path=paths[0],
            paths=paths if request.files or request.edits else None,
            edits=tuple(DecidedEdit(edit.id, edit.path) for edit in edits),
        ),
        Operation.REJECT,
        files.changes(),
        message=commit_message("reject", "reject edit to", items),
        reason=" ".join((request.reason or "").split()) or None,
        summary=", ".join(f"edit {edit.id} to {edit.path}" for edit in edits) or None,
        records=[EditDecision(edit.id) for edit in edits],
        events=[
            *(InboxRejected(edit.path, edit=edit.id, vault=vault) for edit in edits),
            *(InboxRejected(proposal.path, vault=vault) for proposal in proposals),
        ],
    )


def _refuse_losing_lines(files: ChangeSet, path: str) -> None:
    """Refuse to delete, unseen, what someone besides the proposer and the caller has appended."""
    view, content = files.view, files.read(path)
    lines = [
        entry.bullet
        for entry in authors_of(view.ledger, path).by_others
        if entry.bullet
        and entry.actor_id != view.call.principal.id
        and entry.bullet.encode() in content
    ]
    if lines:
        raise VergerError(
            Code.CONFLICT,
            f"Rejecting '{path}' would also delete what others have added to it: "
            f"{first_few(lines, 3)}. Merge it into a note to keep that, or reject it with force.",
            path=path,
            lines=lines,
        )
