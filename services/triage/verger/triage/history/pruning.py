"""Forgetting old content, which happens only on the owner's command."""

import asyncio

from verger.shared.messages.base import Call
from verger.shared.messages.history import Pruned, PruneLedger
from verger.triage.history.times import unix_time
from verger.triage.ledger.pruning import Prune, count_prunable
from verger.triage.plans import Plan
from verger.triage.writing.state import Triage
from verger.triage.writing.view import VaultView
from verger.triage.writing.writer import write


async def prune_ledger(triage: Triage, request: PruneLedger, call: Call) -> Pruned:
    reply = await write(triage, request, call, _plan_prune)
    await asyncio.to_thread(triage.ledger.remove_unneeded_files)
    return reply


def _plan_prune(view: VaultView, request: PruneLedger) -> Plan[Pruned]:
    before = unix_time(request.before)
    return Plan(Pruned(count_prunable(view.ledger, before)), records=[Prune(before)])
