"""Merging a proposal, or a sync conflict, into an existing note."""

from verger.shared.messages.base import Call
from verger.shared.messages.events import InboxAccepted, NoteMerged
from verger.shared.messages.writes import Decision, MergeNotes, MergeProposal
from verger.triage.inbox.retiring import retire_superseded
from verger.triage.inbox.selecting import find_proposal
from verger.triage.notes.change_set import ChangeSet
from verger.triage.notes.merging import merge, merge_plan
from verger.triage.plans import Plan
from verger.triage.writing.state import Triage
from verger.triage.writing.view import VaultView
from verger.triage.writing.writer import write


async def merge_proposal(triage: Triage, request: MergeProposal, call: Call) -> Decision:
    return await write(triage, request, call, _plan_merge)


def _plan_merge(view: VaultView, request: MergeProposal) -> Plan[Decision]:
    source, files, vault = find_proposal(view, request.file), ChangeSet(view), view.vault.id
    asked = MergeNotes(vault, source, request.into, if_match=request.if_match, etags=request.etags)
    done = merge(files, source, asked)
    retired, warnings = retire_superseded(files, [done.path])
    reply = Decision(
        False,
        path=done.path,
        paths=done.paths,
        warnings=(*done.warnings, *warnings),
        retired=retired,
    )
    events = [
        InboxAccepted(done.path, source, vault=vault),
        NoteMerged(done.path, source, vault=vault),
    ]
    return merge_plan(files, source, reply, events)
