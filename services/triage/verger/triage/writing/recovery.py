"""Putting a vault in order after a crash or an outage."""

import structlog

from verger.shared.errors import VergerError
from verger.shared.paths import real_path
from verger.triage.plans import Change
from verger.triage.storage import disk
from verger.triage.writing.commits import flush_pending_commits
from verger.triage.writing.context import WriteContext

_PENDING = "SELECT id FROM entries WHERE vault = ? AND state = 'pending' ORDER BY id"

log = structlog.get_logger()


def recover(context: WriteContext) -> None:
    for (entry,) in context.ledger.query(_PENDING, (context.vault.uid,)):
        _resolve(context, entry)
    flush_pending_commits(context)
    context.vault.recovered = True


def _resolve(context: WriteContext, entry: int) -> None:
    """Finish an entry if any part of it happened, and drop it if none did."""
    root, changes = context.vault.root, context.ledger.changes(entry)
    disk.discard_temporaries(root, entry, changes)
    waiting = [change for change in changes if _holds(context, change, change.before)]
    happened = [change for change in changes if _holds(context, change, change.after)]
    strange = {change.path for change in changes} - {c.path for c in (*waiting, *happened)}
    context.vault.require_root()
    if strange:
        log.warning(
            "files changed during an interrupted write, and are left as they are",
            vault=context.vault.id,
            entry=entry,
            paths=sorted(strange),
        )
    if happened or not changes:
        # A file whose new path now holds something else is not moved, so it must stay.
        staying = {change.moved_from for change in changes if change.path in strange}
        rest = [change for change in waiting if change.path not in staying]
        try:
            disk.apply(root, entry, rest, context.vault.require_root)
        except disk.ConcurrentEditError:
            return _resolve(context, entry)
        context.ledger.finish(entry)
        context.loop.call_soon_threadsafe(context.vault.wrote, [change.path for change in changes])
    elif strange:
        context.ledger.mark_unsure(entry)
    else:
        context.ledger.drop(entry)
    return None


def _holds(context: WriteContext, change: Change, content: bytes | None) -> bool:
    try:
        unmoved = real_path(context.vault.root, change.path) == change.path
        return unmoved and context.read(change.path) == content
    except VergerError:
        return False
