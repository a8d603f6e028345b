"""Telling proposals from the notes that the owner kept in `inbox/` before it became Verger's."""

from typing import NamedTuple

from verger.shared.notes.parse import parse_note
from verger.shared.paths import is_conflict_copy, is_markdown
from verger.shared.schema import Schema
from verger.triage.ledger.authors import authors_of
from verger.triage.ledger.view import LedgerView
from verger.triage.plans import Operation
from verger.triage.storage import disk
from verger.triage.writing.view import ReadableVault

_FROM_ELSEWHERE = (Operation.PULL, Operation.PUSH)


class InboxContents(NamedTuple):
    proposals: list[str]
    own_notes: list[str]


def sort_inbox(vault: ReadableVault, ledger: LedgerView) -> InboxContents:
    """Blocks. A note that another Verger may have written counts as a proposal."""
    found = InboxContents([], [])
    standard = Schema(vault.id)
    # An inbox with another name was chosen for Verger, so whatever is put there is for review.
    if vault.rules.schema.inbox_dir != standard.inbox_dir:
        return found
    was_made_here = bool(ledger.find(1, operation=Operation.SETUP))
    for file in sorted((vault.root / standard.inbox_dir).rglob("*")):
        path = file.relative_to(vault.root).as_posix()
        if not is_markdown(path) or "/." in path or file.is_symlink() or not file.is_file():
            continue
        creation = authors_of(ledger, path).creation
        if is_conflict_copy(path) or (creation and creation.operation not in _FROM_ELSEWHERE):
            is_proposal = True
        elif was_made_here and not creation:
            is_proposal = False
        else:
            note = parse_note(path, (disk.read(file) or b"").decode(errors="replace"))
            is_proposal = all(key in note.frontmatter for key in standard.required_frontmatter)
        (found.proposals if is_proposal else found.own_notes).append(path)
    return found
