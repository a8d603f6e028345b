"""Making a folder a vault, or adopting one that has a vault.json, and mounting it."""

import asyncio
import os
import shutil
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from uuid import uuid4

from verger.shared.errors import Code, VergerError
from verger.shared.ids import vault_id
from verger.shared.messages.base import Call
from verger.shared.messages.manage import CreateManagedVault, Managed
from verger.shared.messages.peer import AwaitIndexed
from verger.shared.messages.vault_settings import DescribeFolder, FindFit, FolderSummary
from verger.shared.messages.vaults import CreateVault, GitOutcome, Mounted
from verger.shared.paths import CONVENTIONS, VAULT_JSON, is_markdown, path_on_disk
from verger.shared.registry import Mount, PendingCreation
from verger.shared.rules import Rules, load_rules
from verger.shared.schema import AUTO, Schema, resolve_schema
from verger.triage.git.repository import nested_warning, start_repository
from verger.triage.plans import Change, Operation, Plan
from verger.triage.storage import disk
from verger.triage.storage.errors import vault_disk_errors
from verger.triage.vaults import places
from verger.triage.vaults.conventions import conventions
from verger.triage.vaults.pending import clear_pending, mark_pending
from verger.triage.writing.maintenance import maintain
from verger.triage.writing.recovery import recover
from verger.triage.writing.state import Triage
from verger.triage.writing.vault import WritableVault
from verger.triage.writing.writer import Writer

_SCRATCH = ".verger-new-repository"


@dataclass(frozen=True)
class _Creation:
    """What mounting a folder will do. It is planned first, so that a refusal writes nothing."""

    mount: Mount
    schema: Schema
    folders: list[Path]
    pending: PendingCreation | None
    """None for a folder that is adopted as it is."""
    is_resumed: bool
    """Whether a crash interrupted an earlier attempt."""
    commits: bool


async def create_vault(triage: Triage, request: CreateVault, call: Call) -> Mounted:
    if request.dry_run:
        return await _preview(triage, request, call)
    async with triage.managing:
        vault, reply = await create_and_mount(triage, request, call)
    return await _commit_and_index(triage, vault, reply, call)


async def create_managed_vault(triage: Triage, request: CreateManagedVault, call: Call) -> Managed:
    plain = CreateVault(request.id, schema=request.schema)
    async with triage.managing:
        vault, reply = await create_and_mount(triage, plain, call, tidy_name(request.display_name))
    await _commit_and_index(triage, vault, reply, call)
    return Managed(True, vault.id)


def tidy_name(display_name: str | None) -> str | None:
    """Collapse a display name's whitespace. An empty name becomes None."""
    return " ".join((display_name or "").split()) or None


async def create_and_mount(
    triage: Triage, request: CreateVault, call: Call, display_name: str | None = None
) -> tuple[WritableVault, Mounted]:
    """Set a folder up and register it, with its first commit pending. Hold `triage.managing`."""
    creation = await _plan(triage, request, call)
    mount = creation.mount
    if creation.pending:
        await mark_pending(triage, call, mount.path, creation.pending)
    unregistered = triage.open_vault(mount)
    writer = Writer(unregistered, call)
    try:
        reply = await unregistered.run(lambda: _set_up(writer, creation))
    except VergerError:
        if creation.pending and not creation.is_resumed:
            await clear_pending(triage, call, mount.path)
        raise
    finally:
        await unregistered.close()
    mount.guard, mount.display_name = unregistered.rules.guard, display_name
    async with triage.editing_registry(call) as registry:
        registry.mounts[mount.id] = mount
        registry.pending.pop(mount.path, None)
    vault = triage.vaults[mount.uid]
    vault.counts += unregistered.counts
    return vault, reply


async def _preview(triage: Triage, request: CreateVault, call: Call) -> Mounted:
    """The reply that mounting would give."""
    creation = await _plan(triage, request, call)
    root = Path(creation.mount.path)

    def describe() -> Mounted:
        is_adopted = os.path.lexists(root / VAULT_JSON)
        rules = (
            load_rules(root, creation.mount.id, None)
            if is_adopted
            else Rules(creation.schema, None)
        )
        return _reply(creation, rules)

    reply = await asyncio.to_thread(describe)
    reply.dry_run, reply.git.committed = True, creation.commits
    _add_summary(reply, await triage.bus.ask(DescribeFolder(str(root), creation.schema), call))
    return reply


async def _commit_and_index(
    triage: Triage, vault: WritableVault, reply: Mounted, call: Call
) -> Mounted:
    """Make the first commit while the indexer reads the notes, and add both to the reply."""
    await asyncio.gather(maintain(vault), _await_index(triage, vault, reply, call))
    reply.git.committed = vault.counts["commits"] > 0
    reply.git.warning = reply.git.warning or vault.uncommitted
    return reply


async def _plan(triage: Triage, request: CreateVault, call: Call) -> _Creation:
    id = vault_id(request.name)
    places.refuse_used_id(triage.registry, id)
    is_auto = request.schema in (None, AUTO)
    schema = resolve_schema(None if is_auto else request.schema, id)
    root = await asyncio.to_thread(_choose_folder, triage, id, request.path)
    fitted = schema
    if is_auto and await asyncio.to_thread(_holds_notes, root):
        fitted = (await triage.bus.ask(FindFit(str(root), schema), call)).schema
    plan = partial(_plan_creation, triage, request, root, fitted, makes_folders=fitted == schema)
    return await asyncio.to_thread(plan)


def _holds_notes(root: Path) -> bool:
    """Whether a folder without a vault.json has a markdown file. Stops at the first."""
    paths = () if os.path.lexists(root / VAULT_JSON) else disk.walk(root)
    return any(is_markdown(path) and os.path.basename(path) != CONVENTIONS for path in paths)


def _plan_creation(
    triage: Triage, request: CreateVault, root: Path, schema: Schema, *, makes_folders: bool
) -> _Creation:
    id = vault_id(request.name)
    exists = os.path.exists(root)
    earlier = triage.registry.pending.get(str(root))
    earlier = earlier if exists and isinstance(earlier, PendingCreation) else None
    # A folder that was there already is the owner's, wherever it lies.
    managed = not request.path and (earlier.managed if earlier else not exists)
    mount = Mount(earlier.uid if earlier else uuid4().hex, id, str(root), managed)
    if os.path.lexists(root / VAULT_JSON):
        return _Creation(mount, schema, [], earlier, earlier is not None, commits=False)
    has_repository = os.path.exists(root / ".git")
    has_owners_repository = has_repository and not (earlier and earlier.starts_repository)
    starts = request.git and not has_owners_repository and not nested_warning(root)
    return _Creation(
        mount,
        schema,
        _folders(root, schema) if makes_folders else [],
        PendingCreation(mount.uid, managed, starts),
        is_resumed=earlier is not None,
        commits=starts or (request.git and has_repository),
    )


def _choose_folder(triage: Triage, id: str, path: str | None) -> Path:
    settings = triage.settings
    folder = places.chosen_folder(settings, path) if path else places.managed_folder(settings, id)
    if os.path.islink(folder):
        folder = places.chosen_folder(settings, str(folder))
    places.check_folder(settings, triage.registry, folder)
    return folder


def _set_up(writer: Writer, creation: _Creation) -> Mounted:
    vault, pending = writer.vault, creation.pending
    with vault_disk_errors():
        if creation.is_resumed:
            vault.lock_folder()
            shutil.rmtree(vault.root / _SCRATCH, ignore_errors=True)
            recover(vault)
        if pending and not os.path.lexists(vault.root / VAULT_JSON):
            _write_skeleton(writer, creation, pending.starts_repository)
        vault.check()
    return _reply(creation, vault.rules)


def _reply(creation: _Creation, rules: Rules) -> Mounted:
    """The reply, less what the indexer tells and whether the first commit was made."""
    mount, pending = creation.mount, creation.pending
    root = Path(mount.path)
    git = GitOutcome(initialized=bool(pending and pending.starts_repository), committed=False)
    git.warning = None if (root / ".git").exists() else nested_warning(root)
    return Mounted(
        name=mount.id,
        path=mount.path,
        note_count=0,
        inbox_count=0,
        created=pending is not None,
        git=git,
        schema=rules.schema.to_settings(),
        hidden=[],
        hidden_groups=[],
        skipped=[],
        warning=rules.warning,
    )


def _write_skeleton(writer: Writer, creation: _Creation, starts_repository: bool) -> None:
    """Make the folders, the repository, vault.json and the conventions, or none of them."""
    root, schema = writer.vault.root, creation.schema
    message = f"vault: create {writer.vault.id}" if creation.commits else None
    files = {CONVENTIONS: conventions(schema).encode(), VAULT_JSON: schema.to_json()}
    new = [Change(name, None, files[name]) for name in files if not os.path.lexists(root / name)]
    made: list[Path] = []
    with ExitStack() as on_failure:
        on_failure.callback(disk.remove_folders, made)
        disk.make_folder(root, made)
        writer.vault.lock_folder()
        for folder in creation.folders:
            disk.make_folder(folder, made)
        if starts_repository and not (root / ".git").exists():
            _start_repository_atomically(root)
            on_failure.callback(shutil.rmtree, root / ".git")
        plan = Plan(None, Operation.SETUP, new, message=message, commit_all=starts_repository)
        writer.apply(plan)
        on_failure.pop_all()
    disk.fsync_all([folder.parent for folder in made])


def _start_repository_atomically(root: Path) -> None:
    """Make the repository in a scratch folder and move it in, so no crash leaves half of it."""
    scratch = root / _SCRATCH
    scratch.mkdir()
    try:
        start_repository(scratch)
        (scratch / ".git").rename(root / ".git")
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _folders(root: Path, schema: Schema) -> list[Path]:
    names = {schema.inbox_dir, *(kind.folder for kind in schema.types.values() if kind.folder)}
    if taken := {name.partition("/")[0] for name in names} & {VAULT_JSON, CONVENTIONS}:
        raise VergerError(
            Code.INVALID, f"The schema names a folder {taken.pop()}, which is a file. Rename it."
        )
    folders = [path_on_disk(root, name) for name in sorted(names)]
    for folder in folders:
        places.refuse_file(folder)
    return folders


async def _await_index(triage: Triage, vault: WritableVault, reply: Mounted, call: Call) -> None:
    try:
        info = await vault.ask(AwaitIndexed(vault.id), call)
        _add_summary(reply, await triage.bus.ask(DescribeFolder(str(vault.root)), call))
    except VergerError as error:
        reply.warning = f"The vault is mounted, but not yet searchable. {error.message}"
    else:
        reply.warning = " ".join(info.warnings) or reply.warning


def _add_summary(reply: Mounted, summary: FolderSummary) -> None:
    reply.note_count, reply.inbox_count = summary.note_count, summary.inbox_count
    reply.hidden = [group.path for group in summary.hidden.groups]
    reply.hidden_groups, reply.skipped = summary.hidden.groups, summary.skipped
