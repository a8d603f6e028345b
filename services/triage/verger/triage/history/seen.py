"""Marking agents' appends as reviewed."""

from verger.shared.messages.base import Call
from verger.shared.messages.history import MarkSeen, Seen
from verger.triage.ledger.seen import SeenUpTo, count_unseen, seen_up_to
from verger.triage.plans import Plan
from verger.triage.writing.state import Triage
from verger.triage.writing.view import VaultView
from verger.triage.writing.writer import write


async def mark_seen(triage: Triage, request: MarkSeen, call: Call) -> Seen:
    return await write(triage, request, call, _plan_seen)


def _plan_seen(view: VaultView, request: MarkSeen) -> Plan[Seen]:
    # It must be an entry: a number beyond the last would pass over appends that are yet to come.
    up_to = max(request.up_to and view.ledger.get(request.up_to).id, seen_up_to(view.ledger))
    return Plan(Seen(up_to, count_unseen(view.ledger, up_to)), records=[SeenUpTo(up_to)])
