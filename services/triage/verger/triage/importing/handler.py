"""The import request: unpack the upload, convert it, and merge the result into the vault."""

import asyncio
import shlex
import shutil
from collections.abc import AsyncIterator
from contextlib import AbstractContextManager, asynccontextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO
from uuid import uuid4

import msgspec

from verger.shared.bus import Handler
from verger.shared.errors import Code, VergerError
from verger.shared.messages.base import Call
from verger.shared.messages.imports import (
    ExportFormat,
    GetImportProgress,
    Import,
    Imported,
    ImportProgress,
    Stage,
)
from verger.shared.messages.manage import MergeAction
from verger.shared.messages.reads import Skipped
from verger.shared.messages.writes import DRY_RUN, NOTHING_CHANGED
from verger.shared.obsidian import ObsidianSettings
from verger.shared.paths import folders_above, is_markdown
from verger.shared.rules import Guard, Rules, load_rules
from verger.shared.wording import first_few
from verger.triage.importing import archive, notion
from verger.triage.importing.archive import Export
from verger.triage.importing.conversations import ConversationConverter, holds_conversations
from verger.triage.ledger.receipts import Receipt, latest_receipts
from verger.triage.plans import Change, Operation, Plan
from verger.triage.storage.errors import home_disk_errors
from verger.triage.streamed import Streamed
from verger.triage.vault_merge.planning import COPYING, VaultMerge
from verger.triage.vault_merge.snapshot import SnapshotFile, VaultSnapshot
from verger.triage.vaults.lookup import await_ready
from verger.triage.writing.state import Triage
from verger.triage.writing.vault import WritableVault
from verger.triage.writing.view import VaultView
from verger.triage.writing.writer import Writer, write_with

_NO_INBOX = ".none"
"""No imported file is a proposal, and none has a path that starts with a dot."""


@dataclass
class _Converted:
    """An export as a folder of notes."""

    format: ExportFormat
    files: VaultSnapshot
    left_out: list[Skipped]
    receipts: list[Receipt] = field(default_factory=list)
    unchanged: int = 0
    folder: str | None = None
    """Where conversations go."""


class Imports:
    """Runs one import at a time in each vault, and knows how far each has come."""

    def __init__(self) -> None:
        self._running: dict[str, ImportProgress] = {}
        self.handlers: list[Handler[Triage]] = [self.run, self.get_progress]

    async def get_progress(
        self, triage: Triage, request: GetImportProgress, call: Call
    ) -> ImportProgress:
        uid = triage.resolve(request.vault, call).uid
        return self._running.get(uid, ImportProgress(None, 0, 0))

    async def run(self, triage: Triage, request: Import, call: Call) -> Imported:
        vault = triage.resolve(request.vault, call)
        if vault.uid in self._running:
            raise VergerError(
                Code.CONFLICT, f"An import into '{vault.id}' is running. Try again once it is done."
            )
        progress = self._running[vault.uid] = ImportProgress("unpacking", 0, 0)
        try:
            async with triage.uploads.take(request.body) as upload, _scratch(upload.path) as folder:
                # Outside the vault's lock, so that other writes go on meanwhile.
                converted = await asyncio.to_thread(
                    _convert, vault, upload.path, request.name, folder, progress
                )
                _begin(progress, "writing")

                def write(writer: Writer) -> Imported:
                    return writer.execute(
                        lambda view: _measured(_plan(view, request, converted), progress), request
                    )

                reply = await write_with(triage, request, call, write)
            _begin(progress, "indexing")
            await await_ready(vault, call)
            return reply
        finally:
            del self._running[vault.uid]


@asynccontextmanager
async def _scratch(upload: Path) -> AsyncIterator[Path]:
    """A folder among the uploads, which triage empties at each start."""
    folder = upload.with_name(uuid4().hex)
    try:
        yield folder
    finally:
        await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)


def _begin(progress: ImportProgress, stage: Stage) -> None:
    progress.stage, progress.done, progress.total = stage, 0, 0


def _convert(
    vault: WritableVault, upload: Path, name: str | None, scratch: Path, progress: ImportProgress
) -> _Converted:
    rules = load_rules(vault.root, vault.id, None)
    with home_disk_errors("Nothing was imported, as the export cannot be unpacked"):
        export = archive.unpack(upload, name, scratch / "unpacked", progress)
        _begin(progress, "converting")
        notes = Export(scratch / "notes")
        if holds_conversations(export):
            converter = ConversationConverter(export, notes, vault, rules.schema)
            format = converter.run(progress)
            files = _snapshot(format, notes, rules)
            found = (converter.receipts, converter.unchanged, converter.folder)
            return _Converted(format, files, export.left_out, *found)
        if notion.is_notion(export):
            notion.convert_notion(export, notes)
            return _Converted("notion", _snapshot("notion", notes, rules), export.left_out)
        if any(map(is_markdown, export.paths)):
            return _Converted("markdown", _snapshot("markdown", export, rules), export.left_out)
    raise VergerError(
        Code.INVALID,
        "Nothing was imported, as the file holds no .md file and no conversation from ChatGPT or "
        'Claude. From Notion, export as "Markdown & CSV".',
    )


def _snapshot(format: ExportFormat, export: Export, rules: Rules) -> VaultSnapshot:
    """Read the files as a vault with the target's settings, which also hides what they hid."""
    schema = msgspec.structs.replace(
        rules.schema,
        inbox_dir=_NO_INBOX,
        agent_forbidden=(*rules.schema.agent_forbidden, *export.forbidden),
    )
    obsidian = ObsidianSettings(daily_folders=rules.obsidian.daily_folders + export.daily_folders)
    own = Rules(schema, Guard.of(schema, obsidian), rules.warning)
    return VaultSnapshot.of("import", f"import:{format}", export.root, own)


def _plan(view: VaultView, request: Import, converted: _Converted) -> Plan[Imported]:
    target = VaultSnapshot.of_vault(view.vault)
    merge = VaultMerge(target, False, latest_receipts(view.ledger), admits_any_type=True)
    merge.add_source(converted.files, ())
    reply = _reply(merge, converted, dry_run=request.dry_run)
    if request.dry_run:
        return Plan(reply)
    summary = f"from {converted.format}"
    plan = merge.plan(reply, Operation.IMPORT, f"vault: import {summary}", summary)
    return replace(plan, records=[*plan.records, *converted.receipts])


def _measured(plan: Plan[Imported], progress: ImportProgress) -> Plan[Imported]:
    """Count each time that a file is read: once for the ledger, and once for the vault."""

    def counted(change: Change) -> Change:
        if not isinstance(content := change.after, Streamed):
            return change

        def open() -> AbstractContextManager[IO[bytes]]:
            progress.done = min(progress.done + 1, progress.total)
            return content.open()

        progress.total += 2
        return replace(change, after=replace(content, open=open))

    return replace(plan, changes=list(map(counted, plan.changes)))


def _reply(merge: VaultMerge, converted: _Converted, *, dry_run: bool) -> Imported:
    target, steps = merge.target, merge.steps
    added = [step.to for step in steps if step.to and step.action in COPYING]
    notes = sum(map(is_markdown, added))
    skipped = (step for step in steps if step.action is MergeAction.SKIP)
    left = (step for step in steps if step.action is MergeAction.LEAVE)
    hidden = sorted(
        {
            converted.folder or _hidden_place(target, path)
            for path in added
            if target.is_hidden(target.files[path])
        }
    )
    notice = (
        f"Hidden from agents: {first_few(hidden, 5)}. To let them see it, run "
        f"`verger vault privacy {target.id} --allow {shlex.quote(hidden[0])}`."
        if hidden
        else None
    )
    return Imported(
        False,
        reason=DRY_RUN if dry_run else NOTHING_CHANGED,
        format=converted.format,
        notes=notes,
        attachments=len(added) - notes,
        unchanged=converted.unchanged + sum(is_markdown(step.path) for step in skipped),
        review=[s for s in steps if s.action in (MergeAction.INBOX, MergeAction.RENAME)],
        left_out=[
            *converted.left_out,
            *(Skipped(step.path, step.reason or "") for step in left),
        ],
        hidden=hidden,
        notice=notice,
        paths=added if dry_run else None,
    )


def _hidden_place(target: VaultSnapshot, path: str) -> str:
    """The topmost hidden folder around a hidden file, or else the file."""
    folders = reversed(list(folders_above(path)))
    return next((f for f in folders if target.is_hidden(SnapshotFile(f"{f}/note.md"))), path)
