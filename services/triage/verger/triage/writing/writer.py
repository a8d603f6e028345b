"""The steps of every write: lock, plan, record, change the files, commit."""

import asyncio
import os
import stat
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from verger.shared.errors import Code, VergerError
from verger.shared.messages.attachments import Stored
from verger.shared.messages.base import Call, R, Request, Write, reply_type
from verger.shared.messages.events import Event, FileWritten
from verger.shared.messages.writes import Committed
from verger.shared.paths import is_markdown, real_path
from verger.triage.plans import Change, Operation, Plan
from verger.triage.storage import disk
from verger.triage.storage.errors import vault_disk_errors
from verger.triage.writing.commits import flush_pending_commits
from verger.triage.writing.recovery import recover
from verger.triage.writing.state import Triage
from verger.triage.writing.vault import WritableVault
from verger.triage.writing.view import VaultView

T = TypeVar("T")

_PAUSES = (0, 0, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1)
"""The seconds before each attempt at a write, in which an outside editor can finish its save."""
_INTERRUPTED = Committed(False, reason="Verger was interrupted. The commit follows by itself.")


async def write(
    triage: Triage, request: Write[R], call: Call, planner: Callable[[VaultView, Any], Plan[R]]
) -> R:
    """Answer a request by carrying out the plan that `planner(view, request)` makes."""

    def work(writer: Writer) -> R:
        return writer.execute(lambda view: planner(view, request), request)

    return await write_with(triage, request, call, work)


async def write_with(
    triage: Triage, request: Write[R], call: Call, work: Callable[["Writer"], R]
) -> R:
    """Lock the request's vault and do blocking work in it."""
    while True:
        vault = triage.resolve(request.vault, call)
        async with vault.writing(call):
            # A merge that was ahead in the queue may have left a redirect to another vault.
            if triage.resolve(request.vault, call) is vault:
                return await Writer(vault, call).run(work)


async def run_locked(vault: WritableVault, call: Call, work: Callable[["Writer"], T]) -> T:
    """Lock a vault that the caller has found already, and do blocking work in it."""
    async with vault.writing(call):
        return await Writer(vault, call).run(work)


class Writer:
    """Carries out one caller's plans. Use it inside `vault.writing`. Only `run` does not block."""

    def __init__(self, vault: WritableVault, call: Call) -> None:
        self.vault, self.call = vault, call
        self.view = VaultView(vault, vault.history, call, asyncio.get_running_loop())

    async def run(self, work: Callable[["Writer"], T]) -> T:
        """Do `work` on the vault's thread, once the folder is checked and recovered."""
        return await self.vault.run(lambda: self._run(work))

    def execute(
        self,
        planner: Callable[[VaultView], Plan[R]],
        request: Request[Any] | None = None,
        *,
        prepare: Callable[[], object] = lambda: None,
    ) -> R:
        """Plan, apply and commit a write. If an outside editor gets there first, start again.

        `prepare` runs before each attempt, for what a planner needs done and may not do itself.
        """
        for pause in _PAUSES:
            if pause:
                time.sleep(pause)
            prepare()
            plan = planner(self.view)
            try:
                entry = self.apply(plan, request)
            except disk.ConcurrentEditError as error:
                contested = str(error)
                continue
            reply = plan.reply
            if plan.message:
                reply = _with_commit(reply, flush_pending_commits(self.vault))
            return with_entry(reply, entry)
        raise VergerError(
            Code.CONFLICT,
            f"Another program keeps changing '{contested}' or holds it open, "
            "so nothing was written. Try again.",
            path=contested,
        )

    def apply(self, plan: Plan[Any], request: Request[Any] | None = None) -> int | None:
        """Record a plan in the ledger, then change its files. Returns its entry, if any."""
        vault, ledger = self.vault, self.vault.ledger
        asked_paths = [change.path for change in plan.changes if change.before != change.after]
        plan = self._completed(plan)
        if request and type(plan.reply) is not reply_type(type(request)):
            request = None
        if not plan.makes_entry:
            if plan.records:
                ledger.store_records(vault.uid, plan, self.call, request)
            return None

        entry = ledger.record(vault.uid, plan, self.call, request)
        try:
            disk.apply(vault.root, entry, plan.changes, vault.require_root)
        except (disk.ConcurrentEditError, OSError):
            # After any other failure the entry stays pending, and recovery decides.
            ledger.drop(entry)
            raise
        finally:
            # Also after a failure, since the indexer may have read a file that was then put back.
            vault.mark_written([*asked_paths, *(change.path for change in plan.changes)])
        vault.counts["writes"] += 1
        vault.operations.add(plan.operation)
        # The files are written, so the write stands even if the ledger's disk has just filled up.
        with suppress(VergerError):
            ledger.finish(entry)
        return entry

    def _run(self, work: Callable[["Writer"], T]) -> T:
        vault = self.vault
        try:
            with vault_disk_errors():
                vault.check()
                if not vault.recovered:
                    recover(vault)
        except VergerError as error:
            vault.unavailable_reason = error.message
            raise
        vault.unavailable_reason = None
        try:
            with vault_disk_errors():
                return work(self)
        finally:
            if not vault.recovered:
                vault.unavailable_reason = f"Vault '{vault.id}' has an interrupted write to finish."

    def _completed(self, plan: Plan[R]) -> Plan[R]:
        """The plan as the ledger stores it: real paths, all events, and a reply for a crash."""
        located = (_located(self.vault.root, c) for c in plan.changes if c.before != c.after)
        changes = list({change.path: change for change in located}.values())
        events = [*self._written_events(plan.operation, changes), *plan.events]
        return replace(
            plan,
            changes=changes,
            events=[msgspec.structs.replace(event, actor=self.call.actor) for event in events],
            reply=_with_commit(plan.reply, _INTERRUPTED) if plan.message else plan.reply,
        )

    def _written_events(
        self, operation: Operation | None, changes: Sequence[Change]
    ) -> list[Event]:
        if operation is None or operation == Operation.SETUP:
            return []
        moved = {change.moved_from for change in changes}
        return [
            FileWritten(change.path, operation, vault=self.vault.id)
            for change in changes
            if is_markdown(change.path) and change.path not in moved
        ]


def with_entry(reply: R, entry: int | None) -> R:
    """Fill in the entry's id, if the reply has a field for it."""
    if entry and isinstance(reply, Committed | Stored) and hasattr(reply, "id"):
        return msgspec.structs.replace(reply, id=entry)
    return reply


def _located(root: Path, change: Change) -> Change:
    """The change as it reaches the disk: behind any symlink, and with the file's mode."""
    path = real_path(root, change.path)
    if change.after is None and (root / change.path).is_symlink():
        raise VergerError(
            Code.UNEDITABLE,
            f"'{change.path}' is a symlink to '{path}'. Move or delete the link by hand.",
            path=path,
        )
    source = change.moved_from and real_path(root, change.moved_from)
    try:
        mode: int | None = stat.S_IMODE(os.stat(f"{root}/{source or path}").st_mode)
    except (FileNotFoundError, NotADirectoryError):
        mode = change.mode
    return Change(path, change.before, change.after, source, mode)


def _with_commit(reply: R, outcome: Committed) -> R:
    if isinstance(reply, Committed):
        return msgspec.structs.replace(reply, **msgspec.structs.asdict(outcome))
    return reply
