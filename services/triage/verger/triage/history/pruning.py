"""Forgetting old content, which happens only on the owner's command."""

from verger.shared.messages.base import Call
from verger.shared.messages.history import Pruned, PruneLedger
from verger.triage.history.entries import unix_time
from verger.triage.plans import Plan
from verger.triage.writing.context import WriteContext
from verger.triage.writing.state import Triage
from verger.triage.writing.writer import write

_MARK = """
    UPDATE entries SET pruned = 1, detail = NULL
    WHERE vault = ? AND time < ? AND state != 'pending' AND NOT pruned
"""
# Content is shared between entries and between vaults.
_FORGET = """
    WITH kept AS (SELECT before, after FROM changes JOIN entries ON id = entry WHERE NOT pruned)
    DELETE FROM contents WHERE hash NOT IN (
        SELECT before FROM kept WHERE before IS NOT NULL
        UNION SELECT after FROM kept WHERE after IS NOT NULL
    )
"""


async def prune_ledger(triage: Triage, request: PruneLedger, call: Call) -> Pruned:
    return await write(triage, request, call, _prune)


def _prune(context: WriteContext, request: PruneLedger) -> Plan[Pruned]:
    with context.ledger.transaction() as db:
        entries = db.execute(_MARK, (context.vault.uid, unix_time(request.before))).rowcount
        db.execute(_FORGET)
    return Plan(Pruned(entries))
