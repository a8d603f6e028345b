"""Carrying waiting edits over to the vault that their notes were merged into."""

from collections.abc import Iterable, Iterator
from functools import partial

from verger.shared.access import Principal, Role
from verger.shared.messages.base import Call, Ok
from verger.triage.inbox.edits import plan_staging
from verger.triage.ledger.edits import (
    EditRow,
    ProposedEdit,
    next_edit_id,
    waiting_edits,
    was_proposed,
)
from verger.triage.ledger.receipts import latest_receipts
from verger.triage.plans import Plan
from verger.triage.writing.vault import WritableVault
from verger.triage.writing.view import VaultView
from verger.triage.writing.writer import Writer


async def carry_edits(sources: Iterable[WritableVault], target: WritableVault, call: Call) -> int:
    """Propose each edit again in the target, under its own author, and count them.

    The caller holds every vault's write lock, and has copied the notes.
    """
    edits = await target.run(lambda: list(_edits_to_carry(sources, target)))
    for edit in edits:
        author = Call(call.id, Principal(edit.actor_id, edit.actor, Role.AGENT))
        planner = partial(_plan_carried, edit)
        await Writer(target, author).run(partial(Writer.execute, planner=planner))
    return len(edits)


def _edits_to_carry(sources: Iterable[WritableVault], target: WritableVault) -> Iterator[EditRow]:
    receipts = latest_receipts(target.history)
    for source in sources:
        for edit in waiting_edits(source.history):
            if receipt := receipts.get((source.uid, edit.path)):
                moved = edit._replace(path=receipt.went)
                if not was_proposed(target.history, moved):
                    yield moved


def _plan_carried(edit: EditRow, view: VaultView) -> Plan[Ok]:
    id = next_edit_id(view.ledger)
    record = ProposedEdit(id, edit.path, edit.etag, edit.reason, edit.old, edit.new)
    return plan_staging(view, record, Ok(True))
