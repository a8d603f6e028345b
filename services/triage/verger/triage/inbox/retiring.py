"""Setting the status of the notes that an accepted note supersedes."""

from collections.abc import Iterable

from verger.shared import clock
from verger.shared.errors import VergerError
from verger.shared.messages.moves import FindSuperseded
from verger.shared.notes import frontmatter
from verger.shared.notes.inline_fields import set_property
from verger.shared.notes.parse import parse_note
from verger.shared.notes.standing import RETIRED_STATUSES, has_retired_status
from verger.triage.notes.change_set import ChangeSet
from verger.triage.writing.view import VaultView


def newly_superseded(view: VaultView, path: str, before: str, after: str) -> list[str]:
    """List the notes that the note at `path` supersedes with the text `after`, and not `before`."""

    def superseded(text: str) -> list[str]:
        if "supersedes" not in text.lower():
            return []
        return view.ask(FindSuperseded(view.vault.id, path, text)).paths

    earlier = superseded(before)
    return [other for other in superseded(after) if other not in earlier]


def retire_superseded(
    files: ChangeSet, accepted: Iterable[str]
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Set a retired status wherever the type has one. Returns the notes changed, and warnings."""
    retired, warnings = [], []
    for path in dict.fromkeys(accepted):
        before = b"" if path in files.moves else files.read(path)
        texts = (each.decode(errors="replace") for each in (before, files.current(path)))
        for old in newly_superseded(files.view, files.moves.get(path, path), *texts):
            try:
                if _set_status(files, old):
                    retired.append(old)
            except VergerError as error:
                warnings.append(f"'{old}' is retired, but keeps its status. {error.message}")
    return tuple(retired), tuple(warnings)


def _set_status(files: ChangeSet, path: str) -> bool:
    text = files.text(path)
    note = parse_note(path, text)
    kind = files.view.schema.types.get(note.type or "")
    allowed = {status.lower(): status for status in kind.status or ()} if kind else {}
    status = next((allowed[each] for each in RETIRED_STATUSES if each in allowed), None)
    if status is None or has_retired_status(note):
        return False
    files.write(path, frontmatter.touch(set_property(text, "status", status), clock.now()))
    return True
