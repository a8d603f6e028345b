"""Finishing or dropping the writes that a crash or an outage interrupted."""

from pathlib import Path

import structlog

from verger.shared.errors import VergerError
from verger.shared.paths import real_path
from verger.triage.storage import disk
from verger.triage.streamed import Content
from verger.triage.writing.commits import flush_pending_commits
from verger.triage.writing.vault import WritableVault

log = structlog.get_logger()


def recover(vault: WritableVault) -> None:
    for entry in vault.history.pending_entries():
        _resolve(vault, entry)
    flush_pending_commits(vault)
    vault.mark_recovered()


def _resolve(vault: WritableVault, entry: int) -> None:
    """Finish an entry if any part of it happened, and drop it if none did."""
    root, ledger = vault.root, vault.ledger
    changes = vault.history.changes(entry)
    disk.clean_up(root, entry, changes)
    waiting = [change for change in changes if _holds(root, change.path, change.before)]
    happened = [change for change in changes if _holds(root, change.path, change.after)]
    edited = {change.path for change in changes} - {c.path for c in (*waiting, *happened)}
    vault.require_root()
    if edited:
        log.warning(
            "files changed during an interrupted write, and are left as they are",
            vault=vault.id,
            entry=entry,
            paths=sorted(edited),
        )
    if happened or not changes:
        # A file whose new path now holds something else is not moved, so it must stay.
        staying = {change.moved_from for change in changes if change.path in edited}
        rest = [change for change in waiting if change.path not in staying]
        try:
            disk.apply(root, entry, rest, vault.require_root)
        except disk.ConcurrentEditError:
            return _resolve(vault, entry)
        ledger.finish(entry)
        vault.mark_written(change.path for change in changes)
    elif edited:
        ledger.mark_unsure(entry)
    else:
        ledger.drop(entry)
    return None


def _holds(root: Path, path: str, content: Content | None) -> bool:
    try:
        return real_path(root, path) == path and disk.holds(root / path, content)
    except VergerError:
        return False
