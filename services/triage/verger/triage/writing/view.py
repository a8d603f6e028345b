"""What a planner may do: read the vault, read the ledger and ask the indexer. All of it blocks."""

import asyncio
import sys
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Protocol

from verger.shared import limits
from verger.shared.errors import Code, VergerError
from verger.shared.messages.base import Call, R
from verger.shared.messages.peer import ListSymlinks, PeerRead
from verger.shared.notes.markdown import decode_note
from verger.shared.paths import real_path
from verger.shared.rules import Guard, Rules
from verger.shared.schema import Schema
from verger.shared.visibility import Visibility
from verger.triage.ledger.view import LedgerView
from verger.triage.storage import disk
from verger.triage.streamed import Streamed


class ReadableVault(Protocol):
    """The part of a `WritableVault` that changes nothing."""

    @property
    def id(self) -> str: ...
    @property
    def uid(self) -> str: ...
    @property
    def root(self) -> Path: ...
    @property
    def rules(self) -> Rules: ...
    async def ask(self, request: PeerRead[R], call: Call) -> R: ...


@dataclass(frozen=True)
class VaultView:
    """A planner can be run several times for one write, so it gets no way to write."""

    vault: ReadableVault
    ledger: LedgerView
    call: Call
    _loop: asyncio.AbstractEventLoop

    @property
    def schema(self) -> Schema:
        return self.vault.rules.schema

    @property
    def guard(self) -> Guard:
        """The agent rules for a person's write, which goes ahead even while agents are refused."""
        return self.vault.rules.guard or Guard.of(self.schema)

    @cached_property
    def visibility(self) -> Visibility:
        """What agents may see, for a person's write. It needs the indexer."""
        symlinks = self.ask(ListSymlinks(self.vault.id)).targets
        return Visibility(self.guard, symlinks, partial(real_path, self.vault.root))

    def ask(self, request: PeerRead[R]) -> R:
        """Ask the indexer, which has then seen every write so far."""
        asking = self.vault.ask(request, self.call)
        return asyncio.run_coroutine_threadsafe(asking, self._loop).result()

    def read(self, path: str, at_most: int = sys.maxsize) -> bytes | None:
        """A file's bytes, or None if it does not exist. Refuses a path outside the vault."""
        return disk.read(self._on_disk(path), at_most)

    def file(self, path: str) -> Streamed | None:
        """As `read`, for a file that may be large."""
        return disk.streamed(self._on_disk(path))

    def existing(self, path: str, at_most: int = sys.maxsize) -> bytes:
        """As `read`, but raises NOT_FOUND."""
        content = self.read(path, at_most)
        if content is None:
            raise VergerError(Code.NOT_FOUND, f"There is no note at '{path}'. Search for its path.")
        return content

    def text(self, path: str) -> str:
        """A note that is to be edited. Encoding it again gives the same bytes, BOM included."""
        content = self.existing(path, limits.NOTE_BYTES + 1)
        if len(content) > limits.NOTE_BYTES:
            raise VergerError(
                Code.TOO_LARGE,
                f"'{path}' is over {limits.NOTE_BYTES // limits.KB} KB, too large to edit. "
                "Write to a new note, or have a person split this one.",
                path=path,
            )
        text = decode_note(content)
        if text is None:
            raise VergerError(
                Code.UNEDITABLE, f"'{path}' is not UTF-8. Save it as UTF-8 first.", path=path
            )
        return text

    def _on_disk(self, path: str) -> str:
        return f"{self.vault.root}/{real_path(self.vault.root, path)}"
