"""The history requests that triage answers."""

from verger.shared.bus import Handler
from verger.triage.history import pruning, reading, seen, undo
from verger.triage.writing.state import Triage

HANDLERS: list[Handler[Triage]] = [
    reading.get_history,
    reading.get_activity,
    reading.get_diff,
    reading.get_provenance,
    seen.mark_seen,
    undo.undo,
    pruning.prune_ledger,
]
