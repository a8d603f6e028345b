"""Putting a vault in order after a crash or an outage."""

import structlog

from verger.shared.errors import VergerError
from verger.shared.paths import real_path
from verger.triage.core import disk
from verger.triage.core.commits import settle
from verger.triage.core.desk import Desk
from verger.triage.core.plans import Change

_PENDING = "SELECT id FROM entries WHERE vault = ? AND state = 'pending' ORDER BY id"

log = structlog.get_logger()


def recover(desk: Desk) -> None:
    for (entry,) in desk.ledger.query(_PENDING, (desk.vault.uid,)):
        _resolve(desk, entry)
    settle(desk)
    desk.vault.recovered = True


def _resolve(desk: Desk, entry: int) -> None:
    """Finish an entry if any part of it happened, and drop it if none did."""
    root, changes = desk.vault.root, desk.ledger.changes(entry)
    disk.discard_temporaries(root, entry, changes)
    waiting = [change for change in changes if _holds(desk, change, change.before)]
    happened = [change for change in changes if _holds(desk, change, change.after)]
    strange = {change.path for change in changes} - {c.path for c in (*waiting, *happened)}
    desk.vault.require_root()
    if strange:
        log.warning(
            "files changed during an interrupted write, and are left as they are",
            vault=desk.vault.id,
            entry=entry,
            paths=sorted(strange),
        )
    if happened or not changes:
        # A file whose new path now holds something else is not moved, so it must stay.
        staying = {change.moved_from for change in changes if change.path in strange}
        rest = [change for change in waiting if change.path not in staying]
        try:
            disk.apply(root, entry, rest, desk.vault.require_root)
        except disk.OvertakenError:
            return _resolve(desk, entry)
        desk.ledger.finish(entry)
        desk.loop.call_soon_threadsafe(desk.vault.wrote, [change.path for change in changes])
    elif strange:
        desk.ledger.doubt(entry)
    else:
        desk.ledger.drop(entry)
    return None


def _holds(desk: Desk, change: Change, content: bytes | None) -> bool:
    try:
        unmoved = real_path(desk.vault.root, change.path) == change.path
        return unmoved and desk.read(change.path) == content
    except VergerError:
        return False
