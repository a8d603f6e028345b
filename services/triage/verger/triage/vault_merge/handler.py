"""Merging vaults: copy, then redirect, then delete.

Each step is atomic and does nothing when repeated, so asking again finishes a merge that a crash
interrupted.
"""

import asyncio
import os
from collections import Counter
from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace

from verger.shared.errors import Code, VergerError
from verger.shared.ids import vault_id
from verger.shared.messages.base import Call
from verger.shared.messages.manage import MergeAction, Merged, MergeStep, MergeVaults
from verger.shared.messages.vaults import CreateVault
from verger.shared.messages.writes import DRY_RUN, NOTHING_CHANGED
from verger.shared.paths import VAULT_JSON, is_markdown
from verger.shared.registry import Registry
from verger.shared.rules import Guard, Rules, load_rules
from verger.shared.schema import NoteType, Schema
from verger.triage.inbox.carrying import carry_edits
from verger.triage.ledger.receipts import latest_receipts
from verger.triage.plans import Operation, Plan
from verger.triage.storage.errors import vault_disk_errors
from verger.triage.vault_merge.planning import COPYING, TO_REVIEW, VaultMerge
from verger.triage.vault_merge.snapshot import VaultSnapshot
from verger.triage.vaults import places
from verger.triage.vaults.creation import create_and_mount
from verger.triage.vaults.lookup import await_ready, mounted
from verger.triage.vaults.redirects import announce_updated, refuse_unknown, with_redirects
from verger.triage.vaults.trash import move_to_trash
from verger.triage.writing.state import Triage
from verger.triage.writing.vault import WritableVault, writing_all
from verger.triage.writing.view import VaultView
from verger.triage.writing.writer import Writer


async def merge_vaults(triage: Triage, request: MergeVaults, call: Call) -> Merged:
    request = replace(
        request, sources=list(dict.fromkeys(request.sources)), target=vault_id(request.target)
    )
    async with triage.managing:
        _refuse_invalid(triage.registry, request)
        mounts = triage.registry.mounts
        sources = [mounted(triage, id) for id in request.sources if id in mounts]
        existing = [mounted(triage, request.target)] if request.target in mounts else []
        # With the sources locked, no write can reach them between the copy and the redirect.
        async with writing_all([*sources, *existing], call):
            snapshots = [
                await Writer(source, call).run(lambda writer: VaultSnapshot.of_vault(writer.vault))
                for source in (sources if request.copy_records else ())
            ]
            if existing:
                target = existing[0]
                reply = await _copy(triage, request, call, target, sources, snapshots)
            else:
                schema = _joint_schema(request.target, [vault.rules for vault in sources])
                # Planned first, so that a refusal leaves no empty vault behind.
                reply = await asyncio.to_thread(_dry_run, triage, request, schema, snapshots)
                if request.dry_run:
                    return reply
                new = CreateVault(request.target, schema=schema.to_settings())
                target, _ = await create_and_mount(triage, new, call)
                async with target.writing(call):
                    reply = await _copy(triage, request, call, target, sources, snapshots)
            if request.dry_run:
                return reply
            await _redirect_sources(triage, request, call, sources)
    await await_ready(target, call)
    return reply


def _refuse_invalid(registry: Registry, request: MergeVaults) -> None:
    if request.target in request.sources:
        raise VergerError(Code.INVALID, "The target cannot be one of the sources. Name another.")
    if request.delete_sources and not request.copy_records:
        raise VergerError(
            Code.INVALID, "`deleteSources` needs `copyRecords`, or the notes would go with them."
        )
    refuse_unknown(registry, request.sources)
    with_redirects(registry, request.sources, request.target)
    if request.target not in registry.mounts:
        places.refuse_used_id(registry, request.target)


def _joint_schema(id: str, sources: Sequence[Rules]) -> Schema:
    """For a new target: the first source's schema, with every source's types and hidden paths."""
    if not sources:
        return Schema(id)
    first, types, forbidden = sources[0].schema, dict[str, NoteType](), list[str]()
    for rules in sources:
        types |= {name: kind for name, kind in rules.schema.types.items() if name not in types}
        # Obsidian's settings are not copied, so they cannot hide these folders in the target.
        forbidden += (*rules.schema.agent_forbidden, *rules.obsidian.daily_folders)
    allowed = (
        path for path in first.agent_allowed if all(path in r.schema.agent_allowed for r in sources)
    )
    return replace(
        first,
        name=id,
        types=types,
        agent_forbidden=tuple(dict.fromkeys(forbidden)),
        agent_allowed=tuple(allowed),
    )


def _dry_run(
    triage: Triage, request: MergeVaults, schema: Schema, sources: list[VaultSnapshot]
) -> Merged:
    """Plan the merge into a target that does not exist yet, and write nothing."""
    id = request.target
    root = places.managed_folder(triage.settings, id)
    rules = (
        load_rules(root, id, None)
        if os.path.lexists(root / VAULT_JSON)
        else Rules(schema, Guard.of(schema))
    )
    with vault_disk_errors():
        merge = VaultMerge(VaultSnapshot.of(id, "", root, rules), request.dedup, {})
    return _add_sources(triage.registry, request, merge, sources)


async def _copy(
    triage: Triage,
    request: MergeVaults,
    call: Call,
    target: WritableVault,
    sources: list[WritableVault],
    snapshots: list[VaultSnapshot],
) -> Merged:
    if not snapshots:
        return _reply(request, [], 0)
    planner = partial(_plan, triage.registry, request, snapshots)
    reply = await Writer(target, call).run(lambda writer: writer.execute(planner))
    if not request.dry_run:
        reply.edits = await carry_edits(sources, target, call)
    return reply


def _plan(
    registry: Registry, request: MergeVaults, sources: list[VaultSnapshot], view: VaultView
) -> Plan[Merged]:
    merge = VaultMerge(
        VaultSnapshot.of_vault(view.vault), request.dedup, latest_receipts(view.ledger)
    )
    reply = _add_sources(registry, request, merge, sources)
    if request.dry_run:
        return Plan(reply)
    names = ", ".join(request.sources)
    message = f"vault: merge {names} into {request.target}"
    return merge.plan(reply, Operation.MERGE_VAULTS, message, f"from {names}")


def _add_sources(
    registry: Registry, request: MergeVaults, merge: VaultMerge, sources: list[VaultSnapshot]
) -> Merged:
    for source in sources:
        merge.add_source(source, {source.id, *registry.leading_to(source.id)})
    return _reply(request, merge.steps, len(merge.set_aside))


def _reply(request: MergeVaults, steps: list[MergeStep], set_aside: int) -> Merged:
    notes = Counter(step.action for step in steps if is_markdown(step.path))
    copied = sum(notes[action] for action in COPYING)
    return Merged(
        False,
        reason=DRY_RUN if request.dry_run else NOTHING_CHANGED,
        ok=True,
        target=request.target,
        sources=request.sources,
        copied=copied,
        deduplicated=notes[MergeAction.DEDUPLICATE],
        skipped=notes[MergeAction.SKIP] + notes[MergeAction.LEAVE],
        attachments=sum(step.action in COPYING for step in steps) - copied,
        set_aside=set_aside,
        review=[step for step in steps if step.action in TO_REVIEW],
        plan=steps if request.dry_run else None,
    )


async def _redirect_sources(
    triage: Triage, request: MergeVaults, call: Call, sources: list[WritableVault]
) -> None:
    redirects = with_redirects(triage.registry, request.sources, request.target)
    # A target that still redirected elsewhere would hide the notes just copied into it.
    redirects.pop(request.target, None)
    if redirects != triage.registry.redirects:
        async with triage.editing_registry(call) as registry:
            registry.redirects = redirects
        await announce_updated(triage, *request.sources, request.target, actor=call.actor)
    for source in sources if request.delete_sources else ():
        await move_to_trash(triage, source, call, merged=True)
