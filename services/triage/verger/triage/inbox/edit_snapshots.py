"""Keeping the indexer's snapshot of the waiting edits current."""

import asyncio

import structlog

from verger.shared import waiting_edits as snapshots
from verger.shared.errors import VergerError
from verger.shared.messages.base import Call
from verger.shared.messages.peer import ReloadRegistry
from verger.shared.waiting_edits import WaitingEdit
from verger.triage.ledger.edits import waiting_edits
from verger.triage.plans import Operation
from verger.triage.writing.state import Triage
from verger.triage.writing.vault import WritableVault

_UNRELATED = {Operation.APPEND, Operation.SAVE, Operation.CREATE, Operation.PROPOSE}
"""The frequent writes that neither add, decide nor move an edit."""

log = structlog.get_logger()


class EditSnapshots:
    def __init__(self, triage: Triage) -> None:
        self._triage = triage
        self._current: set[str] = set()
        """The uids of the vaults whose snapshot is known to match the ledger."""

    async def update(self, vault: WritableVault) -> None:
        """Save the vault's snapshot if its edits may have changed, and have the indexer read it."""
        is_mounted = vault.uid in self._triage.vaults
        if is_mounted and vault.uid in self._current and vault.operations <= _UNRELATED:
            return
        self._current.discard(vault.uid)
        try:
            if await asyncio.to_thread(self._save, vault.uid, is_mounted):
                await self._triage.bus.ask(ReloadRegistry(), Call())
        except (VergerError, OSError) as error:
            log.info("agents will hear of waiting edits later", vault=vault.id, reason=str(error))
        else:
            if is_mounted:
                self._current.add(vault.uid)

    def _save(self, uid: str, is_mounted: bool) -> bool:
        settings = self._triage.settings
        edits = [
            WaitingEdit.of(row.id, row.path, row.actor, row.old, row.new)
            for row in (waiting_edits(self._triage.ledger.of(uid)) if is_mounted else ())
        ]
        if edits == snapshots.load(settings, uid):
            return False
        snapshots.save(settings, uid, edits)
        return True
