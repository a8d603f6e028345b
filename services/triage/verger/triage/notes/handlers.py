"""The requests that this package answers."""

from verger.shared.bus import Handler
from verger.triage.notes import agents, editing, inbox, merging, refiling
from verger.triage.writing.state import Triage

HANDLERS: list[Handler[Triage]] = [
    editing.save_note,
    editing.create_note,
    editing.delete_note,
    editing.commit,
    inbox.accept,
    inbox.reject,
    refiling.refile,
    agents.propose,
    agents.append_log,
    merging.merge_proposal,
    merging.merge_notes,
]
