"""Who wrote what: a note's history, a vault's activity, diffs and provenance."""

import asyncio
from collections import Counter
from difflib import unified_diff

from verger.shared import limits
from verger.shared.messages.base import Call
from verger.shared.messages.history import (
    Activity,
    Diff,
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
from verger.triage.history.entries import IS_UNDONE, LISTED_PATHS, Entries
from verger.triage.history.undo import UNDO
from verger.triage.notes.merging import MERGE, MERGED_INTO
from verger.triage.plans import SETUP
from verger.triage.writing.state import Triage

_PROVENANCE_CHANGES = 50 * limits.PROVENANCE_NOTES
_NO_FILE = "/dev/null"

_SIDES = """
    SELECT change.path, change.moved_from, coalesce(source.before, change.before), change.after
    FROM changes AS change
    LEFT JOIN changes AS source ON source.entry = change.entry AND source.path = change.moved_from
    WHERE change.entry = :entry AND change.path NOT IN
        (SELECT moved_from FROM changes WHERE entry = :entry AND moved_from IS NOT NULL)
        AND (:path IS NULL OR :path IN (change.path, change.moved_from))
    LIMIT :limit
"""
# What was undone is left out with its undo, as if neither had happened.
_LATEST_CHANGES = f"""
    SELECT actor, run, operation, detail, path, moved_from, after IS NULL
    FROM entries AS entry CROSS JOIN changes ON changes.entry = id
    WHERE vault = ? AND state = 'done' AND operation NOT IN (?, ?)
        AND (undone_by IS NULL OR NOT {IS_UNDONE})
    ORDER BY id DESC, after IS NULL DESC LIMIT ?
"""


async def get_history(triage: Triage, request: GetHistory, call: Call) -> History:
    asked = GetActivity(
        request.vault, path=request.path, before=request.before, limit=request.limit
    )
    return History((await get_activity(triage, asked, call)).entries)


async def get_activity(triage: Triage, request: GetActivity, call: Call) -> Activity:
    vault = triage.resolve(request.vault, call)
    entries = Entries(triage.ledger, vault.uid)

    def read() -> Activity:
        rows = entries.find(
            request.limit,
            path=request.path and clean_path(request.path),
            since=request.since,
            until=request.until,
            before=request.before,
            actor=request.actor,
            run=request.run,
            operation=request.operation,
        )
        return Activity([entries.describe(row) for row in rows], vault.uncommitted)

    return await asyncio.to_thread(read)


async def get_diff(triage: Triage, request: GetDiff, call: Call) -> Diff:
    entries = Entries(triage.ledger, triage.resolve(request.vault, call).uid)
    path = request.path and clean_path(request.path)
    return await asyncio.to_thread(_diff, entries, request.id, path)


async def get_provenance(triage: Triage, request: GetProvenance, call: Call) -> Provenance:
    entries = Entries(triage.ledger, triage.resolve(request.vault, call).uid)
    return await asyncio.to_thread(_provenance, entries)


def _diff(entries: Entries, id: int, only: str | None) -> Diff:
    entries.require_content(row := entries.get(id))
    entry, ledger = entries.describe(row), entries.ledger
    files = []
    rows = ledger.query(_SIDES, {"entry": id, "path": only, "limit": LISTED_PATHS})
    for path, source, *hashes in rows:
        if is_markdown(path):
            before, after = (_lines(ledger.content(hash)) for hash in hashes)
            names = (source or path if hashes[0] else _NO_FILE, path if hashes[1] else _NO_FILE)
            diff = "".join(unified_diff(before, after, *names))
            files.append(FileDiff(path, diff or "--- {}\n+++ {}\n".format(*names)))
    return Diff(entry, files)


def _lines(content: bytes | None) -> list[str]:
    return [line.decode(errors="replace") + "\n" for line in (content or b"").splitlines()]


def _provenance(entries: Entries) -> Provenance:
    """Going back in time, each path is mapped to where its note is today, or to None if gone."""
    rows = entries.ledger.query(_LATEST_CHANGES, (entries.uid, SETUP, UNDO, _PROVENANCE_CHANGES))
    today: dict[str, str | None] = {}
    notes: set[str] = set()
    writes: Counter[tuple[str, str | None, str]] = Counter()
    truncated = len(rows) == _PROVENANCE_CHANGES
    for actor, run, operation, detail, path, source, deleted in rows:
        if deleted:
            kept = detail.removeprefix(MERGED_INTO) if operation == MERGE and detail else None
            today[path] = kept and today.get(kept, kept)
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
