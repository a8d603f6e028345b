"""TRANSITION: the old name of `VaultView`, until its callers have moved."""

from typing import Any

from verger.triage.ledger.view import LedgerView
from verger.triage.writing.view import VaultView


class _Ledger(LedgerView):
    def __getattr__(self, name: str) -> Any:
        return getattr(self.__dict__["whole"], name)


class WriteContext(VaultView):
    vault: Any
    ledger: Any

    def __init__(self, vault: Any, ledger: Any, call: Any, loop: Any) -> None:
        vault.ledger = ledger
        both = _Ledger(ledger._database, vault.uid)
        both.__dict__["whole"] = ledger
        super().__init__(vault, both, call, loop)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.vault, name)
