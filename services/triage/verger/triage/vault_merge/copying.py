"""Writing what a merge has planned. Everything here blocks."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

from verger.shared import limits
from verger.shared.messages.base import R
from verger.triage.ledger.set_aside import SetAside
from verger.triage.plans import Change, Plan
from verger.triage.vault_merge.planning import VaultMerge
from verger.triage.vault_merge.snapshot import SnapshotFile
from verger.triage.writing.view import VaultView
from verger.triage.writing.writer import Writer

_BATCH_BYTES = 2 * limits.ATTACHMENT_BYTES


def plans_for(merge: VaultMerge, outline: Plan[R]) -> Iterator[Plan[R]]:
    """Fill `outline` in with a merge's changes. Only large attachments make more than one plan."""
    batches = _batches(merge.target.files, merge.original)
    changes = next(batches)
    for following in batches:
        yield replace(outline, changes=changes, message=f"{outline.message} (attachments)")
        changes = following
    records = [*merge.receipts, *_losing_versions(merge)]
    message = outline.message if changes else None
    yield replace(outline, changes=changes, message=message, records=records)


def execute_plans(writer: Writer, planner: Callable[[VaultView], Iterator[Plan[R]]]) -> R:
    """Carry out plans in order, and plan again if an outside editor gets ahead of the last."""
    last: list[Plan[R]] = []

    def execute_all_but_last() -> None:
        for plan in planner(writer.view):
            if last:
                writer.execute(lambda _: last[0])
            last[:] = [plan]

    return writer.execute(lambda _: last.pop(), prepare=execute_all_but_last)


def _batches(
    after: Mapping[str, SnapshotFile], before: Mapping[str, SnapshotFile]
) -> Iterator[list[Change]]:
    """Attachments too large to hold at once go ahead. The last batch has all the notes."""
    changed = [f for path, f in after.items() if path not in before or before[path].hash != f.hash]
    batch: list[Change] = []
    size = 0
    for file in sorted(changed, key=lambda file: file.text is not None):
        if size > _BATCH_BYTES:
            yield batch
            batch, size = [], 0
        old, content = before.get(file.path), file.content()
        batch.append(Change(file.path, old.content() if old else None, content, mode=file.mode))
        size += len(content) if file.text is None else 0
    yield batch


def _losing_versions(merge: VaultMerge) -> Iterator[SetAside]:
    for step, theirs in merge.set_aside:
        kept = merge.target.files[step.to or ""]
        summary = f"{step.path} from {step.source}"
        yield SetAside(kept.path, theirs.content(), kept.content(), kept.mode, summary)
