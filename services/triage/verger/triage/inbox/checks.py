"""What a proposal and a proposed edit may not do."""

from verger.shared import limits
from verger.shared.errors import Code, VergerError
from verger.shared.messages.peer import Clash, NameClashes
from verger.shared.notes.parse import Parsed
from verger.shared.notes.standing import is_pinned
from verger.triage.ledger.edits import count_waiting_edits
from verger.triage.writing.view import VaultView


def has_owners_keys(note: Parsed) -> bool:
    return note.private or is_pinned(note)


def refuse_owners_keys(before: Parsed | None, after: Parsed) -> None:
    """Refuse a text that sets or unsets `private` or `pinned`, which only people may do."""
    was_private, was_pinned = (before.private, is_pinned(before)) if before else (False, False)
    if after.private != was_private or is_pinned(after) != was_pinned:
        key = "private" if after.private != was_private else "pinned"
        raise VergerError(
            Code.FORBIDDEN,
            f"Only a person may set or change `{key}`. Leave that property out, or as it is.",
        )


def refuse_taken_name(clashes: list[Clash]) -> None:
    if clashes:
        raise duplicate(clashes[0].name, clashes[0].path)


def duplicate(name: str, path: str) -> VergerError:
    return VergerError(
        Code.DUPLICATE,
        f"'{name}' already exists as {path}. Use append_log to add to that note, "
        "or propose_edit to correct it.",
        path=path,
    )


def refuse_full_inbox(view: VaultView, names: NameClashes) -> None:
    if names.inbox_count + count_waiting_edits(view.ledger) >= limits.INBOX_PROPOSALS:
        raise VergerError(
            Code.LIMIT_REACHED,
            f"{limits.INBOX_PROPOSALS} proposals and edits are waiting, and the inbox is full. "
            "Ask a person to review them; append_log still works.",
        )
