"""Writing what a merge has planned: one ledger entry and one commit. Everything here blocks."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

from verger.shared import limits
from verger.shared.messages.base import Call
from verger.shared.messages.manage import Merged
from verger.triage.plans import Change, Plan
from verger.triage.vault_merge import receipts
from verger.triage.vault_merge.planning import VaultMerge
from verger.triage.vault_merge.snapshot import SnapshotFile
from verger.triage.writing.context import WriteContext
from verger.triage.writing.writer import execute_with_retry

SET_ASIDE = "set_aside"

_BATCH_BYTES = 2 * limits.ATTACHMENT_BYTES


def prepare(
    context: WriteContext, merge: VaultMerge, before: Mapping[str, SnapshotFile], reply: Merged
) -> Plan[Merged]:
    """Store what must be safe before the notes change, and return the plan that changes them."""
    sources = ", ".join(reply.sources)
    plan = Plan(reply, receipts.MERGE_VAULTS, detail=f"from {sources}")
    message = f"vault: merge {sources} into {reply.target}"
    batches = _batches(merge.target.files, before)
    changes = next(batches)
    for following in batches:
        execute_with_retry(
            context, partial(replace, plan, changes=changes, message=f"{message} (attachments)")
        )
        changes = following
    _keep_losing_versions(context, merge)
    receipts.store(context.ledger, context.vault.uid, merge.receipts, has_entry=bool(changes))
    return replace(plan, changes=changes, message=message if changes else None)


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


def _keep_losing_versions(context: WriteContext, merge: VaultMerge) -> None:
    """An entry that changes no file: its diff shows what was left out, and undo brings that in."""
    for step, theirs in merge.set_aside:
        kept = merge.target.files[step.to or ""]
        change = Change(kept.path, theirs.content(), kept.content(), mode=kept.mode)
        plan = Plan(None, SET_ASIDE, [change], detail=f"{step.path} from {step.source}")
        # Not the caller's own, or undoing all that they did would bring it in.
        context.ledger.finish(context.ledger.record(context.vault.uid, plan, Call(), None))
