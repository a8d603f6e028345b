"""Telling proposals from the notes that the owner kept in `inbox/` before it became Verger's."""

from typing import NamedTuple

from verger.shared.notes.parse import parse_note
from verger.shared.paths import is_conflict_copy, is_markdown
from verger.shared.schema import Schema
from verger.triage.git.status import is_plain_file
from verger.triage.ledger.authors import authors_of
from verger.triage.ledger.view import LedgerView
from verger.triage.plans import FROM_REMOTES, Operation
from verger.triage.storage import disk
from verger.triage.writing.view import ReadableVault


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
    for path in sorted(filter(is_markdown, disk.walk(vault.root, standard.inbox_dir))):
        if not is_plain_file(file := vault.root / path):
            continue
        creation = authors_of(ledger, path).creation
        if is_conflict_copy(path) or (creation and creation.operation not in FROM_REMOTES):
            is_proposal = True
        elif was_made_here and not creation:
            is_proposal = False
        else:
            note = parse_note(path, (disk.read(file) or b"").decode(errors="replace"))
            is_proposal = all(key in note.frontmatter for key in standard.required_frontmatter)
        (found.proposals if is_proposal else found.own_notes).append(path)
    return found
