"""Who wrote what: a note's history, a vault's activity, diffs and provenance."""

import asyncio
from collections import Counter
from difflib import unified_diff

from verger.shared import limits
from verger.shared.messages.base import Call
from verger.shared.messages.history import (
    Activity,
    Diff,
    Entry,
    FileDiff,
    GetActivity,
    GetDiff,
    GetHistory,
    GetProvenance,
    History,
    Provenance,
    Touch,
)
from verger.shared.paths import clean_path, is_markdown
from verger.triage.history.times import last_unix_time, unix_time
from verger.triage.ledger.entries import EntryRow, iso_time
from verger.triage.ledger.seen import count_unseen, seen_up_to
from verger.triage.ledger.view import LedgerView
from verger.triage.plans import Operation
from verger.triage.streamed import Content, Streamed
from verger.triage.writing.state import Triage

LISTED_PATHS = 100

_PROVENANCE_CHANGES = 50 * limits.PROVENANCE_NOTES
_TOO_LARGE = b"(too large to show)"
_NO_FILE = "/dev/null"


async def get_history(triage: Triage, request: GetHistory, call: Call) -> History:
    asked = GetActivity(
        request.vault, path=request.path, before=request.before, limit=request.limit
    )
    return History((await get_activity(triage, asked, call)).entries)


async def get_activity(triage: Triage, request: GetActivity, call: Call) -> Activity:
    vault = triage.resolve(request.vault, call)
    ledger = vault.history

    def read() -> Activity:
        up_to = seen_up_to(ledger)
        rows = ledger.find(
            request.limit,
            path=request.path and clean_path(request.path),
            since=unix_time(request.since) if request.since else None,
            until=last_unix_time(request.until) if request.until else None,
            before=request.before,
            actor=request.actor,
            run=request.run,
            operation=request.operation,
            unseen_after=up_to if request.unseen else None,
        )
        entries = [_describe(ledger, row, up_to) for row in rows]
        return Activity(entries, up_to, count_unseen(ledger, up_to), vault.uncommitted)

    return await asyncio.to_thread(read)


async def get_diff(triage: Triage, request: GetDiff, call: Call) -> Diff:
    ledger = triage.resolve(request.vault, call).history
    path = request.path and clean_path(request.path)
    return await asyncio.to_thread(_diff, ledger, request.id, path)


async def get_provenance(triage: Triage, request: GetProvenance, call: Call) -> Provenance:
    ledger = triage.resolve(request.vault, call).history
    return await asyncio.to_thread(_provenance, ledger)


def _describe(ledger: LedgerView, row: EntryRow, seen_up_to: int) -> Entry:
    merge = row.merged_into and f"into {row.merged_into}"
    needs_review = row.by_agent and row.operation == Operation.APPEND
    return Entry(
        id=row.id,
        time=iso_time(row.time),
        actor=row.actor,
        actor_id=row.actor_id,
        by_agent=row.by_agent,
        operation=row.operation,
        paths=ledger.listed_paths(row.id, LISTED_PATHS),
        undone=row.undone,
        seen=row.id <= seen_up_to if needs_review else None,
        run=row.run,
        detail=row.bullet or row.reason or merge or row.summary,
    )


def _diff(ledger: LedgerView, id: int, only: str | None) -> Diff:
    row = ledger.get(id)
    row.require_content()
    files = []
    for path, before, after, source, _ in ledger.diff_rows(id, only, LISTED_PATHS):
        if is_markdown(path):
            names = (source or path if before else _NO_FILE, path if after else _NO_FILE)
            old, new = _lines(ledger.content(before)), _lines(ledger.content(after))
            diff = "".join(unified_diff(old, new, *names))
            files.append(FileDiff(path, diff or "--- {}\n+++ {}\n".format(*names)))
    return Diff(_describe(ledger, row, seen_up_to(ledger)), files)


def _lines(content: Content | None) -> list[str]:
    if isinstance(content, Streamed):
        content = content.read() if content.size <= limits.NOTE_BYTES else _TOO_LARGE
    return [line.decode(errors="replace") + "\n" for line in (content or b"").splitlines()]


def _provenance(ledger: LedgerView) -> Provenance:
    """Count writes by note. Going back in time, `today` maps a path to where its note is now."""
    rows = ledger.standing_changes(_PROVENANCE_CHANGES)
    today: dict[str, str | None] = {}
    notes: set[str] = set()
    writes: Counter[tuple[str, str | None, str]] = Counter()
    truncated = len(rows) == _PROVENANCE_CHANGES
    for actor, run, merged_into, path, source, deleted in rows:
        if deleted:
            today[path] = merged_into and today.get(merged_into, merged_into)
            continue
        note = today.get(path, path)
        if source:
            today[source] = note
        if note is None or not is_markdown(note):
            continue
        if note in notes or len(notes) < limits.PROVENANCE_NOTES:
            notes.add(note)
            writes[actor, run, note] += 1
        else:
            truncated = True
    return Provenance([Touch(*edge, count) for edge, count in writes.items()], truncated)
