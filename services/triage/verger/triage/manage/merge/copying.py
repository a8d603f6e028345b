"""Writing what a merge has planned: one ledger entry and one commit. Everything here blocks."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

from verger.shared import limits
from verger.shared.messages.base import Call
from verger.shared.messages.manage import Merged
from verger.triage.core.desk import Desk
from verger.triage.core.plans import Change, Plan
from verger.triage.core.writer import perform
from verger.triage.manage.merge import receipts
from verger.triage.manage.merge.planning import Merge
from verger.triage.manage.merge.shelf import File

SET_ASIDE = "set_aside"

_BATCH_BYTES = 2 * limits.ATTACHMENT_BYTES


def prepare(desk: Desk, merge: Merge, before: Mapping[str, File], reply: Merged) -> Plan[Merged]:
    """Store what must be safe before the notes change, and return the plan that changes them."""
    sources = ", ".join(reply.sources)
    plan = Plan(reply, receipts.MERGE_VAULTS, detail=f"from {sources}")
    message = f"vault: merge {sources} into {reply.target}"
    batches = _batches(merge.target.files, before)
    changes = next(batches)
    for following in batches:
        perform(desk, partial(replace, plan, changes=changes, message=f"{message} (attachments)"))
        changes = following
    _keep_losing_versions(desk, merge)
    receipts.store(desk.ledger, desk.vault.uid, merge.receipts, has_entry=bool(changes))
    return replace(plan, changes=changes, message=message if changes else None)


def _batches(after: Mapping[str, File], before: Mapping[str, File]) -> Iterator[list[Change]]:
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


def _keep_losing_versions(desk: Desk, merge: Merge) -> None:
    """An entry that changes no file: its diff shows what was left out, and undo brings that in."""
    for step, theirs in merge.set_aside:
        kept = merge.target.files[step.to or ""]
        change = Change(kept.path, theirs.content(), kept.content(), mode=kept.mode)
        plan = Plan(None, SET_ASIDE, [change], detail=f"{step.path} from {step.source}")
        # Not the caller's own, or undoing all that they did would bring it in.
        desk.ledger.finish(desk.ledger.record(desk.vault.uid, plan, Call(), None))
