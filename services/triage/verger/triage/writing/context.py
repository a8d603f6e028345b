"""What a planner works with. It runs on the vault's thread, in the vault's turn, and may block."""

import asyncio
from dataclasses import dataclass

from verger.shared.errors import Code, VergerError
from verger.shared.messages.base import Call, R
from verger.shared.messages.peer import PeerRead
from verger.shared.notes.draft import require_size
from verger.shared.notes.markdown import decode_note
from verger.shared.paths import path_on_disk
from verger.shared.schema import Guard, Schema
from verger.triage.ledger.ledger import Ledger
from verger.triage.storage import disk
from verger.triage.writing.vault import WritableVault


@dataclass(frozen=True)
class WriteContext:
    vault: WritableVault
    ledger: Ledger
    call: Call
    loop: asyncio.AbstractEventLoop

    @property
    def schema(self) -> Schema:
        return self.vault.rules.schema

    @property
    def guard(self) -> Guard:
        """For a person's gesture, which goes ahead even while agents are refused."""
        return self.vault.rules.guard or Guard.of(self.schema)

    def ask(self, request: PeerRead[R]) -> R:
        """Ask the indexer, which has then seen every write so far."""
        asking = self.vault.ask(request, self.call)
        return asyncio.run_coroutine_threadsafe(asking, self.loop).result()

    def read(self, path: str) -> bytes | None:
        """Any file of the vault, through the fence; None if it does not exist."""
        return disk.read(path_on_disk(self.vault.root, path))

    def existing(self, path: str) -> bytes:
        content = self.read(path)
        if content is None:
            raise VergerError(Code.NOT_FOUND, f"There is no note at '{path}'. Search for its path.")
        return content

    def text(self, path: str) -> str:
        """A note that is to be edited. Encoding it again gives the same bytes, BOM included."""
        text = decode_note(self.existing(path))
        if text is None:
            raise VergerError(
                Code.UNEDITABLE, f"'{path}' is not UTF-8. Save it as UTF-8 first.", path=path
            )
        require_size(text)
        return text
