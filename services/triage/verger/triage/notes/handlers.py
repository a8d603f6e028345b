"""The requests that this package answers."""

from verger.shared.bus import Handler
from verger.triage.notes import appending, editing, merging, refiling
from verger.triage.writing.state import Triage

HANDLERS: list[Handler[Triage]] = [
    editing.save_note,
    editing.create_note,
    editing.delete_note,
    editing.commit,
    appending.append_log,
    appending.append_to_note,
    refiling.refile,
    merging.merge_notes,
]
