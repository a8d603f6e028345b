"""The path of every write: take a turn, plan, record, apply, commit, refresh, announce."""

import asyncio
import stat
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any, TypeVar

import msgspec

from verger.shared.errors import Code, VergerError
from verger.shared.messages.base import Call, R, Request, Write, reply_type
from verger.shared.messages.events import Event, FileWritten
from verger.shared.messages.writes import Committed
from verger.shared.paths import is_markdown, real_path
from verger.triage.plans import SETUP, Change, Plan
from verger.triage.storage import disk
from verger.triage.writing.commits import flush_pending_commits
from verger.triage.writing.context import WriteContext
from verger.triage.writing.recovery import recover
from verger.triage.writing.state import Triage
from verger.triage.writing.vault import WritableVault

T = TypeVar("T")

_PAUSES = (0, 0, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1)
"""The seconds before each attempt at a write, in which an outside editor can finish its save."""
_INTERRUPTED = Committed(False, reason="Verger was interrupted. The commit follows by itself.")


async def write(
    triage: Triage, request: Write[R], call: Call, planner: Callable[[WriteContext, Any], Plan[R]]
) -> R:
    """Answer a request by carrying out what `planner(desk, request)` plans."""

    def work(context: WriteContext) -> R:
        return execute_with_retry(context, lambda: planner(context, request), request)

    while True:
        vault = triage.resolve(request.vault, call)
        async with vault.turn(call):
            # A merge that was ahead in the queue may have left a redirect to another vault.
            if triage.resolve(request.vault, call) is not vault:
                continue
            reply = await run_in_vault(triage, vault, call, work)
        await vault.refresh(call)
        return reply


async def run_in_vault(
    triage: Triage, vault: WritableVault, call: Call, work: Callable[[WriteContext], T]
) -> T:
    """Do blocking work in a vault that is there, locked and recovered. Hold its turn first."""
    context = WriteContext(vault, triage.ledger, call, asyncio.get_running_loop())

    def checked() -> T:
        _open(context)
        try:
            with storage_errors():
                return work(context)
        finally:
            if not vault.recovered:
                vault.unavailable_reason = f"Vault '{vault.id}' has an interrupted write to finish."

    try:
        return await vault.run(checked)
    finally:
        triage.outbox.wake()
        # A registry that cannot be saved must not hide that the write happened.
        with suppress(VergerError):
            await triage.keep_guard(vault, call)


def execute_with_retry(
    context: WriteContext, planner: Callable[[], Plan[R]], request: Request[Any] | None = None
) -> R:
    """Carry out a plan, planning again whenever an outside editor gets there first."""
    for pause in _PAUSES:
        if pause:
            time.sleep(pause)
        plan = planner()
        try:
            entry = record_and_apply(context, plan, request)
        except disk.ConcurrentEditError as error:
            contested = str(error)
            continue
        if entry is None:
            return plan.reply
        reply = (
            _with_commit(plan.reply, flush_pending_commits(context)) if plan.message else plan.reply
        )
        return with_entry(reply, entry)
    raise VergerError(
        Code.CONFLICT,
        f"Another program keeps changing '{contested}' or holds it open, "
        "so nothing was written. Try again.",
        path=contested,
    )


def record_and_apply(
    context: WriteContext, plan: Plan[Any], request: Request[Any] | None = None
) -> int | None:
    """Record a plan and change its files. Returns its entry, unless there was nothing to do."""
    vault, ledger = context.vault, context.ledger
    wanted = [change for change in plan.changes if change.before != change.after]
    changes = list({c.path: c for c in (_located(context, change) for change in wanted)}.values())
    if not (changes or plan.message or plan.undoes):
        return None
    recorded = replace(
        plan,
        changes=changes,
        events=[*_written(context, plan.operation, changes), *plan.events],
        reply=_with_commit(plan.reply, _INTERRUPTED) if plan.message else plan.reply,
    )
    answers = request is not None and type(plan.reply) is reply_type(type(request))
    entry = ledger.record(vault.uid, recorded, context.call, request if answers else None)
    # However this is left early, the entry is pending, and recovery must precede the next write.
    vault.recovered = False
    try:
        disk.apply(vault.root, entry, changes, vault.require_root)
    except (disk.ConcurrentEditError, OSError):
        ledger.drop(entry)
        vault.recovered = True
        raise
    context.loop.call_soon_threadsafe(vault.wrote, [change.path for change in (*wanted, *changes)])
    vault.counts["writes"] += 1
    # The files are written, so the write stands even if the ledger's disk has just filled up.
    with suppress(VergerError):
        ledger.finish(entry)
        vault.recovered = True
    return entry


def with_entry(reply: R, entry: int) -> R:
    if isinstance(reply, Committed) and hasattr(reply, "id"):
        return msgspec.structs.replace(reply, id=entry)
    return reply


@contextmanager
def storage_errors() -> Iterator[None]:
    """Report a failing disk without the absolute path, which an agent must not see."""
    try:
        yield
    except OSError as error:
        raise VergerError(
            Code.STORAGE_FAILED,
            f"The vault's folder cannot be used ({error.strerror}), so nothing was written. "
            "Check its free space and its permissions.",
        ) from error
    except disk.HalfDoneError as error:
        raise VergerError(
            Code.OUTCOME_UNKNOWN,
            f"The disk failed midway ({error}). Verger finishes this write once the disk works.",
        ) from error


def _open(context: WriteContext) -> None:
    vault = context.vault
    try:
        with storage_errors():
            vault.check()
            if not vault.recovered:
                recover(context)
    except VergerError as error:
        vault.unavailable_reason = error.message
        raise
    vault.unavailable_reason = None


def _located(context: WriteContext, change: Change) -> Change:
    """The change as it reaches the disk: behind any symlink, and with the file's mode."""
    root = context.vault.root
    path = real_path(root, change.path)
    if change.after is None and (root / change.path).is_symlink():
        raise VergerError(
            Code.UNEDITABLE,
            f"'{change.path}' is a symlink to '{path}'. Move or delete the link by hand.",
            path=path,
        )
    source = change.moved_from and real_path(root, change.moved_from)
    try:
        mode: int | None = stat.S_IMODE((root / (source or path)).stat().st_mode)
    except (FileNotFoundError, NotADirectoryError):
        mode = change.mode
    return Change(path, change.before, change.after, source, mode)


def _written(context: WriteContext, operation: str, changes: Sequence[Change]) -> list[Event]:
    moved = {change.moved_from for change in changes}
    return [
        FileWritten(change.path, operation, context.call.actor, vault=context.vault.id)
        for change in changes
        if is_markdown(change.path) and change.path not in moved and operation != SETUP
    ]


def _with_commit(reply: R, outcome: Committed) -> R:
    if isinstance(reply, Committed):
        return msgspec.structs.replace(reply, **msgspec.structs.asdict(outcome))
    return reply
