"""The requests that this package answers."""

from verger.shared.bus import Handler
from verger.triage.inbox import accepting, edits, listing, merging, proposing, rejecting
from verger.triage.writing.state import Triage

HANDLERS: list[Handler[Triage]] = [
    proposing.propose,
    edits.propose_edit,
    listing.get_inbox_records,
    accepting.accept,
    rejecting.reject,
    merging.merge_proposal,
]
